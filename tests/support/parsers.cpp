#include "tests/support/parsers.hpp"

#include <map>

#include "compute/core/scene/validation.hpp"
#include "compute/core/units/expression.hpp"
#include "compute/io/data/measurement.hpp"
#include "compute/io/data/voxel_file.hpp"
#include "compute/io/mesh/closed_mesh.hpp"
#include "compute/io/mesh/gdsii.hpp"
#include "compute/io/mesh/mesh.hpp"
#include "compute/io/model/model.hpp"
#include "compute/io/results/checkpoint.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/lab/kernel/kernel_file.hpp"
#include "compute/lab/report/json.hpp"
#include "compute/raytracer/glsl/compiler.hpp"
#include "compute/raytracer/sdf/field_kernel.hpp"
#include "compute/sweep/plan.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using Parser = std::function<void(const std::string& bytes)>;

/// Each write gets a new time, or the readers' caches would answer with an earlier input.
std::string as_file(const std::string& name, const std::string& bytes) {
  static const ScratchFolder folder;
  static auto time = std::filesystem::file_time_type::clock::now();
  std::string path = folder.write(name, bytes);
  std::filesystem::last_write_time(path, time += std::chrono::seconds(1));
  return path;
}

/// Writes a format of two files, whose contents are separated by a form feed.
std::string as_files(const std::string& first, const std::string& second, const std::string& bytes) {
  const std::size_t end = std::min(bytes.find('\f'), bytes.size());
  as_file(second, bytes.substr(std::min(end + 1, bytes.size())));
  return as_file(first, bytes.substr(0, end));
}

/// What is accepted must also be saved, and read again.
void check_scene(const Scene& scene) {
  validate(scene);
  scene.type().footprint(scene);
  try {
    parse_scene(scene_to_toml(scene), "saved");
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
}

Parser scene_in(const std::string& name) {
  return [name](const std::string& bytes) { check_scene(load_scene(as_file(name, bytes))); };
}

Parser model_in(const std::string& name) {
  return [name](const std::string& bytes) { read_model_file(as_file(name, bytes)); };
}

Parser elements_in(const std::string& name) {
  return [name](const std::string& bytes) { read_simulation_mesh(as_file(name, bytes)); };
}

Parser measurement_in(const std::string& name) {
  return [name](const std::string& bytes) {
    const Plot s11{
        .x_label = "Frequency (GHz)", .y_label = "|S11| (dB)", .x = {1, 3}, .reference_resistance = 50};
    Measurement(as_file(name, bytes)).curves_for(s11);
  };
}

void parse_expression(const std::string& text) {
  try {
    const units::Quantity value = units::evaluate(text);
    units::quantity_text(value.value, units::unit_text(value.dimension));
  } catch (const units::Error& error) {
    throw InputError({"expression"}, "", error.what());
  }
}

void parse_field(const std::string& text) {
  try {
    raytracer::cuda_definitions(raytracer::compile_field({text})->program);
  } catch (const raytracer::FieldError& error) {
    throw InputError({"field"}, "", error.explained(text));
  }
}

void parse_labels(const std::string& bytes) {
  Scene scene = scene_of("fdtd",
                         "[[object]]\nshape = 'voxels'\nvoxel = 0.01\ndimensions = [2, 1, 1]\n"
                         "[[source]]\nposition = [0, 0, 0]\nband = [1e9, 2e9]");
  scene.set("object.0.file", as_file("labels.raw", "\1\2"));
  scene.set("object.0.table", as_file("labels.csv", bytes));
  validate(scene);
}

void parse_material_table(const std::string& bytes) {
  Scene scene = scene_of("fdtd",
                         "[[material]]\nname = 'm'\n[[source]]\nposition = [0, 0, 0]\nband = [2e14, 3e14]\n"
                         "[[object]]\ncenter = [0, 0, 1e-6]\nradius = 3e-7\nmaterial = 'm'");
  scene.set("material.0.table", as_file("index.csv", bytes));
  validate(scene);
}

void parse_checkpoint(const std::string& bytes) {
  static Run run(example("cavity", {"grid.cell=0.02", "time.duration=1e-9"}), Backend::cpu);
  load_checkpoint(run, as_file("checkpoint.bin", bytes));
}

void parse_setting(const std::string& text) {
  static const Scene base = example("tissue");
  Scene scene = base;
  apply_override(scene, text);
  check_scene(scene);
}

void parse_axis(const std::string& text) {
  static const Scene base = example("julia");
  const sweep::Plan plan(base, {text});
  plan.scene(plan.size() - 1);
}

const std::map<std::string, Parser>& parsers() {
  static const std::map<std::string, Parser> all{
      {"scene", scene_in("a.toml")},
      {"gprmax", scene_in("a.in")},
      {"kfr", scene_in("a.kfr")},
      {"f3", scene_in("a.f3.toml")},
      {"gltf", model_in("a.gltf")},
      {"obj", [](const std::string& bytes) { read_model_file(as_files("a.obj", "a.mtl", bytes)); }},
      {"ply", model_in("a.ply")},
      {"stl", model_in("a.stl")},
      {"closed-obj", [](const std::string& bytes) { read_closed_mesh(as_file("a.obj", bytes)); }},
      {"closed-stl", [](const std::string& bytes) { read_closed_mesh(as_file("a.stl", bytes)); }},
      {"shell-obj", elements_in("a.obj")},
      {"shell-ply", elements_in("a.ply")},
      {"gmsh", elements_in("a.msh")},
      {"tetgen", [](const std::string& bytes) { read_simulation_mesh(as_files("a.node", "a.ele", bytes)); }},
      {"npy", [](const std::string& bytes) { read_voxels(as_file("a.npy", bytes), {}); }},
      {"kernel", [](const std::string& bytes) { lab::load_kernel_file(as_files("k.toml", "k.cu", bytes)); }},
      {"report", [](const std::string& bytes) { lab::report_from_json(bytes, "a.json"); }},
      {"labels", parse_labels},
      {"material-table", parse_material_table},
      {"gdsii",
       [](const std::string& bytes) { read_gdsii(as_file("a.gds", bytes), {.layer = 1})->trapezoids(); }},
      {"field", parse_field},
      {"checkpoint", parse_checkpoint},
      {"setting", parse_setting},
      {"axis", parse_axis},
      {"touchstone", measurement_in("a.s2p")},
      {"table", measurement_in("a.csv")},
      {"expression", parse_expression},
  };
  return all;
}

}  // namespace

std::vector<std::string> parser_names() {
  std::vector<std::string> names;
  for (const auto& [name, parser] : parsers()) {
    names.push_back(name);
  }
  return names;
}

std::string try_parser(const std::string& name, const std::string& bytes) {
  try {
    parsers().at(name)(bytes);
    return {};
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace warpglass::test
