#include "compute/fdtd/gprmax/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "compute/core/text.hpp"
#include "compute/fdtd/fdtd.hpp"
#include "compute/fdtd/gprmax/commands.hpp"
#include "compute/fdtd/model.hpp"

namespace warpglass::fdtd {
namespace {

using gprmax::Command;

Numbers numbers_of(Vec3d vector) {
  return {vector.x, vector.y, vector.z};
}

/// Without the rounding that arithmetic leaves, which a form would show.
Vec3d tidied(Vec3d vector) {
  for (int axis = 0; axis < 3; ++axis) {
    vector[axis] = parse_number(fmt::format("{:.14g}", vector[axis])).value_or(vector[axis]);
  }
  return vector;
}

bool is_count(const std::string& word) {
  return word.find_first_not_of("0123456789") == std::string::npos;
}

/// Why a command that gprMax knows is refused.
const std::map<std::string, const char*>& refusals() {
  static const std::map<std::string, const char*> all{
      {"python", "embedded Python is never run. gprMax's --write-processed turns it into plain commands"},
      {"end_python", "there is no #python: before this"},
      {"transmission_line",
       "this is not supported. A #voltage_source with the same resistance, and a port monitor, give S11"},
      {"excitation_file", "this is not supported; use one of the built-in waveforms"},
      {"pml_cfs", "this is not supported; without it, the layers are gprMax's default ones"},
      {"geometry_objects_read", "this is not supported. An object of shape voxels reads the same HDF5 file"},
      {"geometry_objects_write", "this is not supported. A #geometry_view writes the materials"},
      {"triangle", "this is not supported"},
      {"cylindrical_sector", "this is not supported"},
      {"soil_peplinski", "this is not supported"},
      {"fractal_box", "this is not supported"},
      {"add_surface_roughness", "this is not supported"},
      {"add_surface_water", "this is not supported"},
      {"add_grass", "this is not supported"},
      {"taguchi", "this is not supported"},
      {"end_taguchi", "this is not supported"}};
  return all;
}

class GprmaxImporter {
 public:
  explicit GprmaxImporter(const std::string& path) : scene_(type()), commands_(gprmax::read_commands(path)) {
    scene_.source = path;
    scene_.folder = std::filesystem::path(path).parent_path().string();
  }

  Scene run() && {
    refuse_the_unsupported();
    read_grid_and_time();
    for (int pass = 1; pass <= 3; ++pass) {
      for (const Command& command : commands_) {
        if (const Handler& handler = handlers().at(command.name); handler.pass == pass) {
          (this->*handler.read)(command);
        }
      }
    }
    choose_view();
    return std::move(scene_);
  }

 private:
  /// Names may be used above the lines that define them, so the definitions have passes of their own.
  struct Handler {
    int pass;
    void (GprmaxImporter::*read)(const Command&) = nullptr;
  };

  static const std::map<std::string, Handler>& handlers() {
    using Self = GprmaxImporter;
    static const std::map<std::string, Handler> all{{"domain", {0}},
                                                    {"dx_dy_dz", {0}},
                                                    {"time_window", {0}},
                                                    {"time_step_stability_factor", {0}},
                                                    {"pml_cells", {0}},
                                                    {"title", {1, &Self::read_title}},
                                                    {"messages", {1, &Self::note_no_effect}},
                                                    {"num_threads", {1, &Self::note_no_effect}},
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
                                                    {"box", {3, &Self::read_solid}},
                                                    {"sphere", {3, &Self::read_solid}},
                                                    {"cylinder", {3, &Self::read_solid}},
                                                    {"edge", {3, &Self::read_thin}},
                                                    {"plate", {3, &Self::read_thin}},
                                                    {"hertzian_dipole", {3, &Self::read_source}},
                                                    {"magnetic_dipole", {3, &Self::read_source}},
                                                    {"voltage_source", {3, &Self::read_source}},
                                                    {"rx", {3, &Self::read_receiver}},
                                                    {"rx_array", {3, &Self::read_receiver_array}},
                                                    {"snapshot", {3, &Self::read_box_output}},
                                                    {"geometry_view", {3, &Self::read_box_output}}};
    return all;
  }

  void refuse_the_unsupported() const {
    constexpr std::size_t most_named = 100;
    std::vector<std::string> known;
    for (const auto& [name, handler] : handlers()) {
      known.push_back(name);
    }
    std::vector<Problem> problems;
    for (const Command& command : commands_) {
      if (!handlers().contains(command.name) && problems.size() < most_named) {
        const auto reason = refusals().find(command.name);
        problems.push_back(command.problem(reason != refusals().end() ? reason->second
                                                                      : "this is not a supported command. " +
                                                                            suggestion(command.name, known)));
      }
    }
    if (!problems.empty()) {
      throw InputError(std::move(problems));
    }
  }

  /// Null if it is missing, and may be.
  const Command* only(const std::string& name, bool required) const {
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

  void set(const Command& command, const std::string& path, Value value) {
    scene_.set(path, std::move(value), command.place);
  }
  Vec3i node_of(Vec3d position) const {
    return nearest_node({position.x / sides_.x, position.y / sides_.y, position.z / sides_.z});
  }
  Numbers at_node(Vec3i node) const { return numbers_of(tidied(sides_ * node.as<double>())); }
  Numbers snapped(const Command& command, std::size_t first) const {
    return at_node(node_of(command.vector(first)));
  }

  Vec3i node_inside(const Command& command, std::size_t first) const {
    const Vec3i node = node_of(command.vector(first));
    if (largest(-node) > 0 || largest(node - cells_) > 0) {
      command.fail(fmt::format("the point from value {} on is outside the domain", first + 1));
    }
    return node;
  }

  void read_grid_and_time() {
    const Command& spacing = *only("dx_dy_dz", true);
    const Command& domain = *only("domain", true);
    spacing.expect({3}, "three sides");
    domain.expect({3}, "three sides");
    sides_ = spacing.vector(0);
    if (!(largest(-sides_) < 0)) {
      spacing.fail("each side must be above zero");
    }
    cells_ = node_of(domain.vector(0));
    if (largest(-cells_) >= 0) {
      domain.fail("each side must be a cell or more");
    }
    const Numbers layers = read_layers(domain);
    const Vec3d low{layers[0], layers[1], layers[2]};
    const Vec3d high = cells_.as<double>() - Vec3d{layers[3], layers[4], layers[5]};
    const double cell = cells_.x > 1 ? sides_.x : sides_.y;
    scene_.mark_table("grid", domain.place);
    set(spacing, "grid.cell", cell);
    set(spacing, "grid.stretch", Numbers{sides_.x / cell, sides_.y / cell, sides_.z / cell});
    set(domain, "grid.size", numbers_of(tidied(sides_ * (high - low))));
    set(domain, "grid.center", numbers_of(tidied(0.5 * sides_ * (low + high))));
    set(domain, "grid.wall_layers", layers);
    set(domain, "solver.convention", "gprmax");

    const Command* factor = only("time_step_stability_factor", false);
    if (factor != nullptr && !(factor->number(0) >= 0.01 && factor->number(0) <= 1)) {
      factor->fail("expected a number from 0.01 to 1");
    }
    set(factor != nullptr ? *factor : domain, "time.courant", factor != nullptr ? factor->number(0) : 1.0);
    time_step_ = read_grid(scene_).time_step;
    const Command& window = *only("time_window", true);
    window.expect({1}, "a time, or a count of iterations");
    // The first iteration records time 0, so there is a step fewer.
    set(window, "time.duration",
        is_count(window.words[0]) ? (window.whole_number(0, 2, 1'000'000'000) - 1.5) * time_step_
                                  : window.number(0));
  }

  /// gprMax's layers lie inside its domain.
  Numbers read_layers(const Command& domain) const {
    const Command* given = only("pml_cells", false);
    if (given != nullptr) {
      given->expect({1, 6}, "one thickness or six");
    }
    Numbers layers(6, 10);
    for (std::size_t wall = 0; wall < 6; ++wall) {
      const int cells = cells_[static_cast<int>(wall % 3)];
      layers[wall] = cells == 1 ? 0
                                : (given != nullptr ? given->whole_number(wall % given->words.size(), 0, 256)
                                                    : layers[wall]);
      if (2 * layers[wall] >= cells) {
        (given != nullptr ? *given : domain)
            .fail(fmt::format("{} absorbing layers at each end do not fit the {} cells along {}",
                              layers[wall], cells, "xyz"[wall % 3]));
      }
    }
    return layers;
  }

  void read_title(const Command& command) { scene_.title = valid_utf8(command.text); }

  void note_no_effect(const Command& command) {
    const std::map<std::string, const char*> instead{
        {"messages", ""},
        {"num_threads", "; use --threads"},
        {"output_dir", "; use --out"},
        {"pml_formulation", ", since the two agree for layers of the first order"}};
    if (command.name == "indented") {
      scene_.notes.push_back(
          {command.place, "",
           in_quotes(command.text) + " is indented, which makes it a comment, as it does in gprMax"});
    } else {
      scene_.notes.push_back(command.problem(std::string("this has no effect") + instead.at(command.name)));
    }
  }

  void read_steps(const Command& command) {
    only(command.name, true);
    command.expect({3}, "three steps");
    set(command, command.name == "src_steps" ? "scan.source_step" : "scan.receiver_step",
        snapped(command, 0));
  }

  void read_material(const Command& command) {
    command.expect({5}, "permittivity, conductivity, permeability, magnetic loss and a name");
    const std::string& name = command.words[4];
    if (materials_.contains(name)) {
      command.fail("a material is already named " + in_quotes(name));
    }
    if (lower_case(command.words[1]) == "inf") {
      materials_[name] = {"pec", "", true};
      return;
    }
    const std::string path = scene_.append("material", command.place);
    materials_[name] = {name == "vacuum" ? "vacuum of the model" : name, path};
    set(command, path + ".name", materials_[name].name);
    std::size_t index = 0;
    for (const char* key : {".permittivity", ".conductivity", ".permeability", ".magnetic_loss"}) {
      set(command, path + key, command.number(index++));
    }
  }

  struct Named {
    std::string name;
    std::string path;    ///< Empty for a built-in one.
    bool rigid = false;  ///< gprMax never averages it.
  };

  Named& material(const Command& command, std::size_t index) {
    const auto found = materials_.find(command.words.at(index));
    if (found == materials_.end()) {
      command.fail("no material is named " + in_quotes(command.words[index]));
    }
    return found->second;
  }

  /// gprMax's damping is in 1/s, and a Lorentz pole's is half its line's width.
  void read_poles(const Command& command) {
    const std::string kind = command.name.substr(command.name.rfind('_') + 1);
    const std::size_t width = kind == "lorentz" ? 3 : 2;
    const std::size_t count = width * command.whole_number(0, 1, 16);
    if (command.words.size() < count + 2) {
      command.fail(fmt::format("expected {} values for the poles, and then a material", count));
    }
    Numbers rows;
    for (std::size_t i = 1; i <= count; ++i) {
      rows.push_back(command.number(i) /
                     (kind == "debye" || i % width != 0 ? 1 : (kind == "drude" ? 2 * pi : pi)));
    }
    for (std::size_t i = count + 1; i < command.words.size(); ++i) {
      Named& named = material(command, i);
      if (std::exchange(named.rigid, true) || named.path.empty()) {
        command.fail(in_quotes(command.words[i]) + " is built in, or has poles already");
      }
      set(command, named.path + "." + kind, rows);
    }
  }

  void read_waveform(const Command& command) {
    command.expect({4}, "a type, an amplitude, a frequency and a name");
    const std::string shape = lower_case(command.words[0]);
    const std::vector<std::string>& all = scene_.section("source").find("waveform")->choices;
    const std::vector<std::string> known(all.begin() + static_cast<int>(Shape::gaussian), all.end());
    if (std::find(known.begin(), known.end(), shape) == known.end()) {
      command.fail(
          fmt::format("there is no waveform {}. {}", in_quotes(command.words[0]), suggestion(shape, known)));
    }
    if (!waveforms_.emplace(command.words[3], &command).second) {
      command.fail("a waveform is already named " + in_quotes(command.words[3]));
    }
  }

  /// Three materials give the diagonal of a tensor.
  std::string anisotropic_material(const Command& command, std::size_t first) {
    const std::string key =
        fmt::format("{} {} {}", command.words[first], command.words[first + 1], command.words[first + 2]);
    if (const auto known = materials_.find(key); known != materials_.end()) {
      return known->second.name;
    }
    const std::string path = scene_.append("material", command.place);
    for (const std::string property : {"permittivity", "conductivity", "permeability", "magnetic_loss"}) {
      Numbers diagonal;
      for (std::size_t i = first; i < first + 3; ++i) {
        const Named& part = material(command, i);
        const Value& value = part.path.empty() ? scene_.section("material").find(property)->initial
                                               : scene_.get(part.path + "." + property);
        diagonal.push_back(std::get<double>(value));
        if (part.rigid || (property == "magnetic_loss" && diagonal.back() != diagonal.front())) {
          command.fail("three materials are supported only without pec, poles or differing magnetic losses");
        }
      }
      set(command, fmt::format("{}.{}", path, property),
          property == "magnetic_loss" ? Value(diagonal.front()) : Value(diagonal));
    }
    materials_[key] = {key.size() <= longest_name ? key : path, path};
    set(command, path + ".name", materials_[key].name);
    return materials_[key].name;
  }

  void read_solid(const Command& command) {
    const std::size_t numbers = command.name == "box" ? 6 : (command.name == "sphere" ? 4 : 7);
    command.expect({numbers + 1, numbers + 2, numbers + 3},
                   fmt::format("{} numbers, and then a material, one and y or n, or three", numbers).c_str());
    const std::string path = scene_.append("object", command.place);
    set(command, path + ".shape", command.name);
    if (command.name == "box") {
      set(command, path + ".min", at_node(node_inside(command, 0)));
      set(command, path + ".max", at_node(node_inside(command, 3)));
      if (largest(node_inside(command, 0) - node_inside(command, 3)) >= 0) {
        command.fail("the first corner must be a cell or more below the second along each axis");
      }
    } else {
      set(command, path + (command.name == "sphere" ? ".center" : ".from"), snapped(command, 0));
      set(command, path + ".radius", command.number(numbers - 1));
    }
    if (command.name == "cylinder") {
      set(command, path + ".to", snapped(command, 3));
    }

    const bool has_three = command.words.size() == numbers + 3;
    const std::string averaging =
        command.words.size() == numbers + 2 ? lower_case(command.words.back()) : "y";
    if (averaging != "y" && averaging != "n") {
      command.fail("the last value must be y or n, not " + in_quotes(command.words.back()));
    }
    set(command, path + ".material",
        has_three ? anisotropic_material(command, numbers) : material(command, numbers).name);
    set(command, path + ".average", averaging == "y" && !has_three && !material(command, numbers).rigid);
  }

  void read_thin(const Command& command) {
    const bool is_edge = command.name == "edge";
    command.expect({7}, "two points and one material");
    const Vec3i span = node_inside(command, 3) - node_inside(command, 0);
    if (largest(-span) > 0 || (span.x > 0) + (span.y > 0) + (span.z > 0) != (is_edge ? 1 : 2)) {
      command.fail(fmt::format("the second point must be above the first along just {}",
                               is_edge ? "one axis" : "two axes"));
    }
    const std::string path = scene_.append("object", command.place);
    set(command, path + ".shape", is_edge ? "wire" : "plate");
    set(command, path + (is_edge ? ".from" : ".min"), snapped(command, 0));
    set(command, path + (is_edge ? ".to" : ".max"), snapped(command, 3));
    set(command, path + ".material", material(command, 6).name);
  }

  void read_source(const Command& command) {
    const bool is_port = command.name == "voltage_source";
    const bool is_electric = command.name == "hertzian_dipole";
    const std::size_t named = is_port ? 5 : 4;
    command.expect({named + 1, named + 3},
                   is_port ? "an axis, a point, a resistance, a waveform, and perhaps a start and a stop"
                           : "an axis, a point, a waveform, and perhaps a start and a stop");
    const int axis = command.axis(0);
    const Vec3i node = node_inside(command, 1);
    if (const int thin = thin_axis(); thin >= 0 && (axis == thin) != (is_port || is_electric)) {
      command.fail(
          fmt::format("this model is two-dimensional, so E is along {} and H across it", "xyz"[thin]));
    }
    const auto waveform = waveforms_.find(command.words[named]);
    if (waveform == waveforms_.end()) {
      command.fail("no waveform is named " + in_quotes(command.words[named]));
    }
    const Command& shape = *waveform->second;
    const std::string path = scene_.append("source", command.place);
    set(command, path + ".kind", is_port ? "port" : (is_electric ? "dipole" : "magnetic_dipole"));
    set(command, path + (is_port ? ".from" : ".position"), at_node(node));
    if (is_port) {
      set(command, path + ".to", at_node(node + unit_vector<int>(axis)));
      set(command, path + ".resistance", command.number(4));
    } else {
      set(command, path + ".polarization", numbers_of(unit_vector<double>(axis)));
    }
    set(shape, path + ".waveform", shape.words[0]);
    set(shape, path + ".amplitude", shape.number(1) * (is_electric ? sides_[axis] : 1));
    set(shape, path + ".frequency", shape.number(2));
    if (command.words.size() > named + 1) {
      if ((is_port && command.number(4) == 0) || command.number(named + 2) <= 0) {
        command.fail("a start and a stop are supported only with a resistance, and a stop after time 0");
      }
      set(command, path + ".start", command.number(named + 1));
      set(command, path + ".stop", command.number(named + 2));
    }
  }

  /// The name may be changed, since it becomes a file's.
  std::string add_monitor(const Command& command, const char* kind, const std::string& wanted) {
    std::string stem = wanted.substr(0, longest_name - 8);
    std::replace_if(
        stem.begin(), stem.end(),
        [](char letter) { return letter == '/' || letter == '\\' || letter == ':'; }, '-');
    stem.insert(0, stem.starts_with('.') || stem.starts_with('_') ? kind : "");
    std::string name = stem;
    while (!monitor_names_.insert(lower_case(name)).second) {
      name = fmt::format("{}-{}", stem, monitor_names_.size() + renamed_++);
    }
    if (name != wanted) {
      scene_.notes.push_back(
          command.problem(fmt::format("{} is named {} in the results", in_quotes(wanted), in_quotes(name))));
    }
    std::string path = scene_.append("monitor", command.place);
    set(command, path + ".kind", kind);
    set(command, path + ".name", name);
    return path;
  }

  std::string add_receiver(const Command& command, Vec3i node, const std::string& name) {
    std::string path = add_monitor(command, "receiver",
                                   name.empty() ? fmt::format("Rx({},{},{})", node.x, node.y, node.z) : name);
    set(command, path + ".position", at_node(node));
    return path;
  }

  void read_receiver(const Command& command) {
    if (command.words.size() < 5) {
      command.expect({3}, "a point, and perhaps a name and outputs");
    }
    const bool named = command.words.size() > 3;
    const std::string path = add_receiver(command, node_inside(command, 0), named ? command.words[3] : "");
    if (named) {
      set(command, path + ".outputs",
          fmt::format("{}", fmt::join(command.words.begin() + 4, command.words.end(), " ")));
    }
  }

  void read_receiver_array(const Command& command) {
    command.expect({9}, "two corners and three steps");
    const Vec3i low = node_inside(command, 0);
    const Vec3i high = node_inside(command, 3);
    const Vec3i step = node_of(command.vector(6));
    if (largest(low - high) > 0 || largest(-step) > 0) {
      command.fail("the first corner must not be above the second, nor a step negative");
    }
    for (int x = low.x; x <= high.x; x += std::max(step.x, 1)) {
      for (int y = low.y; y <= high.y; y += std::max(step.y, 1)) {
        for (int z = low.z; z <= high.z; z += std::max(step.z, 1)) {
          add_receiver(command, {x, y, z}, "");
        }
      }
    }
  }

  void read_box_output(const Command& command) {
    const bool is_snapshot = command.name == "snapshot";
    command.expect({11}, is_snapshot ? "two corners, three steps, a time and a name"
                                     : "two corners, three steps, a name, and n or f");
    const std::string path =
        add_monitor(command, is_snapshot ? "snapshot" : "materials", command.words[is_snapshot ? 10 : 9]);
    set(command, path + ".min", at_node(node_inside(command, 0)));
    set(command, path + ".max", at_node(node_inside(command, 3)));
    set(command, path + ".stride", numbers_of(node_of(command.vector(6)).as<double>()));
    if (is_snapshot) {
      set(command, path + ".time",
          is_count(command.words[9]) ? (command.number(9) - 1) * time_step_ : command.number(9));
    }
  }

  /// -1 for a model in three dimensions.
  int thin_axis() const { return cells_.x == 1 ? 0 : (cells_.y == 1 ? 1 : (cells_.z == 1 ? 2 : -1)); }

  void choose_view() {
    const int thin = thin_axis();
    const bool scans = only("src_steps", false) != nullptr || only("rx_steps", false) != nullptr;
    scene_.set("view.layout", scans ? "scan" : (thin >= 0 ? "slice" : "all"));
    if (thin >= 0) {
      scene_.set("view.axis", std::string(1, "xyz"[thin]));
      scene_.set("view.component", fmt::format("e{}", "xyz"[thin]));
    } else {
      scene_.set("view.scale", "db");
    }
  }

  Scene scene_;
  std::vector<Command> commands_;
  Vec3d sides_;
  Vec3i cells_;
  double time_step_ = 0;
  std::map<std::string, Named> materials_{{"pec", {"pec", "", true}}, {"free_space", {"vacuum"}}};
  std::map<std::string, const Command*> waveforms_;
  std::set<std::string> monitor_names_{"timings", "rxs", "srcs"};
  std::size_t renamed_ = 0;
};

}  // namespace

Scene import_gprmax(const std::string& path) {
  return GprmaxImporter(path).run();
}

}  // namespace warpglass::fdtd
