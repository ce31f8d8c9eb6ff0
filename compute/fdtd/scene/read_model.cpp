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
    if (source.amplitude != 0 || source.kind == Source::Kind::mode) {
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
  return share * model.lowest_index() * model.grid.cell / (light_speed * std::sqrt(sum > 0 ? sum : 1));
}

/// A cell that is half inside a magnetic wall needs the objects at that wall to go on behind it.
void continue_behind_magnetic_walls(const FieldModel& model, Object& object) {
  constexpr double rounding = 1e-6;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_rod = object.kind == Object::Kind::cylinder &&
                        std::abs(normalized(object.to - object.from)[axis]) > 1 - 1e-9;
    if (!model.folding.magnetic_high[axis] || object.is_sheet(axis) ||
        !(is_rod || object.is_prism_along(axis))) {
      continue;
    }
    if (std::abs(object.bounds.low[axis]) < rounding) {
      object.extent.low[axis] = object.drawn.low[axis] =
          model.lines[axis].position(object.bounds.low[axis] = -2);
    }
    if (std::abs(object.bounds.high[axis] - model.grid.cells[axis]) < rounding) {
      object.extent.high[axis] = object.drawn.high[axis] =
          model.lines[axis].position(object.bounds.high[axis] += 2);
    }
    if (is_rod) {
      object.from[axis] = object.drawn.low[axis];
      object.to[axis] = object.drawn.high[axis];
    }
  }
}

void place_sources_and_elements(const Scene& scene, FieldModel& model) {
  const Geometry geometry(model, 0, 0);
  for (const Entry& entry : scene.entries("source")) {
    Source& source = model.sources[entry.index()];
    source.waveform.time_step = model.grid.time_step;
    source.start += source.port.has_line ? Port::line_delay * model.grid.time_step : 0;
    if (source.kind == Source::Kind::port) {
      place_port(entry, geometry, source.port);
    } else if (source.is_sheet()) {
      place_sheet(entry, model, source);
    }
  }
  for (const Entry& entry : scene.entries("element")) {
    LumpedElement& element = model.elements[entry.index()];
    place_port(entry, geometry, element.gap);
    element.added = element.susceptibility(model.sides_of(element.gap));
  }
}

void add_line_receivers(FieldModel& model) {
  for (int index = 0; index < std::ssize(model.sources); ++index) {
    if (const Port& port = model.sources[index].port; port.has_line) {
      model.monitors.push_back({.kind = Monitor::Kind::receiver,
                                .from = model.lines.to_metres(port.nodes.low.as<double>()),
                                .source = index,
                                .of_line = true,
                                .outputs = {port.axis, field_components + port.axis}});
    }
  }
}

std::optional<PmlStretch> read_pml_stretch(const Scene& scene) {
  const Entry solver = scene.entry("solver");
  const Numbers& rows = solver.numbers("pml_stretch");
  if (rows.empty()) {
    return std::nullopt;
  }
  if (rows.size() != 12) {
    solver.fail("pml_stretch", "expected three rows: for α, κ and σ");
  }
  const auto ramp = [&](std::size_t first) {
    return PmlRamp{rows[first], rows[first + 1], static_cast<int>(clamped(rows[first + 2], 0.0, 16.0)),
                   rows[first + 3] != 0};
  };
  const PmlStretch stretch{ramp(0), ramp(4), ramp(8)};
  if (min(stretch.kappa.at(0), stretch.kappa.at(1)) < 1 ||
      min(stretch.alpha.at(0), stretch.alpha.at(1)) < 0 || stretch.sigma.minimum < 0) {
    solver.fail("pml_stretch", "κ must be 1 or more, and α and σ must not be negative");
  }
  if (std::ranges::any_of(scene.entries("source"),
                          [](const Entry& source) { return source.text("kind") == "plane_wave"; })) {
    solver.fail("pml_stretch", "a plane wave needs the usual PML");
  }
  return stretch;
}

Medium background_of(const FieldModel& model) {
  const Material& own = model.materials[model.background_material];
  const bool is_fitted =
      std::ranges::count(model.table_fits, model.background_material, &TableFit::index) > 0;
  return {is_fitted ? max(1.0, own.permittivity_at(0, model.middle_frequency()).real())
                    : own.permittivity.diagonal.x,
          own.conductivity.diagonal.x, own.conductor};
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
  if (given) {
    return stepped_grid(*given, read_folding(scene.entry("grid"), *given));
  }
  const FieldModel model = read_model(scene);
  return stepped_grid(model.grid, model.folding);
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

  model.pml_stretch = read_pml_stretch(scene);
  MaterialList materials(scene, model);
  model.background_material = *materials.find(scene.entry("grid").text("background"));
  for (const Entry& entry : scene.entries("object")) {
    read_object(entry, materials, model.objects);
  }
  for (const Entry& entry : scene.entries("element")) {
    const LumpedElement& element = model.elements.emplace_back(read_element(entry));
    if (element.gap.resistance + element.inductance + element.capacitance == 0) {
      model.warnings.push_back(entry.diagnostic(
          "resistance", "with no resistance, inductance or capacitance, this is an open gap"));
    }
  }
  for (const Entry& entry : scene.entries("source")) {
    model.sources.push_back(read_source(entry));
  }
  model.band = band_of(scene, model.sources);
  materials.fit_to_band();
  model.background = background_of(model);
  extend_guides(model);

  lay_out_grid(scene, model);
  for (Object& object : model.objects) {
    place_object(scene.entry("object", object.entry), model, object);
    continue_behind_magnetic_walls(model, object);
  }
  model.grid.time_step = model.courant_factor * stable_step(model);
  place_sources_and_elements(scene, model);

  read_duration(time, model);
  for (const Entry& entry : scene.entries("monitor")) {
    for (const int port : model.monitors.emplace_back(read_monitor(entry, model)).ports) {
      model.sources[port].is_in_network = true;
    }
  }
  add_line_receivers(model);
  model.align_pulses();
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
