#pragma once

// The convolutional PML of Roden and Gedney (2000), with κ = 1. The convolution is integrated by the
// trapezoidal rule, which stretches a coordinate by a purely imaginary length, as the theory does.

#include <array>
#include <vector>

#include "compute/fdtd/grid.hpp"
#include "compute/fdtd/pack.hpp"

namespace warpglass::fdtd {

/// Advances the memory of a derivative across the layers, and returns ψ, to be added to that derivative.
template <class T>
WG_INLINE T convolve(T& memory, const std::type_identity_t<T>& derivative,
                     const std::type_identity_t<T>& decay, const std::type_identity_t<T>& weight) {
  const T fresh = weight * derivative;
  const T psi = memory + fresh;
  memory = multiply_add(decay, psi, fresh);
  return psi;
}

/// The layers at both ends of one axis, for one of the two fields. Memory is kept for those cells alone.
struct Layers {
  int low_end = 0;
  int high_start = 0;
  Vec3i sides;  ///< Of the memory: the grid's, with this axis cut down to the layers.
  const float* decay = nullptr;
  const float* weight = nullptr;
  float* memory = nullptr;  ///< Two volumes: for the derivatives of the next and the last axis's components.

  WG_HOST_DEVICE bool hold(int place) const { return place < low_end || place >= high_start; }
  WG_HOST_DEVICE std::size_t volume() const { return static_cast<std::size_t>(sides.x) * sides.y * sides.z; }

  WG_HOST_DEVICE std::size_t index(Vec3i node, int axis) const {
    node[axis] -= node[axis] < low_end ? 0 : high_start - low_end;
    return (static_cast<std::size_t>(node.x) * sides.y + node.y) * sides.z + node.z;
  }
};

/// Without its arrays. Along z the bounds are rounded outward to whole packs of so many cells.
Layers layer_shape(const Grid& grid, int axis, int pack = cells_per_thread);

/// How the loss rises through the layers of one axis.
struct Grading {
  int order = 3;
  std::array<double, 2> index{1, 1};  ///< Of refraction, in the layers at the low and at the high end.
  double shift_frequency = 0;         ///< Lower frequencies are not absorbed, so static fields do not creep.

  /// σ dt / ε₀ at a place along the axis, in cells.
  double loss(const Grid& grid, int axis, double place) const;
};

struct LayerProfile {
  std::vector<float> decay;
  std::vector<float> weight;
};

/// For the samples at `offset` cells past each node: 0 for E, and 0.5 for H.
LayerProfile layer_profile(const Grid& grid, int axis, double offset, const Grading& grading);

inline LayerProfile layer_profile(const Grid& grid, int axis, double offset, double permittivity,
                                  double lowest_frequency) {
  const double index = std::sqrt(permittivity);
  return layer_profile(grid, axis, offset,
                       {.index = {index, index}, .shift_frequency = 0.2 * lowest_frequency});
}

}  // namespace warpglass::fdtd
