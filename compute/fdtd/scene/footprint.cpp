#include <fmt/format.h>

#include <algorithm>

#include "compute/fdtd/monitors/diffraction.hpp"
#include "compute/fdtd/monitors/surface.hpp"
#include "compute/fdtd/monitors/traces.hpp"
#include "compute/fdtd/monitors/volumes.hpp"
#include "compute/fdtd/scene/checks.hpp"
#include "compute/fdtd/sources/sources.hpp"
#include "compute/fdtd/view/painters.hpp"

namespace warpglass::fdtd {
namespace {

/// A result is held as a float or a phasor, then as a double, then as text.
constexpr double bytes_per_result = 40;

std::string cell_that_fits(const Scene& scene, double share) {
  const Grid grid = read_grid(scene);
  double growth = 1;
  const auto cells_at = [&](double factor) {
    const Vec3d cells = grid.interior().as<double>() / factor + 2 * grid.layers.as<double>();
    return max(cells.x, 1.0) * max(cells.y, 1.0) * max(cells.z, 1.0);
  };
  while (growth < max_component(grid.cells) && cells_at(growth) > 0.85 * share * grid.count()) {
    growth *= 1.02;
  }
  const Entry entry = scene.entry("grid");
  if (entry.number("cell") == 0) {
    return fmt::format(
        "A grid.resolution of about {:.2g} or less fits. An object that is meant to be endless needs a "
        "grid.size.",
        entry.number("resolution") / growth);
  }
  return fmt::format("A cell of about {:.2g} or more fits.", entry.number("cell") * growth);
}

/// An upper bound on the ADE states of one edge. Four materials meet at an edge, and may share poles.
double pole_states(const FieldModel& model) {
  Material all;
  std::size_t maximum = 0;
  for (const Material& material : model.materials) {
    all.add(material, 1);
    maximum = std::max(maximum, material.debye.size() + 2 * material.lorentz.size());
  }
  return static_cast<double>(std::min(4 * maximum, all.debye.size() + 2 * all.lorentz.size()));
}

/// The cells in the bounding box of all dispersive materials or, for H, of all good conductors.
double dispersive_cells(const FieldModel& model, bool of_h) {
  const Vec3d cells = model.grid.cells.as<double>();
  const auto has_poles = [&](int material) {
    return material >= 0 &&
           (of_h ? model.materials[material].skin_depth > 0 : model.materials[material].is_dispersive());
  };
  Vec3d low = has_poles(model.background_material) ? Vec3d{} : cells;
  Vec3d high = cells - low;
  for (const Object& object : model.objects) {
    const auto& labels = object.material_of_label;
    for (int axis = 0;
         axis < 3 && (has_poles(object.material) || std::any_of(labels.begin(), labels.end(), has_poles));
         ++axis) {
      const double margin = axis == 2 ? cells_per_vector : 1;
      low[axis] = clamped(object.bounds.low[axis] - margin, 0.0, low[axis]);
      high[axis] = min(max(object.bounds.high[axis] + margin, high[axis]), cells[axis]);
    }
  }
  const Vec3d sides = high - low;
  return max_component(-sides) < 0 ? sides.x * sides.y * sides.z : 0;
}

double grid_bytes(const FieldModel& model) {
  const Grid grid = model.grid.as_stored();
  const Vec3d inside = grid.interior().as<double>();
  const double states = pole_states(model);
  double floats = 3 * states * dispersive_cells(model, false) +
                  3.0 * static_cast<double>(model.skin.debye.size()) * dispersive_cells(model, true) +
                  3 * (2.2 + states) * AnisotropicCoupling::bounds(model).volume();
  for (int axis = 0; axis < 3; ++axis) {
    floats += 4.0 * static_cast<double>(pml_shape(grid, axis, cells_per_vector).volume());
  }
  const double parts = needs_bloch_walls(model) ? 2 : 1;
  return parts * (bytes_per_cell * static_cast<double>(grid.stored()) + sizeof(float) * floats) +
         sizeof(SliceCell) * dot(inside, Vec3d{inside.y, inside.z, inside.x});
}

/// A monitor's memory on the back end, and on the host.
std::array<double, 2> monitor_bytes(const FieldModel& model, const Monitor& monitor) {
  using Kind = Monitor::Kind;
  const auto frequencies = static_cast<double>(monitor.frequencies.size());
  const Vec3d counts = node_counts(monitor).as<double>();
  const double nodes = counts.x * counts.y * counts.z;
  const double phasors = sizeof(Phasor) * frequencies;
  switch (monitor.kind) {
    case Kind::line:
      return {3 * phasors * monitor.points, 6 * bytes_per_result * frequencies * monitor.points};
    case Kind::plane:
    case Kind::volume:
      return {6 * phasors * nodes, (7 * phasors + sizeof(Phasor)) * nodes};
    case Kind::flux:
      return {phasors * SurfaceMonitor::points_on(monitor.box),
              sizeof(Phasor) * SurfaceMonitor::points_on(monitor.box)};
    case Kind::cross_section:
    case Kind::far_field: {
      const double rows =
          monitor.kind == Kind::far_field ? 2 * frequencies * square(monitor.polar_steps + 1.0) : 0;
      const double points = SurfaceMonitor::points_on(enclosure(model));
      return {(monitor.kind == Kind::far_field ? 1 : 2) * phasors * points,
              sizeof(Phasor) * points + 10 * bytes_per_result * rows};
    }
    case Kind::port: {
      const Port& port = model.sources[monitor.source].port;
      const double bytes = 5 * phasors * port.edge_count();
      return {bytes, bytes};
    }
    case Kind::network:
      return {0, 3 * bytes_per_result * frequencies * square(static_cast<double>(monitor.ports.size()) + 3)};
    case Kind::diffraction: {
      const double points = SurfaceMonitor::points_on(DiffractionMonitor::plane_of(model, true));
      return {3 * phasors * points, sizeof(Phasor) * points};
    }
    case Kind::sar:
      return {(3 * phasors + 4 * sizeof(float)) * nodes, (0.5 * phasors + 44) * nodes};
    case Kind::snapshot:
      return {24 * nodes, 24 * nodes};
    case Kind::materials:
      return {0, 16 * nodes + 2 * monitor.box.volume()};
    default:
      return {};
  }
}

}  // namespace

Footprint footprint(const Scene& scene) {
  const FieldModel model = read_model(scene);
  const Grid& grid = model.grid;
  const double of_grid = model.folding.is_identity() ? grid_bytes(model) : grid_bytes(stepped_model(model));
  const double tables = Sources::table_bytes(model);
  const double tagged_cells = 2.0 * field_components * sizeof(float) * 512 *
                              (Sources::max_tagged_cells(model) + Traces::max_tagged_cells(model));

  double on_back_end = 0;
  double on_host = 0;
  double traces = 0;
  for (const Monitor& monitor : model.monitors) {
    const auto [working, host] = monitor_bytes(model, monitor);
    on_back_end += working;
    on_host += host;
    traces += bytes_per_result * static_cast<double>(Traces::channels_of(monitor)) *
              static_cast<double>(model.expected_steps) * model.scan.traces;
  }

  Footprint footprint{
      .working_bytes = of_grid + tables + tagged_cells + on_back_end,
      .host_bytes = tables + std::max(sizeof(MaterialIndex) * static_cast<double>(grid.stored()) /
                                          model.folding.copies(),
                                      traces + on_host)};
  // A subdomain's halo and the copies of its ends do not shrink with it.
  constexpr double planes_undivided = 24;
  const double divided = std::max(0.0, 1 - planes_undivided / grid.cells.x);
  footprint.divided_working_bytes = divided * of_grid;
  footprint.divided_host_bytes = divided * (footprint.host_bytes - tables - traces - on_host);
  constexpr double few_recorders = 100;
  const auto recorders = static_cast<double>(std::ranges::count_if(
      model.monitors, [](const Monitor& monitor) { return Traces::channels_of(monitor) > 0; }));
  const std::int64_t steps = model.expected_steps * model.scan.traces;
  if (recorders > few_recorders && traces + tagged_cells > std::max(of_grid, on_host)) {
    footprint.blame = {{scene.source},
                       "monitor",
                       fmt::format("recording {} probes and receivers for {} time steps", recorders, steps)};
  } else if (traces + tables > std::max(of_grid, on_host)) {
    footprint.blame =
        scene.entry("time").diagnostic("duration", fmt::format("a record of {} time steps", steps));
  } else if (on_back_end > 4 * of_grid || on_host > 8 * of_grid) {
    footprint.blame = {{scene.source}, "monitor", "recording so many points and frequencies"};
  } else {
    footprint.blame = scene.entry("grid").diagnostic(model.is_graded ? "resolution" : "cell",
                                                     describe_grid(grid.cells.as<double>()));
    footprint.advice = cell_that_fits;
  }
  return footprint;
}

}  // namespace warpglass::fdtd
