#pragma once

// What passes between the search for a surface and its shading. NVRTC compiles this too.

#include "compute/core/affine.hpp"

namespace warpglass::raytracer {

inline constexpr float endless = 3e38F;

/// A ray, up to a limit.
struct alignas(16) Segment {
  Vec3 origin;
  float limit = endless;
  Vec3 direction;  ///< Of unit length.
  int from = -1;   ///< The sphere or plane that it starts on.
};

/// The nearest surface so far.
struct alignas(16) Contact {
  static constexpr int nothing = -1;
  static constexpr int shape = -2;
  static constexpr int field = -3;

  Vec3 where;  ///< A triangle's weights for its second and third corners, or a field's outward normal.
  float distance = endless;
  int owner = nothing;  ///< A mesh's instance, or one of the above.
  int index = 0;        ///< Of the triangle, shape or field.
  int steps = 0;        ///< Nodes visited, primitives tested and fields evaluated, where they are counted.
  float margin = 0;     ///< How far off a field a ray must start. Negative if it was met from inside.

  WG_HOST_DEVICE bool found() const { return owner != nothing; }
};

/// Light that arrives if nothing lies on a segment.
struct alignas(16) Connection {
  Segment segment;
  Vec3 light;
  int sample = 0;  ///< Whose it is, in its batch.
};

}  // namespace warpglass::raytracer
