#pragma once

#include <cstddef>

#include "compute/core/math/vec.hpp"

namespace warpglass::cloth {

/// When an animation's evenly spaced samples are shown.
struct Playback {
  int samples = 0;
  double interval = 1;
  double delay = 0;
  int loop_start = 0;
  int loop_end =
      0;  ///< The sample that is `loop_start` again, which may be one past the last. 0 for no loop.

  /// A sample's number, with the fraction of the way to the next.
  WG_HOST_DEVICE double position(double time) const {
    const double elapsed = max(time - delay, 0.0) / interval;
    if (loop_end == 0) {
      return min(elapsed, samples - 1.0);
    }
    const double period = loop_end - loop_start;
    return elapsed - period * max(std::floor((elapsed - loop_start) / period), 0.0);
  }
};

/// A collider's animated vertices, which are consecutive nodes.
struct Deformation {
  Playback playback;
  int first_node = 0;
  int nodes = 0;
  const Vec3* displacements = nullptr;  ///< Each node's, from the start, for one sample after another.
  int motion = -1;                      ///< The rigid motion that comes on top, unless it is negative.

  WG_HOST_DEVICE Vec3d displacement(int node, double time) const {
    const double position = playback.position(time);
    const int sample = min(static_cast<int>(position), playback.samples - 1);
    const int next = sample + 1 < playback.samples ? sample + 1 : playback.loop_start;
    const auto at = [&](std::ptrdiff_t index) {
      return displacements[index * nodes + node - first_node].as<double>();
    };
    return mix(at(sample), at(next), position - sample);
  }
};

/// A pinned node's place in the frame of a collider's triangle.
struct Attachment {
  Vec3i corners;
  Vec3d coordinates;  ///< Along the triangle's two edges from its first corner, and along its unit normal.

  WG_HOST_DEVICE Vec3d place(Vec3d a, Vec3d b, Vec3d c) const {
    return a + coordinates.x * (b - a) + coordinates.y * (c - a) +
           coordinates.z * normalized(cross(b - a, c - a));
  }
};

}  // namespace warpglass::cloth
