#include "compute/fdtd/model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"

namespace warpglass::fdtd {
namespace {

constexpr double most_cells_along_axis = 40'000;
constexpr double most_steps = 1e9;

Grid read_grid(const Scene& scene) {
  const Entry entry = scene.entry("grid");
  Grid grid{.cell = entry.number("cell")};
  Vec3d cells;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string& own = entry.text(fmt::format("boundary_{}", "xyz"[axis]));
    const std::string& boundary = own == "same" ? entry.text("boundary") : own;
    grid.periodic[axis] = boundary == "periodic";
    grid.layers[axis] = boundary == "absorbing" ? entry.integer("layers") : 0;

    const double inside = std::round(entry.vector("size")[axis] / grid.cell);
    if (inside < 1) {
      entry.fail("cell", fmt::format("{} is larger than the grid's size along {}", exact_text(grid.cell),
                                     "xyz"[axis]));
    }
    cells[axis] = inside + 2 * grid.layers[axis];
  }
  if (largest(cells) > most_cells_along_axis) {
    entry.fail(
        "cell",
        fmt::format("{} needs {}, and no side may have more than {} cells", describe_grid(cells),
                    with_prefix(bytes_per_cell * cells.x * cells.y * cells.z, "B"), most_cells_along_axis));
  }
  grid.cells = cells.as<int>();

  // Long rows start on a 32-byte sector.
  const int unit = grid.cells.z > 32 ? 2 * cells_per_thread : cells_per_thread;
  grid.pitch = divide_rounding_up(grid.cells.z, unit) * unit;
  grid.time_step = scene.entry("time").number("courant") * grid.cell / (light_speed * std::sqrt(3.0));
  return grid;
}

Medium read_medium(const Entry& user, const char* key) {
  if (const auto material = user.referent(key)) {
    return {material->number("permittivity"), material->number("conductivity")};
  }
  return {.conductor = user.text(key) == "pec"};
}

Object read_object(const Entry& entry, const Grid& grid) {
  Object object{.is_sphere = entry.text("shape") == "sphere", .medium = read_medium(entry, "material")};
  const Vec3d reach = entry.number("radius") * Vec3d{1, 1, 1};
  object.low = grid.to_cells(object.is_sphere ? entry.vector("center") - reach : entry.vector("min"));
  object.high = grid.to_cells(object.is_sphere ? entry.vector("center") + reach : entry.vector("max"));
  if (largest(object.low - object.high) > 0) {
    entry.fail("max", "each coordinate must be at least that of min");
  }
  return object;
}

Source read_source(const Entry& entry) {
  const bool steady = entry.text("waveform") == "steady";
  const Numbers band = steady ? Numbers(2, entry.number("frequency")) : entry.numbers("band");
  if (!steady && (band[1] - band[0] <= 1e-6 * band[1] || band[1] < 1e-3)) {
    entry.fail("band", "expected a low frequency and then a higher one");
  }
  Source source{.kind = entry.choice<Source::Kind>("kind"),
                .position = entry.vector("position"),
                .polarization = entry.direction("polarization"),
                .amplitude = entry.number("amplitude"),
                .lowest_frequency = band[0],
                .highest_frequency = band[1],
                .pulse = steady ? Pulse::steady_at(band[0]) : Pulse::covering(band[0], band[1])};

  if (source.kind == Source::Kind::plane_wave) {
    // Directions typed to three digits are perpendicular only to within this.
    constexpr double tolerance = 0.01;
    source.direction = entry.direction("direction");
    const double overlap = dot(source.direction, source.polarization);
    if (std::abs(overlap) > tolerance) {
      entry.fail("polarization", "a plane wave's polarization must be perpendicular to its direction");
    }
    source.polarization = normalized(source.polarization - overlap * source.direction);
  }
  return source;
}

Monitor read_monitor(const Entry& entry) {
  const auto kind = entry.choice<Monitor::Kind>("kind");
  if (kind == Monitor::Kind::probe) {
    return {.kind = kind, .name = entry.text("name"), .from = entry.vector("position")};
  }
  return {kind,
          entry.text("name"),
          entry.vector("from"),
          entry.vector("to"),
          entry.integer("points"),
          entry.numbers("frequencies")};
}

/// All pulses pass the origin together, so that their phases agree, and none starts inside the grid.
void align_pulses(Model& model) {
  double middle = 0;
  for (const Source& source : model.sources) {
    middle = std::max(middle, source.pulse.half_length() + model.lead_time(source));
  }
  for (Source& source : model.sources) {
    source.pulse.middle = middle;
  }
}

}  // namespace

double Model::lead_time(const Source& source) const {
  const Vec3d way = source.direction;
  return 0.5 * grid.cell *
         dot(Vec3d{std::abs(way.x), std::abs(way.y), std::abs(way.z)}, grid.cells.as<double>()) /
         wave_speed();
}

double Model::quiet_time() const {
  double time = 0;
  for (const Source& source : sources) {
    time = std::max(time, source.pulse.end() + lead_time(source));
  }
  return time;
}

int Model::steps_between_samples() const {
  double highest = 0;
  for (const Source& source : sources) {
    highest = std::max(highest, source.pulse.highest_frequency());
  }
  for (const Monitor& monitor : monitors) {
    for (const double frequency : monitor.frequencies) {
      highest = std::max(highest, frequency);
    }
  }
  return static_cast<int>(clamped(0.5 / (highest * grid.time_step), 1.0, 64.0));
}

Model read_model(const Scene& scene) {
  const Entry time = scene.entry("time");
  Model model{.grid = read_grid(scene),
              .courant_factor = time.number("courant"),
              .background = read_medium(scene.entry("grid"), "background")};
  const double steps = std::ceil(time.number("duration") / model.grid.time_step);
  if (steps > most_steps) {
    time.fail("duration", fmt::format("this is {:.3g} steps of {}, and a run may have {:.0e}", steps,
                                      with_prefix(model.grid.time_step, "s"), most_steps));
  }
  model.steps = static_cast<std::int64_t>(steps);

  for (const Entry& entry : scene.entries("object")) {
    model.objects.push_back(read_object(entry, model.grid));
  }
  for (const Entry& entry : scene.entries("source")) {
    model.sources.push_back(read_source(entry));
  }
  for (const Entry& entry : scene.entries("monitor")) {
    model.monitors.push_back(read_monitor(entry));
  }
  align_pulses(model);
  return model;
}

std::string describe_grid(Vec3d cells) {
  return fmt::format("a grid of {:.0f}×{:.0f}×{:.0f} cells", cells.x, cells.y, cells.z);
}

}  // namespace warpglass::fdtd
