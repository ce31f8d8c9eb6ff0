#include "compute/fdtd/scene/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "compute/core/text.hpp"
#include "compute/fdtd/mesher/mesher.hpp"
#include "compute/fdtd/monitors/diffraction.hpp"
#include "compute/fdtd/monitors/enclosure.hpp"
#include "compute/fdtd/monitors/surface.hpp"
#include "compute/fdtd/monitors/traces.hpp"
#include "compute/fdtd/scene/read_parts.hpp"
#include "compute/fdtd/sources/sources.hpp"

namespace warpglass::fdtd {
namespace {

bool is_plain_dielectric(const Material& material) {
  return !material.is_dispersive() && !material.is_coupled() && material.magnetic_loss == 0 &&
         material.conductivity.diagonal == Vec3d{} && is_scalar(material.permittivity.diagonal) &&
         is_scalar(material.permeability);
}

class Checker {
 public:
  explicit Checker(const Scene& scene) : scene_(scene), model_(read_model(scene)), grid_(model_.grid) {}

  std::vector<Diagnostic> run() && {
    warnings_ = model_.warnings;
    check_grid();
    check_run();
    for (const Entry& entry : scene_.entries("source")) {
      check_source(entry, model_.sources[entry.index()]);
    }
    for (const Entry& entry : scene_.entries("element")) {
      require_inside(entry, "from");
      require_inside(entry, "to");
    }
    // An array is judged by its first copy.
    for (int i = 0, judged = -1; i < std::ssize(model_.objects); ++i) {
      if (std::exchange(judged, model_.objects[i].entry) != model_.objects[i].entry) {
        check_object(scene_.entry("object", judged), i);
      }
    }
    for (const Entry& entry : scene_.entries("monitor")) {
      check_name(entry);
      check_monitor(entry, model_.monitors[entry.index()]);
    }
    check_tissues();
    check_gaps();
    require_symmetric(scene_, model_);
    return std::move(warnings_);
  }

 private:
  void warn(const Entry& entry, const char* key, std::string cause) {
    warnings_.push_back(entry.diagnostic(key, std::move(cause)));
  }

  void check_grid() {
    const Entry entry = scene_.entry("grid");
    const Vec3d rounded = model_.region().size();
    if (given_grid(scene_) && length(rounded - entry.vector("size")) > 1e-3 * grid_.cell) {
      warn(
          entry, "size",
          fmt::format("rounded to whole cells: {:.6g} × {:.6g} × {:.6g} m", rounded.x, rounded.y, rounded.z));
    }
    if (model_.courant_factor > 1) {
      warn(scene_.entry("time"), "courant", "this is past the limit of stability in vacuum");
    }
    if (model_.sources.empty()) {
      warnings_.push_back({{scene_.source}, "source", "there is none, so the fields will stay zero"});
    }
  }

  void check_run() {
    constexpr double max_tagged_cells = 50'000;
    const double driven = Sources::max_tagged_cells(model_);
    const double watched = Traces::max_tagged_cells(model_);
    if (driven + watched > max_tagged_cells) {
      throw InputError(
          {scene_.source}, watched > driven ? "monitor" : "source",
          fmt::format("there are too many {}: the probes and receivers touch {} cells, at 27 and 4 "
                      "each, and the sources {}. A scene may have {} in all{}",
                      watched > driven ? "probes and receivers" : "sources, or too large a port", watched,
                      driven, max_tagged_cells,
                      watched > driven ? "; a line or a plane records many points" : ""));
    }
    constexpr std::size_t max_bloch_frequencies = 1000;
    if (needs_bloch_walls(model_) && plan_passes(model_).size() > max_bloch_frequencies) {
      throw InputError(
          {scene_.source}, "monitor",
          fmt::format("a wave that meets periodic walls at an angle takes a run for each frequency, and "
                      "there may be {}",
                      max_bloch_frequencies));
    }
    if (model_.stop_share > 0 && model_.scan.traces > 1) {
      scene_.entry("time").fail("stop_below",
                                "a scan's traces must be of one length, so it cannot stop early");
    }
    if (model_.stop_share > 0 && std::isinf(model_.quiet_time())) {
      warn(scene_.entry("time"), "stop_below", "a source never ends, so the run lasts its whole duration");
    }
    const bool moves = model_.scan.source_step != Vec3d{} || model_.scan.receiver_step != Vec3d{};
    if (moves != (model_.scan.traces > 1)) {
      warn(scene_.entry("scan"), moves ? "source_step" : "traces",
           moves ? "only the first trace will run; for a B-scan, set scan.traces, as in --set scan.traces=60"
                 : "nothing moves, so the traces will be alike");
    }
  }

  void check_tissues() {
    const Entry entry = scene_.entry("solver");
    for (const TissueFit& fit : model_.fits) {
      if (fit.error() > entry.number("tissue_tolerance")) {
        warn(entry, "tissue_tolerance",
             fmt::format("{} poles fit {} only to {} over this band; narrow it", max_fitted_poles,
                         fit.tissue->name, percent_text(fit.error())));
      }
    }
    if (!model_.fits.empty() && (model_.band[0] < 10 || model_.band[1] > 1e11)) {
      warn(entry, "tissue_tolerance",
           "Gabriel's tissues are known from 10 Hz to 100 GHz, and the scene's band goes beyond that");
    }
  }

  /// A sheet moves to a plane of nodes, so a gap of under a cell beside one closes, or has the wrong width.
  void check_gaps() const {
    const auto is_sheet = [&](const Object& object) {
      return model_.is_metal(object.material) &&
             (object.is_sheet(0) || object.is_sheet(1) || object.is_sheet(2));
    };
    if (model_.like_gprmax() || model_.objects.size() > max_meshed_objects ||
        std::ranges::none_of(model_.objects, is_sheet)) {
      return;
    }
    const double reach = model_.is_graded ? model_.wave_speed() / (model_.band[1] * 10)
                                          : max_component(model_.lines.sides({}));
    for (const Interface& face : find_interfaces(model_, model_.region(), reach)) {
      const Object& object = model_.objects[face.object];
      const Axis& lines = model_.lines[face.axis];
      const double position = face.point[face.axis];
      if (!face.is_flat || face.gap == Interface::none ||
          !(is_sheet(object) || (face.facing >= 0 && is_sheet(model_.objects[face.facing]))) ||
          std::abs(lines.place(position + face.gap) - lines.place(position)) > 0.9) {
        continue;
      }
      const Entry entry = scene_.entry("object", object.entry);
      entry.fail(
          "shape",
          fmt::format(
              "its gap of {} to {}, at {} = {:.6g}, is narrower than a cell and would close. {}",
              with_prefix(std::abs(face.gap), "m"),
              face.facing >= 0 ? fmt::format("object.{}", model_.objects[face.facing].entry) : "the wall",
              "xyz"[face.axis], position,
              model_.is_graded ? "Make them touch, or add a refinement or lines there"
                               : "Use a cell of that size or less, or leave grid.cell out"));
    }
  }

  void require_plain_background(const char* what) const {
    if (!is_plain_dielectric(model_.materials[model_.background_material])) {
      scene_.entry("grid").fail(
          "background", fmt::format("{} needs a background without conductivity, poles or anisotropy", what));
    }
  }

  /// Requires a point to be outside the PML, except under gprMax's convention. `step` is its move for each
  /// trace of a B-scan.
  void require_inside(const Entry& entry, const char* key, Vec3d step = {}) {
    const Vec3d asked = 0.5 * scene_.entry("grid").vector("size");
    const Vec3d first = entry.vector(key);
    for (int i = 0; i < 6; ++i) {
      const int axis = i % 3;
      const double coordinate = first[axis] + (i < 3 ? 0 : (model_.scan.traces - 1) * step[axis]);
      const Bounds<double> region = model_.region();
      if (std::abs(coordinate - region.center()[axis]) <=
          std::max(0.5 * region.size()[axis], model_.lines[axis].is_uniform() ? asked[axis] : 0) +
              1e-6 * grid_.cell) {
        continue;
      }
      const double low = model_.like_gprmax() ? model_.lines[axis].position(0) : region.low[axis];
      const double high =
          model_.like_gprmax() ? model_.lines[axis].position(grid_.cells[axis]) : region.high[axis];
      if (coordinate < low - 1e-6 * grid_.cell || coordinate > high + 1e-6 * grid_.cell) {
        entry.fail(
            key, fmt::format("{4}{0} = {1:.12g} is outside the grid, which spans {0} from {2:.6g} to {3:.6g}",
                             "xyz"[axis], coordinate, std::abs(low) < 1e-9 * grid_.cell ? 0 : low, high,
                             i < 3 ? "" : "by the last trace, "));
      }
      warn(entry, key,
           i < 3 ? "this lies in the absorbing layers (PML)"
                 : "the scan takes this into the absorbing layers (PML)");
      return;
    }
  }

  void check_source(const Entry& entry, const Source& source) {
    if (source.kind == Source::Kind::plane_wave) {
      check_plane_wave(entry, source);
    } else if (source.kind == Source::Kind::port) {
      require_inside(entry, "from");
      require_inside(entry, "to");
    } else if (source.is_dipole()) {
      require_inside(entry, "position", model_.scan.source_step);
    }
    const bool is_wave =
        source.kind == Source::Kind::plane_wave || (source.is_sheet() && source.amplitude != 0);
    if (is_wave && std::ranges::any_of(plan_passes(model_), &Pass::has_all_sources) &&
        ++plane_waves_ > max_plane_waves) {
      entry.fail("kind", source.is_sheet()
                             ? fmt::format("at most {} modes, beams and plane waves can be launched at once; "
                                           "give the others an amplitude of 0",
                                           max_plane_waves)
                             : fmt::format("a scene may have at most {} plane waves", max_plane_waves));
    }
    if (source.amplitude != 0 && source.waveform.shape != Shape::impulse) {
      check_resolution(entry, source);
    }
  }

  void check_resolution(const Entry& entry, const Source& source) {
    // At 10 cells a wavelength, numerical dispersion slows waves by 1.7%. gprMax's waveforms have much weaker
    // band edges.
    const double min_cells = source.uses_pulse() ? 10 : 5;
    double side = 0;
    for (int axis = 0; axis < 3; ++axis) {
      // The mesher has seen to its own axes.
      const bool is_given =
          !model_.is_graded || !scene_.entry("grid").numbers(fmt::format("lines_{}", "xyz"[axis])).empty();
      for (int cell = 0; cell < grid_.cells[axis] && grid_.cells[axis] > 1 && is_given; ++cell) {
        side = std::max(side, model_.lines[axis].width(cell));
      }
    }
    const auto index_of = [&](const Material& material) {
      // A good conductor's skin depth is under a cell, so the grid treats it like PEC.
      const std::complex<double> permittivity = material.permittivity_at(0, source.highest_frequency);
      const bool metallic = -permittivity.imag() > 100 * std::abs(permittivity.real());
      return metallic || !model_.lines.is_uniform()
                 ? model_.materials[model_.background_material].index_at(source.highest_frequency)
                 : material.index_at(source.highest_frequency);
    };
    const Material& densest =
        *std::max_element(model_.materials.begin(), model_.materials.end(),
                          [&](const Material& a, const Material& b) { return index_of(a) < index_of(b); });
    const double cells = light_speed / (source.highest_frequency * index_of(densest) * side);
    if (cells < min_cells) {
      warn(entry, source.waveform.shape == Shape::pulse ? "band" : "frequency",
           fmt::format("the shortest wavelength spans only {:.2g} cells, in {}; use {} or more",
                       std::min(cells, min_cells - 0.1), in_quotes(densest.name), min_cells));
    }
  }

  void check_plane_wave(const Entry& entry, const Source& source) {
    constexpr double max_table_bytes = 4e9;
    if (TabulatedWave::bytes(model_, source) > max_table_bytes) {
      entry.fail("band",
                 "this pulse lasts too many periods for a plane wave; widen its band, or make it steady");
    }
    require_plain_background("a plane wave");
    const WaveLayout layout(model_, source);
    if (layout.ignored_wall >= 0) {
      const bool is_periodic = grid_.periodic[layout.ignored_wall] && layout.ignored_wall != layout.axis;
      warn(
          entry, "direction",
          fmt::format("the wave passes through the walls across {}, which act on the scattered field alone{}",
                      "xyz"[layout.ignored_wall],
                      is_periodic ? ". They take its phase only if it is the one source" : ""));
    }
    const auto is_in_time = [](const Monitor& each) {
      return each.frequencies.empty() && each.kind != Monitor::Kind::materials;
    };
    if (needs_bloch_walls(model_) && !source.pulse.steady &&
        std::ranges::any_of(model_.monitors, is_in_time)) {
      warn(entry, "direction",
           fmt::format(
               "the periodic walls have this angle at one frequency at a time, and monitors in time show {}",
               with_prefix(plan_passes(model_).back().frequency, "Hz")));
    }
  }

  void check_object(const Entry& entry, int index) {
    const Object& object = model_.objects[index];
    constexpr std::array keys{"center", "min",  "from",   "from", "min",
                              "file",   "file", "points", "file", "min"};
    const char* key = keys.at(entry.choice<std::size_t>("shape"));
    if (max_component(object.bounds.low - grid_.cells.as<double>()) > 0 ||
        max_component(-object.bounds.high) > 0) {
      warn(entry, key, "this object lies outside the grid");
      return;
    }
    check_thin_object(entry, key, object);
    const Vec3d size = object.bounds.high - object.bounds.low;
    if (object.kind == Object::Kind::mesh &&
        (max_component(size) < 1 || max_component(size) > 20 * max_component(grid_.cells))) {
      warn(entry, "scale",
           fmt::format("the mesh is {} across, and the grid {}; is this the file's unit?",
                       with_prefix(max_component(object.extent.size()), "m"),
                       with_prefix(max_component(model_.region().size()), "m")));
    } else if (object.kind != Object::Kind::wire && object.radius > 0 &&
               2 * object.radius <
                   -max_component(-model_.lines.sides(nearest_node(object.bounds.center())))) {
      warn(entry, "radius", "this is under half a cell, so the grid has little of its shape");
    }
    for (const Source& source : model_.sources) {
      for (int axis = 0; axis < 3; ++axis) {
        if (source.kind == Source::Kind::plane_wave && source.direction[axis] != 0 &&
            model_.reaches_pml(object, axis, source.direction[axis] < 0) &&
            std::ranges::count(WaveLayout(model_, source).layers, index) == 0) {
          warn(entry, key,
               "this object reaches into the absorbing layers (PML) that a plane wave enters by, so it "
               "scatters as "
               "if it ended there");
          return;
        }
      }
    }
  }

  /// Between PEC walls one cell apart, E lies along that axis alone.
  void check_thin_object(const Entry& entry, const char* key, const Object& object) {
    const bool is_thin = object.kind == Object::Kind::plate || object.kind == Object::Kind::wire;
    for (int axis = 0; is_thin && axis < 3; ++axis) {
      if (grid_.cells[axis] == 1 && !grid_.periodic[axis] &&
          object.bounds.low[axis] == object.bounds.high[axis]) {
        warn(entry, key,
             fmt::format("this {} does nothing: the model is two-dimensional, with E along {}, and it has no "
                         "extent along {}",
                         entry.text("shape"), "xyz"[axis], "xyz"[axis]));
      }
    }
  }

  void check_name(const Entry& entry) {
    const std::string& name = entry.text("name");
    const std::string lower = lower_case(name);
    if (name.find_first_of("/\\:") != std::string::npos || name.starts_with('.')) {
      entry.fail("name", in_quotes(name) +
                             " is a path. A monitor's name becomes a file's, so it cannot hold /, \\ or :, "
                             "or start with a dot");
    }
    if (name.starts_with('_') || lower == "timings") {
      entry.fail("name",
                 in_quotes(name) + " is reserved, as are \"timings\" and all names that start with _");
    }
    if (!file_names_.insert(lower).second) {
      entry.fail(
          "name",
          "another monitor's files would have this name too, at least on a disk that ignores letter case");
    }
    const std::map<std::string, std::vector<std::string>> others{{"far_field", {lower + ".summary"}},
                                                                 {"diffraction", {lower + ".summary"}},
                                                                 {"sar", {lower + ".tissues"}},
                                                                 {"receiver", {"rxs", "srcs"}}};
    if (const auto found = others.find(entry.text("kind")); found != others.end()) {
      for (const std::string& other : found->second) {
        if (shared_names_.insert(other).second && !file_names_.insert(other).second) {
          entry.fail("name", fmt::format("this monitor also writes {}, and a monitor has that name",
                                         in_quotes(other)));
        }
      }
    }
  }

  void check_monitor(const Entry& entry, const Monitor& monitor) {
    using Kind = Monitor::Kind;
    if (model_.scan.traces > 1 && monitor.kind != Kind::receiver && monitor.kind != Kind::materials &&
        monitor.kind != Kind::snapshot) {
      entry.fail("kind", "a scan records with receivers; for this kind, set scan.traces to 1");
    }
    switch (monitor.kind) {
      case Kind::probe:
      case Kind::receiver:
        require_inside(entry, "position", model_.scan.receiver_step);
        break;
      case Kind::line:
        require_inside(entry, "from");
        require_inside(entry, "to");
        break;
      case Kind::cross_section:
      case Kind::far_field:
        check_enclosure(entry, monitor);
        break;
      case Kind::flux:
        if (const Vec3i sides = monitor.box.size(); (sides.x > 0) + (sides.y > 0) + (sides.z > 0) < 2) {
          entry.fail("max", "flux needs a box or a plane, and this has no area");
        }
        break;
      case Kind::port:
        if (model_.sources[monitor.source].port.resistance == 0) {
          entry.fail("port", "S11 is relative to the port's resistance, which is 0");
        }
        break;
      case Kind::network:
        check_network(entry, monitor);
        return;
      case Kind::resonance:
        require_inside(entry, "position");
        if (std::isinf(model_.quiet_time())) {
          entry.fail("kind", "resonances are found after the sources have ended, and one never does");
        }
        if (static_cast<double>(model_.steps) * grid_.time_step < model_.quiet_time() + 5 / monitor.band[1]) {
          scene_.entry("time").fail("duration",
                                    fmt::format("resonances are found after the sources have ended, at {}",
                                                with_prefix(model_.quiet_time(), "s")));
        }
        break;
      case Kind::diffraction:
        if (const auto cause = why_no_diffraction(model_)) {
          entry.fail("kind", *cause);
        }
        break;
      case Kind::sar:
        if (max_component(-monitor.box.size()) >= 0 ||
            std::none_of(model_.materials.begin(), model_.materials.end(),
                         [](const Material& each) { return each.density > 0; })) {
          entry.fail("kind", "SAR needs a tissue, or a material with a density, inside the monitor's box");
        }
        break;
      default:
        break;
    }
    if (!monitor.frequencies.empty() && model_.reference() != nullptr) {
      check_frequencies(entry, monitor, monitor.alone ? model_.sources[monitor.source] : *model_.reference());
    }
  }

  void check_network(const Entry& entry, const Monitor& monitor) {
    if (needs_bloch_walls(model_)) {
      entry.fail("kind",
                 "a network cannot share a run with a plane wave that meets periodic walls at an angle");
    }
    const std::size_t before = warnings_.size();
    for (const int index : monitor.ports) {
      const Source& source = model_.sources[index];
      if (source.kind == Source::Kind::port && source.port.resistance == 0) {
        scene_.entry("source", index).fail("resistance", "a network's ports need a resistance");
      }
      if (warnings_.size() == before) {
        check_frequencies(entry, monitor, source);
      }
    }
  }

  void check_enclosure(const Entry& entry, const Monitor& monitor) const {
    const bool is_cross_section = monitor.kind == Monitor::Kind::cross_section;
    const char* what = is_cross_section ? "a cross section" : "a far field";
    if (const auto cause = is_cross_section ? why_no_cross_section(model_) : why_no_far_field(model_)) {
      entry.fail("kind", *cause);
    }
    require_plain_background(what);
  }

  void check_frequencies(const Entry& entry, const Monitor& monitor, const Source& first) {
    const auto differs = [&](const Source& other) {
      return other.amplitude != 0 && (other.lowest_frequency != first.lowest_frequency ||
                                      other.highest_frequency != first.highest_frequency);
    };
    const bool mixed = std::any_of(model_.sources.begin(), model_.sources.end(), differs);
    if (std::isinf(model_.quiet_time())) {
      if (mixed || !first.pulse.steady) {
        entry.fail("kind",
                   "results at chosen frequencies come from pulses, or from sources that are all steady at "
                   "one frequency");
      }
      check_steady(entry, monitor, first);
      return;
    }
    const double strongest = std::abs(model_.spectrum(first, first.pulse.center_frequency));
    const auto weakest = [&](double share) {
      return std::find_if(monitor.frequencies.begin(), monitor.frequencies.end(), [&](double frequency) {
        return std::abs(model_.spectrum(first, frequency)) < share * strongest;
      });
    };
    if (const auto absent = weakest(1e-5); absent != monitor.frequencies.end()) {
      entry.fail("frequencies",
                 fmt::format("the source's band holds nothing at {}", with_prefix(*absent, "Hz")));
    }
    if (const auto weak = weakest(0.02); weak != monitor.frequencies.end()) {
      warn(entry, "frequencies",
           with_prefix(*weak, "Hz") + " is outside the source's band, so its result is noisy");
    }
    if (mixed && !monitor.alone && monitor.ports.empty()) {
      warn(entry, "frequencies",
           "the sources' bands differ, and results are relative to the first one's spectrum");
    }
  }

  void check_steady(const Entry& entry, const Monitor& monitor, const Source& source) const {
    const double frequency = source.pulse.center_frequency;
    if (monitor.frequencies.size() != 1 || std::abs(monitor.frequencies[0] / frequency - 1) > 1e-6) {
      entry.fail("frequencies",
                 fmt::format("a steady source holds only {}; use a pulse for other frequencies",
                             with_prefix(frequency, "Hz")));
    }
    if (const double missing = source.pulse.middle + model_.lead_time(source) - model_.window_start();
        missing > 0) {
      scene_.entry("time").fail(
          "duration",
          fmt::format("a steady wave is measured over four periods after it has risen, which takes {}",
                      with_prefix(1.01 * (scene_.entry("time").number("duration") + missing), "s")));
    }
  }

  const Scene& scene_;
  FieldModel model_;
  const Grid& grid_;
  std::vector<Diagnostic> warnings_;
  std::set<std::string> file_names_;
  std::set<std::string> shared_names_;
  int plane_waves_ = 0;
};

}  // namespace

std::vector<Diagnostic> check(const Scene& scene) {
  return Checker(scene).run();
}

}  // namespace warpglass::fdtd
