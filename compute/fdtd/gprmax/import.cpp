#include "compute/fdtd/gprmax/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "compute/core/text.hpp"
#include "compute/fdtd/fdtd.hpp"
#include "compute/fdtd/gprmax/commands.hpp"
#include "compute/fdtd/gprmax/domain.hpp"
#include "compute/fdtd/gprmax/unsupported.hpp"
#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {
namespace {

using gprmax::Command;
using gprmax::PointRole;

Numbers numbers_of(Vec3d vector) {
  return {vector.x, vector.y, vector.z};
}

bool is_count(const std::string& word) {
  return word.find_first_not_of("0123456789") == std::string::npos;
}

class GprmaxImporter {
 public:
  explicit GprmaxImporter(const std::string& path) : scene_(type()), commands_(gprmax::read_commands(path)) {
    scene_.source = path;
    scene_.folder = std::filesystem::path(path).parent_path().string();
  }

  Scene run() && {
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

 private:
  /// Names may be used above the lines that define them, so the definitions have passes of their own.
  /// gprMax numbers the receivers of arrays after all the others, so those come last.
  struct Handler {
    int pass;
    void (GprmaxImporter::*read)(const Command&) = nullptr;
  };

  static const std::map<std::string, Handler>& handlers() {
    using Self = GprmaxImporter;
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

  void refuse_the_unsupported() const {
    constexpr std::size_t max_named = 100;
    std::vector<std::string> known;
    for (const auto& [name, handler] : handlers()) {
      known.push_back(name);
    }
    std::vector<Diagnostic> diagnostics;
    for (const Command& command : commands_) {
      if (!handlers().contains(command.name) && diagnostics.size() < max_named) {
        diagnostics.push_back(command.diagnostic(
            gprmax::why_unsupported(command.name)
                .value_or("this is not a supported command. " + suggestion(command.name, known))));
      }
    }
    if (!diagnostics.empty()) {
      throw InputError(std::move(diagnostics));
    }
  }

  /// A command that may appear once. Returns null if it is absent and not required.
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

  /// A TE model becomes one periodic cell, which starts at the plane of its fields.
  void read_cells() {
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

  void read_time() {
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
  Numbers read_pml(const Command& domain) const {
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
            .fail(fmt::format("{} PML cells at each end do not fit the {} cells along {}", layers[wall],
                              cells, "xyz"[wall % 3]));
      }
    }
    return layers;
  }

  void read_title(const Command& command) { scene_.title = valid_utf8(command.text); }

  void note_no_effect(const Command& command) {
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
      scene_.notes.push_back(
          command.diagnostic(std::string("this has no effect") + instead.at(command.name)));
    }
  }

  static bool is_yes(const Command& command, std::size_t index) {
    const std::string answer = lower_case(command.words.at(index));
    if (answer != "y" && answer != "n") {
      command.fail("the last value must be y or n, not " + in_quotes(command.words[index]));
    }
    return answer == "y";
  }

  void read_dispersive_averaging(const Command& command) {
    only(command.name, true);
    command.expect({1}, "y or n");
    averages_poles_ = is_yes(command, 0);
  }

  void read_magnetic_averaging(const Command& command) {
    only(command.name, true);
    if (lower_case(command.text) != "harmonic") {
      command.fail("only harmonic is supported. solver.convention = \"gprmax_3.1.7\" takes arithmetic means");
    }
  }

  void read_steps(const Command& command) {
    only(command.name, true);
    command.expect({3}, "three steps");
    set(command, command.name == "src_steps" ? "scan.source_step" : "scan.receiver_step",
        domain_->position(domain_->in_cells(command.vector(0))));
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
    std::string path;  ///< The material's path in the scene, or empty for a built-in one.
    bool is_metal = false;
    bool has_poles = false;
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
      if (std::exchange(named.has_poles, true) || named.path.empty()) {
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
        if (part.is_metal || part.has_poles ||
            (property == "magnetic_loss" && diagonal.back() != diagonal.front())) {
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
      const auto [low, high] = corners_of(command);
      set(command, path + ".min", domain_->position(low));
      set(command, path + ".max", domain_->position(high));
      if (max_component(low - high) >= 0) {
        command.fail("the first corner must be a cell or more below the second along each axis");
      }
    } else {
      set(command, path + ".radius", command.number(numbers - 1));
    }
    if (command.name == "sphere") {
      set(command, path + ".center", domain_->position(domain_->node(command, 0, PointRole::single)));
    } else if (command.name == "cylinder") {
      set(command, path + ".from", domain_->position(domain_->node(command, 0, PointRole::lower)));
      set(command, path + ".to", domain_->position(domain_->node(command, 3, PointRole::upper)));
    }

    const bool has_three = command.words.size() == numbers + 3;
    const bool asks_averaging = command.words.size() != numbers + 2 || is_yes(command, numbers + 1);
    const Named& first = material(command, numbers);
    set(command, path + ".average",
        asks_averaging && !has_three && !first.is_metal && (averages_poles_ || !first.has_poles));
    set(command, path + ".material", has_three ? anisotropic_material(command, numbers) : first.name);
  }

  /// The two points that start a command. Along the invariant axis, `inf` may stand for the plane of the
  /// fields.
  std::pair<Vec3i, Vec3i> corners_of(const Command& command, bool lies_in_plane = false) const {
    return {domain_->node_inside(command, 0, lies_in_plane ? PointRole::lower_in_plane : PointRole::lower),
            domain_->node_inside(command, 3, lies_in_plane ? PointRole::upper_in_plane : PointRole::upper)};
  }

  void read_thin(const Command& command) {
    const bool is_edge = command.name == "edge";
    command.expect({7}, "two points and one material");
    const auto [low, high] = corners_of(command, is_edge && domain_->is_te());
    const Vec3i span = high - low;
    if (max_component(-span) > 0 || (span.x > 0) + (span.y > 0) + (span.z > 0) != (is_edge ? 1 : 2)) {
      command.fail(fmt::format("the second point must be above the first along just {}",
                               is_edge ? "one axis" : "two axes"));
    }
    const std::string path = scene_.append("object", command.place);
    set(command, path + ".shape", is_edge ? "wire" : "plate");
    set(command, path + (is_edge ? ".from" : ".min"), domain_->position(low));
    set(command, path + (is_edge ? ".to" : ".max"), domain_->position(high));
    set(command, path + ".material", material(command, 6).name);
  }

  void read_source(const Command& command) {
    const bool is_port = command.name == "voltage_source";
    const bool is_electric = command.name == "hertzian_dipole";
    const std::size_t named = is_port ? 5 : 4;
    if (is_port) {
      command.expect(
          {6, 8, 9, 10, 11},
          "an axis, a point, a resistance, a waveform, and perhaps a start, a stop, a name and a limit");
    } else {
      command.expect({5, 7}, "an axis, a point, a waveform, and perhaps a start and a stop");
    }
    const int axis = command.axis(0);
    const Vec3i node = domain_->node_inside(command, 1, PointRole::single);
    const bool is_along = (is_port || is_electric) != domain_->is_te();
    if (const int thin = domain_->invariant_axis(); thin >= 0 && (axis == thin) != is_along) {
      command.fail(fmt::format("this model is two-dimensional, so {} is along {} and {} across it",
                               domain_->is_te() ? 'H' : 'E', "xyz"[thin], domain_ -> is_te() ? 'E' : 'H'));
    }
    const auto waveform = waveforms_.find(command.words[named]);
    if (waveform == waveforms_.end()) {
      command.fail("no waveform is named " + in_quotes(command.words[named]));
    }
    const Command& shape = *waveform->second;
    const std::string path = scene_.append("source", command.place);
    set(command, path + ".kind", is_port ? "port" : (is_electric ? "dipole" : "magnetic_dipole"));
    set(command, path + (is_port ? ".from" : ".position"), domain_->position(node));
    if (is_port) {
      set(command, path + ".to", domain_->position(node + unit_vector<int>(axis)));
      set(command, path + ".resistance", command.number(4));
    } else {
      set(command, path + ".polarization", numbers_of(unit_vector<double>(axis)));
    }
    set(shape, path + ".waveform", shape.words[0]);
    set(shape, path + ".amplitude", shape.number(1) * (is_electric ? domain_->sides()[axis] : 1));
    set(shape, path + ".frequency", shape.number(2));
    if (command.words.size() > named + 1) {
      read_start_and_stop(command, path, named + 1, is_port && command.number(4) == 0);
    }
    ports_ += is_port ? 1 : 0;
    if (command.words.size() >= 10) {
      add_port_monitor(command, shape);
    }
  }

  void read_start_and_stop(const Command& command, const std::string& path, std::size_t first, bool is_hard) {
    const double start = command.number(first);
    const double stop = command.number(first + 1);
    if (stop <= 0) {
      command.fail("the stop must come after time 0");
    }
    if (is_hard && (start != 0 || stop < scene_.entry("time").number("duration"))) {
      command.fail("a source with no resistance must last for the whole time window");
    }
    set(command, path + ".start", start);
    set(command, path + ".stop", is_hard ? 0 : stop);
  }

  /// gprMax records S11 at a voltage source in three dimensions. A named one gets a monitor of that name.
  void add_port_monitor(const Command& command, const Command& waveform) {
    constexpr double frequencies = 201;
    if (lower_case(command.words[9]) != "nyquist") {
      command.number(9);
    }
    if (domain_->invariant_axis() >= 0) {
      return;
    }
    const std::string shape = lower_case(waveform.words[0]);
    if (command.number(4) == 0 || shape == "contsine" || shape == "sine" || is_scan()) {
      scene_.notes.push_back(command.diagnostic(
          "its S11 is not recorded: that needs a resistance and a pulse, in a model that is not a scan"));
      return;
    }
    const double middle = waveform.number(2);
    const std::string path = add_monitor(command, "port", command.words[8]);
    set(command, path + ".port", static_cast<double>(ports_));
    set(command, path + ".frequencies",
        shape == "gauspulse" ? Numbers{0.5 * middle, 1.5 * middle} : Numbers{0.2 * middle, 2.2 * middle});
    set(command, path + ".sweep", frequencies);
  }

  /// Returns the monitor's name, which may differ from `wanted` because it becomes a file name.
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
      scene_.notes.push_back(command.diagnostic(
          fmt::format("{} is named {} in the results", in_quotes(wanted), in_quotes(name))));
    }
    std::string path = scene_.append("monitor", command.place);
    set(command, path + ".kind", kind);
    set(command, path + ".name", name);
    return path;
  }

  std::string add_receiver(const Command& command, Vec3i node, const std::string& name) {
    std::string path = add_monitor(command, "receiver",
                                   name.empty() ? fmt::format("Rx({},{},{})", node.x, node.y, node.z) : name);
    set(command, path + ".position", domain_->position(node));
    return path;
  }

  void read_receiver(const Command& command) {
    if (command.words.size() < 5) {
      command.expect({3}, "a point, and perhaps a name and outputs");
    }
    const bool named = command.words.size() > 3;
    const std::string path = add_receiver(command, domain_->node_inside(command, 0, PointRole::single),
                                          named ? command.words[3] : "");
    if (named) {
      set(command, path + ".outputs",
          fmt::format("{}", fmt::join(command.words.begin() + 4, command.words.end(), " ")));
    }
  }

  void read_receiver_array(const Command& command) {
    command.expect({9}, "two corners and three steps");
    const auto [low, high] = corners_of(command, true);
    const Vec3i step = domain_->in_cells(command.vector(6));
    if (max_component(low - high) > 0 || max_component(-step) > 0) {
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
    auto [low, high] = corners_of(command);
    if (domain_->is_te()) {
      low[domain_->invariant_axis()] = 1;
    }
    set(command, path + ".min", domain_->position(low));
    set(command, path + ".max", domain_->position(high));
    set(command, path + ".stride", numbers_of(domain_->in_cells(command.vector(6)).as<double>()));
    if (is_snapshot) {
      set(command, path + ".time",
          is_count(command.words[9]) ? (command.number(9) - 1) * time_step_ : command.number(9));
    }
  }

  bool is_scan() const { return only("src_steps", false) != nullptr || only("rx_steps", false) != nullptr; }

  void choose_view() {
    const int thin = domain_->invariant_axis();
    scene_.set("view.layout", is_scan() ? "scan" : (thin >= 0 ? "slice" : "all"));
    if (thin >= 0) {
      scene_.set("view.axis", std::string(1, "xyz"[thin]));
      scene_.set("view.component", fmt::format("{}{}", domain_->is_te() ? 'h' : 'e', "xyz"[thin]));
    } else {
      scene_.set("view.scale", "db");
    }
  }

  Scene scene_;
  std::vector<Command> commands_;
  std::optional<gprmax::Domain> domain_;
  bool averages_poles_ = false;
  int ports_ = 0;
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
