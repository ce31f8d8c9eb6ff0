#pragma once

#include "compute/core/device/queue.hpp"
#include "compute/fdtd/physics/cpml.hpp"
#include "compute/fdtd/physics/poles.hpp"
#include "compute/fdtd/sources/incident.hpp"

namespace warpglass::fdtd {

/// The distance between component arrays, padded because a power of two would cause cache set conflicts.
inline std::size_t component_stride(const Grid& grid) {
  constexpr std::size_t page = 1024;
  constexpr std::size_t skew = 160;
  return divide_rounding_up(grid.stored(), page) * page + skew;
}

/// The fields at time step n: E at n dt, and H half a step earlier. The arrays are on the back end.
struct Fields {
  Grid grid;
  float courant = 0;  ///< The Courant number, c dt / dx.
  float* values = nullptr;
  std::size_t component_stride = 0;
  const MaterialIndex* materials = nullptr;
  const EdgeUpdate* updates = nullptr;    ///< E's update coefficients, three for each material index.
  const float* permittivities = nullptr;  ///< Three for each material index.
  Incident incident;
  const EdgeUpdate* face_updates = nullptr;  ///< H's update coefficients. Null if nothing is magnetic.
  const float* permeabilities = nullptr;     ///< Null if nothing is magnetic.
  const std::uint16_t* cell_materials =
      nullptr;  ///< For each material index, the model's material in the cell.
  Vec3 unstretch{1, 1, 1};
  PlaneRange held;   ///< The planes that the arrays hold.
  PlaneRange owned;  ///< The planes that this rank owns. Two more are held on each side.

  WG_HOST_DEVICE std::size_t index(Vec3i node) const { return grid.index(held.local(node)); }
  WG_HOST_DEVICE bool owns(Vec3 place) const {
    return owned.has(static_cast<int>(clamped(place.x, 0.0F, static_cast<float>(grid.cells.x - 1))));
  }

  WG_HOST_DEVICE float* component(int which) const {
    return values + (which / 3 * 3 + grid.slot(which % 3)) * component_stride;
  }
  WG_HOST_DEVICE float stored(int which, Vec3i node) const { return component(which)[index(node)]; }

  /// A node's row in the tables that have three for each material index.
  WG_HOST_DEVICE int edge(int axis, Vec3i node) const { return 3 * materials[index(node)] + grid.slot(axis); }

  WG_HOST_DEVICE float curl_e(int axis, Vec3i node) const {
    const int b = next_axis(axis);
    const int c = last_axis(axis);
    return (stored(c, grid.neighbor(node, b, 1)) - stored(c, node)) -
           (stored(b, grid.neighbor(node, c, 1)) - stored(b, node));
  }

  /// H one time step later. It is valid outside the PML.
  WG_HOST_DEVICE float next_h(int axis, Vec3i node) const {
    const float h = stored(3 + axis, node);
    if (face_updates == nullptr) {
      return advance_h(h, curl_e(axis, node), courant);
    }
    constexpr int half_step = wave_samples_per_step / 2;
    const EdgeUpdate update = face_updates[edge(axis, node)];
    return advance_e(h, -curl_e(axis, node), update) +
           update.incident_now * incident.field(3 + axis, node, -half_step) +
           update.incident_next * incident.field(3 + axis, node, half_step);
  }

  /// A component at n dt, valid outside the PML. H is advanced by half a time step.
  WG_HOST_DEVICE float at_node(int which, Vec3i node, bool total) const {
    const float value = stored(which, node);
    const float scattered =
        unstretch[which % 3] * (which < 3 ? value : 0.5F * (value + next_h(which - 3, node)));
    return total ? scattered + incident.field(which, node) : scattered;
  }

  /// A component interpolated at a position in cells. It is 0 in another rank's subdomain, so that ranks can
  /// merge their values.
  WG_HOST_DEVICE float at(int which, Vec3 place, bool total) const {
    if (!owns(place)) {
      return 0;
    }
    float sum = 0;
    for_each_corner(grid, which, place,
                    [&](Vec3i node, float weight) { sum += weight * at_node(which, node, total); });
    return sum;
  }
};

/// Cells that are driven or sampled at every time step. Each is tagged by a material index of its own, from
/// `first` on, so a kernel finds them within a block of steps at no cost to the other cells.
struct TaggedCells {
  int first = 1 << 16;
  int count = 0;
  /// Source terms as [step][cell][component], added to the updated value.
  const float* drives = nullptr;
  float* samples = nullptr;  ///< The values after that, in the same layout.

  WG_HOST_DEVICE int row() const { return field_components * count; }
};

/// The GPU's update kernels. All give bit-identical results.
enum class GpuMethod : std::uint8_t {
  passes,    ///< One pass for H and one for E, in place.
  tiles,     ///< Temporal blocking: two time steps a sweep, into a second copy of the state.
  resident,  ///< Many time steps a launch, with the whole grid in registers and shared memory.
};

/// All that the update kernels need, in the storage's axes.
struct Solver {
  Fields fields;
  std::array<PmlLayers, 3> pml_of_h;
  std::array<PmlLayers, 3> pml_of_e;
  Poles poles;
  TaggedCells tagged_cells;

  GpuMethod method = GpuMethod::passes;
  /// For the tiled kernel: the offset in floats of the second copy of each state.
  std::ptrdiff_t second_copy = 0;
  void* mailboxes = nullptr;     ///< For the resident kernel: where blocks exchange their faces.
  unsigned sequence_number = 0;  ///< The time steps that have used the mailboxes.

  /// Whether it needs more than lossy dielectrics, for which there are leaner kernels.
  bool needs_full_physics() const {
    const auto fades = [](const PlaneWave& wave) { return wave.fade[0] != nullptr; };
    return poles.rows != nullptr || fields.face_updates != nullptr || fields.incident.is_divided() ||
           std::any_of(fields.incident.waves.begin(), fields.incident.waves.begin() + fields.incident.count,
                       fades);
  }

  /// Advances the incident field and the tagged cells' rows past time steps that have been taken.
  void skip(int steps) {
    fields.incident.skip(steps);
    if (tagged_cells.count > 0) {
      tagged_cells.drives += static_cast<std::ptrdiff_t>(steps) * tagged_cells.row();
      tagged_cells.samples += static_cast<std::ptrdiff_t>(steps) * tagged_cells.row();
    }
  }

  void swap_copies() {
    fields.values += second_copy;
    poles.memory += poles.rows != nullptr ? second_copy : 0;
    for (int axis = 0; axis < 3; ++axis) {
      pml_of_h.at(axis).memory += second_copy;
      pml_of_e.at(axis).memory += second_copy;
    }
    second_copy = -second_copy;
  }
};

// Each takes `steps` time steps, of H and then E.
void advance_on_cpu(Queue& queue, Solver& solver, int steps);
void advance_on_gpu(Queue& queue, Solver& solver, int steps);

inline void advance_fields(Queue& queue, Solver& solver, int steps) {
  if constexpr (built_with_cuda) {
    if (queue.on_gpu()) {
      advance_on_gpu(queue, solver, steps);
      return;
    }
  }
  advance_on_cpu(queue, solver, steps);
}

// Each takes one time step in place.
void step_on_cpu(Queue& queue, const Solver& solver);
void step_on_gpu(Queue& queue, const Solver& solver);

inline void step_fields(Queue& queue, const Solver& solver) {
  if constexpr (built_with_cuda) {
    if (queue.on_gpu()) {
      step_on_gpu(queue, solver);
      return;
    }
  }
  step_on_cpu(queue, solver);
}

// Whether the grid fits each GPU method, and the methods themselves. See each one's file.
bool fits_tiles(const Grid& grid);
double tile_yield(const Grid& grid);  ///< The fraction of a tile's cells that are not overlap.
bool fits_on_chip(const Grid& grid);
std::size_t mailbox_bytes();
void sweep_tiles(Queue& queue, const Solver& solver);
void advance_on_chip(Queue& queue, const Solver& solver, int steps);

/// The bytes that one field's update reads and writes in the PML's ψ arrays.
inline double pml_traffic(const std::array<PmlLayers, 3>& layers) {
  return 4.0 * sizeof(float) *
         static_cast<double>(layers[0].volume() + layers[1].volume() + layers[2].volume());
}

inline double pole_traffic(const Poles& poles) {
  return 6.0 * sizeof(float) * poles.states() * static_cast<double>(poles.cells);
}

inline constexpr double flops_of_h = 15;
inline constexpr double flops_of_e = 18;

/// The timeline stage of `steps` time steps, which read and write all the state `sweeps` times.
inline Stage updating(const Solver& solver, int steps, double sweeps) {
  const double cells = solver.fields.grid.count();
  const double bytes = 50 * cells + 2 * pml_traffic(solver.pml_of_h) + pole_traffic(solver.poles);
  return {"update H and E", sweeps * bytes,
          steps * ((flops_of_h + flops_of_e) * cells + pole_traffic(solver.poles) / 2)};
}

/// The timeline stage that interpolates `values` field values, each from eight nodes.
inline Stage sampling(const char* name, double values) {
  constexpr double flops_per_value = 8 * 4;
  return {name, 2 * sizeof(float) * values, flops_per_value * values};
}

}  // namespace warpglass::fdtd
