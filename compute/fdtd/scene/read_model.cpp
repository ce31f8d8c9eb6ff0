#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/fdtd/grid/conformal.hpp"
#include "compute/fdtd/monitors/convergence.hpp"
#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

/// Cells that metal cuts are kept stable by adding to their inertia. A shorter time step needs less of that.
constexpr double cut_cell_courant = 0.9;

std::array<double, 2> band_of(const Scene& scene, const std::vector<Source>& sources) {
  constexpr double widest_ratio = 100;
  double low = std::numeric_limits<double>::infinity();
  double high = 0;
  for (const Source& source : sources) {
    if (source.amplitude != 0) {
      low = std::min(low, source.lowest_frequency > 0 ? source.lowest_frequency
                                                      : source.highest_frequency / widest_ratio);
      high = std::max(high, source.highest_frequency);
    }
  }
  for (const Entry& monitor : scene.entries("monitor")) {
    for (const double frequency : read_frequencies(monitor)) {
      low = std::min(low, frequency);
      high = std::max(high, frequency);
    }
  }
  constexpr double any_frequency = 3e9;
  const double cell = scene.entry("grid").number("cell");
  const double well_resolved = cell > 0 ? light_speed / (100 * cell) : any_frequency;
  return high > 0 ? std::array{low, high} : std::array{well_resolved, well_resolved};
}

/// The Courant (CFL) limit of the time step. A graded grid, and gprMax, leave an axis of one cell out of it.
double stable_step(const FieldModel& model) {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const bool counts = model.varies_along(axis) || !(model.like_gprmax() || model.is_graded);
    sum += counts ? 1 / square(model.lines[axis].smallest() / model.grid.cell) : 0;
  }
  const double share = has_cut_metal(model) ? cut_cell_courant : 1;
  return share * model.grid.cell / (light_speed * std::sqrt(sum > 0 ? sum : 1));
}

/// Delays the pulses so that all pass the origin together, with equal phases, and none starts inside the
/// grid.
void align_pulses(FieldModel& model) {
  double middle = 0;
  for (const Source& source : model.sources) {
    middle =
        std::max(middle, source.amplitude != 0 ? source.pulse.half_length() + model.lead_time(source) : 0);
  }
  for (Source& source : model.sources) {
    source.pulse.middle = middle;
  }
}

void read_duration(const Entry& time, FieldModel& model) {
  const double steps = std::ceil(time.number("duration") / model.grid.time_step);
  if (steps > max_time_steps) {
    time.fail("duration", fmt::format("this is {:.3g} time steps of {}, and a run may have {:.0e}", steps,
                                      with_prefix(model.grid.time_step, "s"), max_time_steps));
  }
  model.steps = model.expected_steps =
      static_cast<std::int64_t>(steps) + (steps > 0 && model.e_first() ? 1 : 0);
}

}  // namespace

Vec3d read_diagonal(const Entry& entry, const char* key) {
  if (const auto* number = std::get_if<double>(&entry.value(key))) {
    return *number * Vec3d{1, 1, 1};
  }
  const Numbers& numbers = entry.numbers(key);
  const std::size_t apart = numbers.size() == 9 ? 4 : (numbers.size() == 1 ? 0 : 1);
  return {numbers[0], numbers[apart], numbers[2 * apart]};
}

Grid read_grid(const Scene& scene) {
  const std::optional<Grid> given = given_grid(scene);
  return given ? *given : read_model(scene).grid;
}

FieldModel read_model(const Scene& scene) {
  const Entry time = scene.entry("time");
  const Entry scan = scene.entry("scan");
  FieldModel model{.is_graded = scene.entry("grid").number("cell") == 0,
                   .courant_factor = time.number("courant"),
                   .stop_share = time.number("stop_below"),
                   .scan = {scan.integer("traces"), scan.vector("source_step"), scan.vector("receiver_step")},
                   .convention = scene.entry("solver").choice<Convention>("convention"),
                   .title = scene.title};
  given_grid(scene);  // an impossible grid is refused before any file is read

  MaterialList materials(scene, model);
  model.background_material = *materials.find(scene.entry("grid").text("background"));
  for (const Entry& entry : scene.entries("object")) {
    model.objects.push_back(read_object(entry, materials));
  }
  for (const Entry& entry : scene.entries("source")) {
    model.sources.push_back(read_source(entry));
  }
  model.band = band_of(scene, model.sources);
  materials.fit_to_band();
  const Material& background = model.materials[model.background_material];
  model.background = {background.permittivity.diagonal.x, background.conductivity.diagonal.x,
                      background.conductor};

  lay_out_grid(scene, model);
  for (const Entry& entry : scene.entries("object")) {
    place_object(entry, model, model.objects[entry.index()]);
  }
  model.grid.time_step = model.courant_factor * stable_step(model);
  const Geometry geometry(model, 0, 0);
  for (const Entry& entry : scene.entries("source")) {
    Source& source = model.sources[entry.index()];
    source.waveform.time_step = model.grid.time_step;
    if (source.kind == Source::Kind::port) {
      place_port(entry, geometry, source.port);
    }
  }
  align_pulses(model);

  read_duration(time, model);
  for (const Entry& entry : scene.entries("monitor")) {
    model.monitors.push_back(read_monitor(entry, model));
  }
  if (model.steps == 0) {
    model.tolerance = time.number("tolerance");
    plan_duration(model);
  }
  if (static_cast<double>(model.expected_steps) >= max_time_steps) {
    time.fail("duration",
              fmt::format("the sources last over {:.0e} time steps of {}, which is more than a run may have",
                          max_time_steps, with_prefix(model.grid.time_step, "s")));
  }
  return model;
}

}  // namespace warpglass::fdtd
