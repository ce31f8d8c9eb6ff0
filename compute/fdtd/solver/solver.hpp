#pragma once

#include <utility>

#include "compute/core/device/queue.hpp"
#include "compute/fdtd/grid/folding.hpp"
#include "compute/fdtd/physics/cpml.hpp"
#include "compute/fdtd/physics/injection.hpp"
#include "compute/fdtd/physics/poles.hpp"
#include "compute/fdtd/physics/yee.hpp"
#include "compute/fdtd/solver/tile_plan.hpp"

namespace warpglass::fdtd {

/// The distance between component arrays, padded because a power of two would cause cache set conflicts.
inline std::size_t component_stride(const Grid& grid) {
  constexpr std::size_t page = 1024;
  constexpr std::size_t skew = 160;
  return divide_rounding_up(grid.stored(), page) * page + skew;
}

/// Periodic walls with a phase between them. The field is then complex, and its imaginary part is a second
/// state.
struct BlochWalls {
  std::ptrdiff_t imaginary = 0;  ///< The offset in floats of the imaginary part's state, or 0 without one.
  Vec3 phase;                    ///< The delay of one period along each axis, in radians.
};

/// The fields at time step n: E at n dt, and H half a step earlier. The arrays are on the back end. They hold
/// the total field, but for what lies outside a plane wave's total-field region.
struct Fields {
  Grid grid;
  float courant = 0;  ///< The Courant number, c dt / dx.
  float* values = nullptr;
  std::size_t component_stride = 0;
  const MaterialIndex* materials = nullptr;
  const EdgeUpdate* updates = nullptr;    ///< E's update coefficients, three for each material index.
  const float* permittivities = nullptr;  ///< Three for each material index.
  /// What multiplies E² in the energy: the permittivities, scaled where metal cuts or crowds an edge.
  const float* inertias = nullptr;
  Incident incident;
  const EdgeUpdate* face_updates = nullptr;  ///< H's update coefficients. Null if nothing is magnetic.
  const float* permeabilities = nullptr;     ///< Null if nothing is magnetic.
  const std::uint16_t* cell_materials =
      nullptr;  ///< For each material index, the model's material in the cell.
  Spacing spacing;
  BlochWalls bloch;
  Folding folding;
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

  /// Turns the forward difference of a stored component of E into the derivative that H sees.
  WG_INLINE float derivative(int which, int along, Vec3i node, float difference) const {
    difference += incident.count == 0 ? 0 : incident.term_for_h(along, which, node);
    return spacing.spans[0] == nullptr ? difference : difference / spacing.span(along, 2 * node[along] + 1);
  }

  WG_HOST_DEVICE float curl_e(int axis, Vec3i node) const {
    const auto of = [&](int which, int along) {
      return derivative(which, along, node,
                        stored(which, grid.neighbor(node, along, 1)) - stored(which, node));
    };
    return of(last_axis(axis), next_axis(axis)) - of(next_axis(axis), last_axis(axis));
  }

  WG_INLINE float advanced_h(float h, float curl, int face) const {
    return face_updates == nullptr ? advance_h(h, curl, courant) : advance_e(h, -curl, face_updates[face]);
  }

  /// The stored H one time step later, but for its poles' currents. It is valid outside the PML.
  WG_HOST_DEVICE float next_h(int axis, Vec3i node) const {
    return advanced_h(stored(3 + axis, node), curl_e(axis, node),
                      face_updates == nullptr ? 0 : edge(axis, node));
  }

  /// The stored component at n dt. H is the mean of two time steps.
  WG_HOST_DEVICE float centred(int which, Vec3i node) const {
    const float value = stored(which, node);
    return which < 3 ? value : 0.5F * (value + next_h(which - 3, node));
  }

  /// A component at n dt, valid outside the PML. `periods` chooses an image across periodic walls.
  WG_HOST_DEVICE float at_node(int which, Vec3i node, bool total, Vec3i periods = {}) const {
    float value = centred(which, node);
    if (bloch.imaginary != 0 && (periods.x != 0 || periods.y != 0 || periods.z != 0)) {
      Fields other = *this;
      other.values += bloch.imaginary;
      other.incident.turn_quarter();
      const float phase = dot(bloch.phase, periods.as<float>());
      value = std::cos(phase) * value + std::sin(phase) * other.centred(which, node);
    }
    if (incident.count == 0) {
      return value;
    }
    const auto added = [&](int half_steps) {
      return incident.added(which, node, periods, half_steps, total);
    };
    return value + (which < 3 ? added(0) : 0.5F * (added(-1) + added(1)));
  }

  WG_HOST_DEVICE bool is_sample(Vec3i node, Vec3 place) const {
    const auto along = [](int at, float exact, int count) {
      return static_cast<float>(at) == exact && at >= 0 && at < count;
    };
    return along(node.x, place.x, grid.cells.x) && along(node.y, place.y, grid.cells.y) &&
           along(node.z, place.z, grid.cells.z);
  }

  /// A component interpolated at a position in the model's cells. It is 0 in another rank's subdomain, so
  /// that ranks can merge their values.
  WG_HOST_DEVICE float at(int which, Vec3 in_model, bool total) const {
    const auto [place, factor] = folding.image(which, in_model);
    if (!owns(place)) {
      return 0;
    }
    // Most monitors' points are a component's own samples, which need no interpolation.
    const Vec3 from_sample = place - stagger(which);
    if (const Vec3i node = from_sample.as<int>(); is_sample(node, from_sample)) {
      return factor * at_node(which, node, total);
    }
    float sum = 0;
    for_each_corner(grid, spacing, which, place, [&](const Corner& corner) {
      sum += factor * corner.weight * at_node(which, corner.node, total, corner.periods);
    });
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

/// The coefficients of a kind of cell that fills much of the grid. A kernel has them among its constants, so
/// it need not look them up.
struct CommonKind {
  static constexpr int max_poles = 3;

  std::uint64_t quad = ~std::uint64_t{0};  ///< Its material index, four times over.
  std::array<EdgeUpdate, 3> updates;
  std::array<EdgeUpdate, 3> face_updates;
  std::array<Relaxation, std::size_t{3} * max_poles> relaxations{};
};

/// The GPU's update kernels. All give bit-identical results.
enum class GpuMethod : std::uint8_t {
  passes,    ///< One pass for H and one for E, in place.
  tiles,     ///< Temporal blocking: three time steps a sweep, which moves the state by some planes.
  resident,  ///< Many time steps a launch, with the whole grid in registers and shared memory.
};

/// All that the update kernels need, in the storage's axes.
struct Solver {
  Fields fields;
  std::array<PmlLayers, 3> pml_of_h;
  std::array<PmlLayers, 3> pml_of_e;
  Poles poles;
  Poles face_poles;  ///< The Debye poles of H, which give good conductors their surface impedance.
  TaggedCells tagged_cells;
  Injection injection;

  GpuMethod method = GpuMethod::passes;

  /// For the tiled kernel: its deepest sweep, and the sweep of two time steps.
  std::array<TilePlan, 2> tile_plans;
  CommonKind commonest;
  CommonKind commonest_dispersive;
  std::ptrdiff_t shift = 0;  ///< How far the next sweep of tiles moves the fields, in floats.
  float* scratch = nullptr;  ///< For the tiled kernel: the states that wait between a sweep's time steps.
  /// Where blocks signal to each other: the resident kernel's faces, or the tiles that are done.
  void* mailboxes = nullptr;
  unsigned sequence_number = 0;  ///< The time steps that have used the mailboxes.

  bool has_poles() const { return poles.rows != nullptr || face_poles.rows != nullptr; }

  /// Whether cells differ in size or permeability.
  bool is_graded() const { return fields.face_updates != nullptr || pml_of_e[0].scale != nullptr; }

  /// Whether it needs more than lossy dielectrics, for which there are leaner kernels.
  bool needs_full_physics() const { return has_poles() || is_graded(); }

  /// The quads of a tile's scratch memory for one thread and plane: the three PMLs' ψ, and the poles' states.
  WG_HOST_DEVICE int scratch_quads() const { return 3 * (4 + poles.states() + face_poles.states()); }

  /// The index of its GPU kernel among four: with or without full physics, and with or without plane waves.
  int kernel_variant() const { return (needs_full_physics() ? 2 : 0) + (injection.count > 0 ? 1 : 0); }

  /// Advances the plane waves' terms and the tagged cells' rows past time steps that have been taken.
  void skip(int steps) {
    injection.skip(steps);
    if (tagged_cells.count > 0) {
      tagged_cells.drives += static_cast<std::ptrdiff_t>(steps) * tagged_cells.row();
      tagged_cells.samples += static_cast<std::ptrdiff_t>(steps) * tagged_cells.row();
    }
  }

  /// Points at another copy of the state, `floats` further on.
  void move_state(std::ptrdiff_t floats) {
    fields.values += floats;
    poles.memory += floats;
    face_poles.memory += floats;
    for (int axis = 0; axis < 3; ++axis) {
      pml_of_h.at(axis).memory += floats;
      pml_of_e.at(axis).memory += floats;
    }
  }

  /// Points at where a sweep of tiles leaves the state. The next sweep moves it back.
  void follow_sweep() {
    fields.values += std::exchange(shift, -shift);
    for (Poles* each : {&poles, &face_poles}) {
      each->memory += std::exchange(each->shift, -each->shift);
    }
    for (int axis = 0; axis < 3; ++axis) {
      for (PmlLayers* each : {&pml_of_h.at(axis), &pml_of_e.at(axis)}) {
        each->memory += std::exchange(each->shift, -each->shift);
      }
    }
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

// The GPU's limits, and the methods that depend on them. See each one's file.
GpuLimits gpu_limits();
bool fits_on_chip(const Grid& grid);
std::size_t mailbox_bytes();
void sweep_tiles(Queue& queue, const Solver& solver, const TilePlan& plan);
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
  const double of_poles = pole_traffic(solver.poles) + pole_traffic(solver.face_poles);
  const double bytes = 50 * cells + 2 * pml_traffic(solver.pml_of_h) + of_poles;
  return {"update H and E", sweeps * bytes, steps * ((flops_of_h + flops_of_e) * cells + of_poles / 2)};
}

/// The timeline stage that interpolates `values` field values, each from eight nodes.
inline Stage sampling(const char* name, double values) {
  constexpr double flops_per_value = 8 * 4;
  return {name, 2 * sizeof(float) * values, flops_per_value * values};
}

}  // namespace warpglass::fdtd
