#pragma once

#include "compute/core/queue.hpp"
#include "compute/fdtd/cpml.hpp"
#include "compute/fdtd/incident.hpp"
#include "compute/fdtd/poles.hpp"

namespace warpglass::fdtd {

/// Components that lay a power of two apart would fight over the same cache sets.
inline std::size_t component_stride(const Grid& grid) {
  constexpr std::size_t page = 1024;
  constexpr std::size_t skew = 160;
  return divide_rounding_up(grid.stored(), page) * page + skew;
}

/// The fields at step n: E at n dt, and H half a step earlier. The arrays are on the back end.
struct Fields {
  Grid grid;
  float courant = 0;  ///< c dt / dx
  float* values = nullptr;
  std::size_t component_stride = 0;
  const MaterialIndex* materials = nullptr;
  const EdgeUpdate* updates = nullptr;    ///< Three for each material index.
  const float* permittivities = nullptr;  ///< Likewise.
  Incident incident;
  const EdgeUpdate* face_updates = nullptr;  ///< Likewise, for H. Null if all of it is as in vacuum.
  const float* permeabilities = nullptr;     ///< Null with them.
  const std::uint16_t* fillings = nullptr;   ///< For each material index, the model's material in the cell.
  Vec3 unstretch{1, 1, 1};
  Planes held;   ///< Those that the arrays have.
  Planes owned;  ///< Those that this rank answers for. Two more are held on each side.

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

  /// The stored H a step later, outside the absorbing layers.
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

  /// A component at n dt, outside the absorbing layers. H is brought forward by half a step.
  WG_HOST_DEVICE float at_node(int which, Vec3i node, bool total) const {
    const float value = stored(which, node);
    const float scattered =
        unstretch[which % 3] * (which < 3 ? value : 0.5F * (value + next_h(which - 3, node)));
    return total ? scattered + incident.field(which, node) : scattered;
  }

  /// The same at any place, in cells. It is 0 at another rank's, so that the ranks' values can be merged.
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

/// Cells that are driven or watched at every step. Each has a material index of its own, from `first` on, so
/// a kernel finds them in the middle of a block of steps at no cost to the other cells.
struct Marks {
  int first = 1 << 16;
  int count = 0;
  const float* drives = nullptr;  ///< [step][mark][component], added to the new value.
  float* samples = nullptr;       ///< Likewise, the value after that.

  WG_HOST_DEVICE int row() const { return field_components * count; }
};

/// How the GPU steps. All give the same bits.
enum class Method : std::uint8_t {
  passes,    ///< H, then E, in place.
  tiles,     ///< Two steps a sweep, into a second copy of the state.
  resident,  ///< Many steps a launch, with the whole grid on the chip.
};

/// In the storage's axes.
struct Solver {
  Fields fields;
  std::array<Layers, 3> layers_of_h;
  std::array<Layers, 3> layers_of_e;
  Poles poles;
  Marks marks;

  Method method = Method::passes;
  std::ptrdiff_t twin = 0;    ///< For tiles: how many floats away the second copy of each state is.
  void* mailboxes = nullptr;  ///< For a resident grid.
  unsigned postmark = 0;      ///< Counts the steps that have used them.

  /// Whether it needs more than lossy dielectrics, for which there are leaner kernels.
  bool is_rich() const {
    const auto fades = [](const PlaneWave& wave) { return wave.fade[0] != nullptr; };
    return poles.rows != nullptr || fields.face_updates != nullptr || fields.incident.is_divided() ||
           std::any_of(fields.incident.waves.begin(), fields.incident.waves.begin() + fields.incident.count,
                       fades);
  }

  /// Moves the waves and the marks on, past steps that have been taken.
  void skip(int steps) {
    fields.incident.skip(steps);
    if (marks.count > 0) {
      marks.drives += static_cast<std::ptrdiff_t>(steps) * marks.row();
      marks.samples += static_cast<std::ptrdiff_t>(steps) * marks.row();
    }
  }

  void swap_with_twin() {
    fields.values += twin;
    poles.memory += poles.rows != nullptr ? twin : 0;
    for (int axis = 0; axis < 3; ++axis) {
      layers_of_h.at(axis).memory += twin;
      layers_of_e.at(axis).memory += twin;
    }
    twin = -twin;
  }
};

// Each advances H and then E, so many times, and moves the solver on.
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

// Each takes one step in place.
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

// Whether this GPU can take the grid so, and how a GPU takes it. See each one's file.
bool fits_tiles(const Grid& grid);
double tile_yield(const Grid& grid);  ///< The share of a tile's cells that count.
bool fits_on_chip(const Grid& grid);
std::size_t mailbox_bytes();
void sweep_tiles(Queue& queue, const Solver& solver);
void advance_on_chip(Queue& queue, const Solver& solver, int steps);

/// The bytes that one field's update reads and writes in the layers' memory.
inline double layer_traffic(const std::array<Layers, 3>& layers) {
  return 4.0 * sizeof(float) *
         static_cast<double>(layers[0].volume() + layers[1].volume() + layers[2].volume());
}

inline double pole_traffic(const Poles& poles) {
  return 6.0 * sizeof(float) * poles.states() * static_cast<double>(poles.cells);
}

inline constexpr double flops_of_h = 15;
inline constexpr double flops_of_e = 18;

/// A stage of so many steps, which reads and writes all the state so many times.
inline Stage updating(const Solver& solver, int steps, double sweeps) {
  const double cells = solver.fields.grid.count();
  const double bytes = 50 * cells + 2 * layer_traffic(solver.layers_of_h) + pole_traffic(solver.poles);
  return {"update H and E", sweeps * bytes,
          steps * ((flops_of_h + flops_of_e) * cells + pole_traffic(solver.poles) / 2)};
}

/// A stage that interpolates so many values of the field, each from eight nodes.
inline Stage sampling(const char* name, double values) {
  constexpr double flops_per_value = 8 * 4;
  return {name, 2 * sizeof(float) * values, flops_per_value * values};
}

}  // namespace warpglass::fdtd
