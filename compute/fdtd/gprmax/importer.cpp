#include "compute/fdtd/gprmax/importer.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "compute/core/text.hpp"
#include "compute/fdtd/fdtd.hpp"
#include "compute/fdtd/gprmax/unsupported.hpp"
#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd::gprmax {

Importer::Importer(const std::string& path) : scene_(type()), commands_(read_commands(path)) {
  scene_.source = path;
  scene_.folder = std::filesystem::path(path).parent_path().string();
}

Scene Importer::run() && {
  refuse_the_unsupported();
  domain_.emplace(*only("domain", true), *only("dx_dy_dz", true), only("domain_mode", false));
  read_cells();
  read_time();
  for (int pass = 1; pass <= 4; ++pass) {
    for (const Command& command : commands_) {
      if (const Handler& handler = handlers().at(command.name); handler.pass == pass) {
        (this->*handler.read)(command);
      }
    }
  }
  choose_view();
  return std::move(scene_);
}

const std::map<std::string, Importer::Handler>& Importer::handlers() {
  using Self = Importer;
  static const std::map<std::string, Handler> all{
      {"domain", {0}},
      {"domain_mode", {0}},
      {"dx_dy_dz", {0}},
      {"time_window", {0}},
      {"time_step_stability_factor", {0}},
      {"pml_cells", {0}},
      {"title", {1, &Self::read_title}},
      {"messages", {1, &Self::note_no_effect}},
      {"num_threads", {1, &Self::note_no_effect}},
      {"omp_threads", {1, &Self::note_no_effect}},
      {"dispersive_averaging", {1, &Self::read_dispersive_averaging}},
      {"magnetic_averaging", {1, &Self::read_magnetic_averaging}},
      {"output_dir", {1, &Self::note_no_effect}},
      {"pml_formulation", {1, &Self::note_no_effect}},
      {"indented", {1, &Self::note_no_effect}},
      {"src_steps", {1, &Self::read_steps}},
      {"rx_steps", {1, &Self::read_steps}},
      {"material", {1, &Self::read_material}},
      {"waveform", {1, &Self::read_waveform}},
      {"add_dispersion_debye", {2, &Self::read_poles}},
      {"add_dispersion_drude", {2, &Self::read_poles}},
      {"add_dispersion_lorentz", {2, &Self::read_poles}},
      {"pml_cfs", {1, &Self::read_pml_stretch}},
      {"excitation_file", {1, &Self::read_excitation_file}},
      {"soil_peplinski", {1, &Self::read_soil}},
      {"material_from_database", {2, &Self::read_database_material}},
      {"triangle", {3, &Self::read_triangle}},
      {"cylindrical_sector", {3, &Self::read_sector}},
      {"geometry_objects_read", {3, &Self::read_geometry_file}},
      {"fractal_box", {3, &Self::read_fractal_box}},
      {"add_surface_roughness", {3, &Self::require_box}},
      {"add_surface_water", {3, &Self::require_box}},
      {"add_grass", {3, &Self::require_box}},
      {"transmission_line", {3, &Self::read_source}},
      {"box", {3, &Self::read_solid}},
      {"sphere", {3, &Self::read_solid}},
      {"cylinder", {3, &Self::read_solid}},
      {"edge", {3, &Self::read_thin}},
      {"plate", {3, &Self::read_thin}},
      {"hertzian_dipole", {3, &Self::read_source}},
      {"magnetic_dipole", {3, &Self::read_source}},
      {"voltage_source", {3, &Self::read_source}},
      {"rx", {3, &Self::read_receiver}},
      {"rx_array", {4, &Self::read_receiver_array}},
      {"snapshot", {3, &Self::read_box_output}},
      {"geometry_view", {3, &Self::read_box_output}}};
  return all;
}

void Importer::refuse_the_unsupported() const {
  constexpr std::size_t max_named = 100;
  std::vector<std::string> known;
  for (const auto& [name, handler] : handlers()) {
    known.push_back(name);
  }
  std::vector<Diagnostic> diagnostics;
  for (const Command& command : commands_) {
    if (!handlers().contains(command.name) && diagnostics.size() < max_named) {
      diagnostics.push_back(command.diagnostic(
          why_unsupported(command.name)
              .value_or("this is not a supported command. " + suggestion(command.name, known))));
    }
  }
  if (!diagnostics.empty()) {
    throw InputError(std::move(diagnostics));
  }
}

/// A command that may appear once. Returns null if it is absent and not required.
const Command* Importer::only(const std::string& name, bool required) const {
  const Command* found = nullptr;
  for (const Command& command : commands_) {
    if (command.name == name && std::exchange(found, &command) != nullptr) {
      command.fail("a model may have only one of these");
    }
  }
  if (found == nullptr && required) {
    throw InputError({scene_.source}, "#" + name,
                     "missing; a gprMax model needs #domain, #dx_dy_dz and #time_window");
  }
  return found;
}

void Importer::set(const Command& command, const std::string& path, Value value) {
  scene_.set(path, std::move(value), command.place);
}

/// A TE model becomes one periodic cell, which starts at the plane of its fields.
void Importer::read_cells() {
  const Command& spacing = *only("dx_dy_dz", true);
  const Command& domain = *only("domain", true);
  const Vec3d sides = domain_->sides();
  const Numbers layers = read_pml(domain);
  Vec3d low{layers[0], layers[1], layers[2]};
  const Vec3d high = domain_->cells().as<double>() - Vec3d{layers[3], layers[4], layers[5]};
  scene_.mark_table("grid", domain.place);
  if (const int axis = domain_->invariant_axis(); domain_->is_te()) {
    low[axis] = 1;
    set(domain, fmt::format("grid.boundary_{}", "xyz"[axis]), "periodic");
  }
  const double cell = domain_->invariant_axis() != 0 ? sides.x : sides.y;
  set(spacing, "grid.cell", cell);
  set(spacing, "grid.stretch", Numbers{sides.x / cell, sides.y / cell, sides.z / cell});
  set(domain, "grid.size", domain_->position(high - low));
  set(domain, "grid.center", domain_->position(0.5 * (low + high)));
  set(domain, "grid.wall_layers", layers);
  set(domain, "solver.convention", "gprmax_4");
}

void Importer::read_time() {
  const Command& domain = *only("domain", true);
  const Command* factor = only("time_step_stability_factor", false);
  if (factor != nullptr && !(factor->number(0) >= 0.01 && factor->number(0) <= 1)) {
    factor->fail("expected a number from 0.01 to 1");
  }
  set(factor != nullptr ? *factor : domain, "time.courant", factor != nullptr ? factor->number(0) : 1.0);
  time_step_ = read_model(scene_).grid.time_step;
  const Command& window = *only("time_window", true);
  window.expect({1}, "a time, or a count of iterations");
  // gprMax's first iteration records time 0, so there is one time step fewer.
  set(window, "time.duration",
      is_count(window.words[0]) ? (window.whole_number(0, 2, 1'000'000'000) - 1.5) * time_step_
                                : window.number(0));
}

/// gprMax's PML lies inside its domain.
Numbers Importer::read_pml(const Command& domain) const {
  const Command* given = only("pml_cells", false);
  if (given != nullptr) {
    given->expect({1, 6}, "one thickness or six");
  }
  Numbers layers(6, 10);
  for (std::size_t wall = 0; wall < 6; ++wall) {
    const auto axis = static_cast<int>(wall % 3);
    const int cells = domain_->cells()[axis];
    layers[wall] =
        cells == 1 || axis == domain_->invariant_axis()
            ? 0
            : (given != nullptr ? given->whole_number(wall % given->words.size(), 0, 256) : layers[wall]);
    if (2 * layers[wall] >= cells) {
      (given != nullptr ? *given : domain)
          .fail(fmt::format("{} PML cells at each end do not fit the {} cells along {}", layers[wall], cells,
                            "xyz"[wall % 3]));
    }
  }
  return layers;
}

void Importer::read_title(const Command& command) {
  scene_.title = valid_utf8(command.text);
}

void Importer::note_no_effect(const Command& command) {
  const std::map<std::string, const char*> instead{
      {"messages", ""},
      {"num_threads", "; use --threads"},
      {"omp_threads", "; use --threads"},
      {"output_dir", "; use --out"},
      {"pml_formulation", ", since the two agree for a first-order PML"}};
  if (command.name == "indented") {
    scene_.notes.push_back(
        {command.place, "",
         in_quotes(command.text) + " is indented, which makes it a comment, as it does in gprMax"});
  } else {
    scene_.notes.push_back(command.diagnostic(std::string("this has no effect") + instead.at(command.name)));
  }
}

bool Importer::is_yes(const Command& command, std::size_t index) {
  const std::string answer = lower_case(command.words.at(index));
  if (answer != "y" && answer != "n") {
    command.fail("the last value must be y or n, not " + in_quotes(command.words[index]));
  }
  return answer == "y";
}

void Importer::read_steps(const Command& command) {
  only(command.name, true);
  command.expect({3}, "three steps");
  set(command, command.name == "src_steps" ? "scan.source_step" : "scan.receiver_step",
      domain_->position(domain_->in_cells(command.vector(0))));
}

/// The two points that start a command. Along the invariant axis, `inf` may stand for the plane of the
/// fields.
std::pair<Vec3i, Vec3i> Importer::corners_of(const Command& command, bool lies_in_plane) const {
  return {domain_->node_inside(command, 0, lies_in_plane ? PointRole::lower_in_plane : PointRole::lower),
          domain_->node_inside(command, 3, lies_in_plane ? PointRole::upper_in_plane : PointRole::upper)};
}

bool Importer::is_scan() const {
  return only("src_steps", false) != nullptr || only("rx_steps", false) != nullptr;
}

/// gprMax looks in the working folder too. The path that is returned starts from the model's folder.
std::string Importer::file_named(const Command& command, const std::string& name) const {
  std::error_code error;
  if (std::filesystem::is_regular_file(std::filesystem::path(scene_.folder) / name, error)) {
    return name;
  }
  if (!std::filesystem::is_regular_file(name, error)) {
    command.fail("there is no file " + in_quotes(name));
  }
  return std::filesystem::absolute(name).string();
}

std::string Importer::path_of(const std::string& file) const {
  return (std::filesystem::path(scene_.folder) / file).string();
}

void Importer::read_pml_stretch(const Command& command) {
  static const std::vector<std::string> profiles{"constant", "linear", "quadratic", "cubic", "quartic",
                                                 "quintic",  "sextic", "septic",    "octic"};
  if (!scene_.entry("solver").numbers("pml_stretch").empty()) {
    command.fail("a second one makes a PML of second order, which is not supported");
  }
  command.expect({12}, "a profile, a direction, a minimum and a maximum for each of alpha, kappa and sigma");
  Numbers rows;
  for (std::size_t first = 0; first < 12; first += 4) {
    const std::string profile = lower_case(command.words[first]);
    const std::string direction = lower_case(command.words[first + 1]);
    const auto order = std::ranges::find(profiles, profile) - profiles.begin();
    if (order == std::ssize(profiles) || (direction != "forward" && direction != "reverse")) {
      command.fail(
          fmt::format("values {} and {} must be a profile, from constant to octic, and forward or reverse",
                      first + 1, first + 2));
    }
    const bool is_optimum = first == 8 && lower_case(command.words[11]) == "none";
    rows.insert(rows.end(), {command.number(first + 2), is_optimum ? -1 : command.number(first + 3),
                             static_cast<double>(order), direction == "reverse" ? 1.0 : 0.0});
  }
  set(command, "solver.pml_stretch", rows);
}

}  // namespace warpglass::fdtd::gprmax
