#include "compute/fdtd/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compute/core/text.hpp"
#include "compute/fdtd/cross_section.hpp"
#include "compute/fdtd/kernels.hpp"
#include "compute/fdtd/model.hpp"
#include "compute/fdtd/sources.hpp"

namespace warpglass::fdtd {
namespace {

class Checker {
 public:
  explicit Checker(const Scene& scene) : scene_(scene), model_(read_model(scene)), grid_(model_.grid) {}

  std::vector<Problem> run() && {
    check_grid();
    for (const Entry& entry : scene_.entries("source")) {
      check_source(entry, model_.sources[entry.index()]);
    }
    for (const Entry& entry : scene_.entries("object")) {
      check_object(entry, model_.objects[entry.index()]);
    }
    for (const Entry& entry : scene_.entries("monitor")) {
      check_name(entry);
      check_monitor(entry, model_.monitors[entry.index()]);
    }
    return std::move(warnings_);
  }

 private:
  void warn(const Entry& entry, const char* key, std::string cause) {
    warnings_.push_back(entry.problem(key, std::move(cause)));
  }

  void check_grid() {
    const Entry entry = scene_.entry("grid");
    const Vec3d rounded = grid_.cell * grid_.interior().as<double>();
    if (length(rounded - entry.vector("size")) > 1e-3 * grid_.cell) {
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

  void require_inside(const Entry& entry, const char* key) const {
    const Vec3d half = 0.5 * grid_.cell * grid_.interior().as<double>();
    const Vec3d asked = 0.5 * scene_.entry("grid").vector("size");
    for (int axis = 0; axis < 3; ++axis) {
      const double coordinate = entry.vector(key)[axis];
      if (std::abs(coordinate) > (1 + 1e-9) * std::max(half[axis], asked[axis])) {
        entry.fail(key, fmt::format("{0} = {1} is outside the grid, which spans {0} from {2:.6g} to {3:.6g}",
                                    "xyz"[axis], exact_text(coordinate), -half[axis], half[axis]));
      }
    }
  }

  void check_source(const Entry& entry, const Source& source) {
    if (source.kind == Source::Kind::dipole) {
      require_inside(entry, "position");
    } else {
      check_plane_wave(entry, source);
    }

    // At 10 cells a wavelength, waves on the grid are 1.7% slow.
    constexpr double fewest_cells = 10;
    double permittivity = model_.background.permittivity;
    for (const Object& object : model_.objects) {
      permittivity = std::max(permittivity, object.medium.permittivity);
    }
    const double cells = light_speed / (source.highest_frequency * std::sqrt(permittivity) * grid_.cell);
    if (cells < fewest_cells) {
      warn(entry, source.pulse.steady ? "frequency" : "band",
           fmt::format("the shortest wavelength spans only {:.2g} cells; use {} or more", cells,
                       fewest_cells));
    }
  }

  void check_plane_wave(const Entry& entry, const Source& source) {
    if (++plane_waves_ > most_plane_waves) {
      entry.fail("kind", fmt::format("a scene may have at most {} plane waves", most_plane_waves));
    }
    if (model_.background.conductivity > 0) {
      scene_.entry("grid").fail("background", "a plane wave needs a background without conductivity");
    }
    for (int axis = 0; axis < 3; ++axis) {
      const bool fits =
          grid_.periodic[axis] ? source.direction[axis] == 0 : std::abs(source.polarization[axis]) > 1 - 1e-9;
      if (grid_.layers[axis] == 0 && !fits) {
        warn(
            entry, "direction",
            fmt::format("the wave passes through the walls across {}, which act on the scattered field alone",
                        "xyz"[axis]));
        return;
      }
    }
  }

  void check_object(const Entry& entry, const Object& object) {
    const char* key = object.is_sphere ? "center" : "min";
    if (largest(object.low - grid_.cells.as<double>()) > 0 || largest(-object.high) > 0) {
      warn(entry, key, "this object lies outside the grid");
      return;
    }
    for (int axis = 0; axis < 3 && plane_waves_ > 0; ++axis) {
      constexpr double rounding = 1e-6;
      const int layers = grid_.layers[axis];
      if (layers > 0 && (object.low[axis] < layers - rounding ||
                         object.high[axis] > grid_.cells[axis] - layers + rounding)) {
        warn(
            entry, key,
            "this object reaches into the absorbing layers, where a plane wave's scattering is not accurate");
        return;
      }
    }
  }

  void check_name(const Entry& entry) {
    const std::string& name = entry.text("name");
    if (name.find_first_of("/\\:") != std::string::npos || name.starts_with('.')) {
      entry.fail("name", in_quotes(name) +
                             " is a path. A monitor's name becomes a file's, so it cannot hold /, \\ or :, "
                             "or start with a dot");
    }
    if (name.starts_with('_') || lower_case(name) == "timings") {
      entry.fail("name",
                 in_quotes(name) + " is reserved, as are \"timings\" and all names that start with _");
    }
    if (!file_names_.insert(lower_case(name)).second) {
      entry.fail("name", "another monitor's name differs only in letter case, which some disks ignore");
    }
  }

  void check_monitor(const Entry& entry, const Monitor& monitor) {
    if (monitor.kind == Monitor::Kind::probe) {
      require_inside(entry, "position");
      return;
    }
    if (monitor.kind == Monitor::Kind::line) {
      require_inside(entry, "from");
      require_inside(entry, "to");
    } else if (const auto cause = why_no_cross_section(model_)) {
      entry.fail("kind", *cause);
    }
    if (std::isinf(model_.quiet_time())) {
      entry.fail("kind",
                 "results at chosen frequencies come from a pulse, and a source's waveform is steady");
    }
    if (!model_.sources.empty()) {
      check_frequencies(entry, monitor);
    }
  }

  void check_frequencies(const Entry& entry, const Monitor& monitor) {
    const Source& first = model_.sources.front();
    const auto weakest = [&](double share) {
      const double limit = share * std::abs(first.pulse.spectrum(first.pulse.center_frequency));
      return std::find_if(monitor.frequencies.begin(), monitor.frequencies.end(), [&](double frequency) {
        return std::abs(first.pulse.spectrum(frequency)) < limit;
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
    const auto differs = [&](const Source& other) {
      return other.lowest_frequency != first.lowest_frequency ||
             other.highest_frequency != first.highest_frequency;
    };
    if (std::any_of(model_.sources.begin(), model_.sources.end(), differs)) {
      warn(entry, "frequencies",
           "the sources' bands differ, and results are relative to the first one's spectrum");
    }
  }

  const Scene& scene_;
  Model model_;
  const Grid& grid_;
  std::vector<Problem> warnings_;
  std::set<std::string> file_names_;
  int plane_waves_ = 0;
};

std::string cell_that_fits(const Scene& scene, double share) {
  const Grid grid = read_model(scene).grid;
  double growth = 1;
  const auto cells_at = [&](double factor) {
    const Vec3d cells = grid.interior().as<double>() / factor + 2 * grid.layers.as<double>();
    return greater(cells.x, 1.0) * greater(cells.y, 1.0) * greater(cells.z, 1.0);
  };
  while (growth < largest(grid.cells) && cells_at(growth) > 0.85 * share * grid.count()) {
    growth *= 1.02;
  }
  return fmt::format("A cell of about {:.2g} or more fits.", grid.cell * growth);
}

}  // namespace

std::vector<Problem> check(const Scene& scene) {
  return Checker(scene).run();
}

Footprint footprint(const Scene& scene) {
  const Model model = read_model(scene);
  const Grid& grid = model.grid;
  const auto stored = static_cast<double>(grid.stored());
  const Vec3d inside = grid.interior().as<double>();

  double grid_bytes =
      bytes_per_cell * stored + sizeof(SliceCell) * largest(inside * Vec3d{inside.y, inside.z, inside.x});
  for (int axis = 0; axis < 3; ++axis) {
    grid_bytes += 4.0 * sizeof(float) * static_cast<double>(layer_shape(grid, axis).volume());
  }

  // A result is held as a float or a phasor, then as a double, then as text.
  constexpr double bytes_per_result = 40;
  double phasors = 0;
  double traces = 0;
  for (const Monitor& monitor : model.monitors) {
    const double values =
        monitor.kind == Monitor::Kind::line ? 3.0 * monitor.points : field_components * surface_points(model);
    phasors += values * static_cast<double>(monitor.frequencies.size());
    traces += monitor.kind == Monitor::Kind::probe
                  ? (1.0 + field_components) * static_cast<double>(model.steps)
                  : 0;
  }
  const double tables = Sources::table_bytes(model);

  Footprint footprint{
      .working_bytes = grid_bytes + tables + sizeof(Phasor) * phasors,
      .host_bytes = sizeof(MaterialIndex) * stored + tables + bytes_per_result * (traces + 2 * phasors)};
  if (bytes_per_result * traces + tables > grid_bytes) {
    footprint.blame =
        scene.entry("time").problem("duration", fmt::format("a record of {} steps", model.steps));
  } else if (bytes_per_result * phasors > grid_bytes) {
    footprint.blame = {{scene.source}, "monitor", "recording so many points and frequencies"};
  } else {
    footprint.blame = scene.entry("grid").problem("cell", describe_grid(grid.cells.as<double>()));
    footprint.advice = cell_that_fits;
  }
  return footprint;
}

}  // namespace warpglass::fdtd
