#pragma once

#include "compute/core/queue.hpp"
#include "compute/fdtd/cpml.hpp"
#include "compute/fdtd/incident.hpp"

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

  WG_HOST_DEVICE float* component(int which) const { return values + which * component_stride; }
  WG_HOST_DEVICE float stored(int which, Vec3i node) const { return component(which)[grid.index(node)]; }

  WG_HOST_DEVICE float curl_e(int axis, Vec3i node) const {
    const int b = next_axis(axis);
    const int c = last_axis(axis);
    return (stored(c, grid.neighbor(node, b, 1)) - stored(c, node)) -
           (stored(b, grid.neighbor(node, c, 1)) - stored(b, node));
  }

  /// A component at n dt, outside the absorbing layers. H is brought forward by half a step.
  WG_HOST_DEVICE float at_node(int which, Vec3i node, bool total) const {
    const float value = stored(which, node);
    const float scattered = which < 3 ? value : advance_h(value, curl_e(which - 3, node), 0.5F * courant);
    return total ? scattered + incident.field(which, node) : scattered;
  }

  /// The same at any place, in cells.
  WG_HOST_DEVICE float at(int which, Vec3 place, bool total) const {
    float sum = 0;
    for_each_corner(grid, which, place,
                    [&](Vec3i node, float weight) { sum += weight * at_node(which, node, total); });
    return sum;
  }
};

struct Solver {
  Fields fields;
  std::array<Layers, 3> layers_of_h;
  std::array<Layers, 3> layers_of_e;
};

// Each advances H and then E by one step.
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

/// The bytes that one field's update reads and writes in the layers' memory.
inline double layer_traffic(const std::array<Layers, 3>& layers) {
  return 4.0 * sizeof(float) *
         static_cast<double>(layers[0].volume() + layers[1].volume() + layers[2].volume());
}

inline constexpr double flops_of_h = 15;
inline constexpr double flops_of_e = 18;

/// A stage that interpolates so many values of the field, each from eight nodes.
inline Stage sampling(const char* name, double values) {
  constexpr double flops_per_value = 8 * 4;
  return {name, 2 * sizeof(float) * values, flops_per_value * values};
}

}  // namespace warpglass::fdtd
