#pragma once

// The convolutional PML of Roden and Gedney (2000), with κ = 1.

#include <vector>

#include "compute/fdtd/grid.hpp"

namespace warpglass::fdtd {

/// Advances the memory ψ of a derivative across the layers, and returns it, to be added to that derivative.
WG_HOST_DEVICE inline float convolve(float& memory, float derivative, float decay, float weight) {
  memory = decay * memory + weight * derivative;
  return memory;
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

/// Without its arrays. Along z the bounds are rounded outward to whole threads.
Layers layer_shape(const Grid& grid, int axis);

struct LayerProfile {
  std::vector<float> decay;
  std::vector<float> weight;
};

/// For the samples at `offset` cells past each node: 0 for E, and 0.5 for H.
LayerProfile layer_profile(const Grid& grid, int axis, double offset, double permittivity,
                           double lowest_frequency);

}  // namespace warpglass::fdtd
