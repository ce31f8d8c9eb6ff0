#pragma once

// The records that pass between intersection and shading. NVRTC compiles this too.

#include "compute/core/math/affine.hpp"

namespace warpglass::raytracer {

inline constexpr float infinite_distance = 3e38F;

/// A ray, with `limit` as its largest t.
struct alignas(16) Ray {
  Vec3 origin;
  float limit = infinite_distance;
  Vec3 direction;  ///< A unit vector.
  /// The sphere or plane that it starts on, which rules out self-intersection with no offset.
  int from = -1;

  WG_HOST_DEVICE Vec3 at(float distance) const { return origin + distance * direction; }
};

/// The closest hit so far.
struct alignas(16) Hit {
  static constexpr int nothing = -1;
  static constexpr int shape = -2;
  static constexpr int field = -3;

  /// A triangle's barycentrics for its second and third corners, or a distance field's outward normal.
  Vec3 where;
  float distance = infinite_distance;
  int owner = nothing;  ///< A mesh instance's index, or one of the constants above.
  int index = 0;        ///< The index of the triangle, shape or field.
  int steps = 0;        ///< Nodes visited, primitives tested and fields evaluated, where they are counted.
  float margin = 0;     ///< The ray offset for a distance field. It is negative for a hit from inside.

  WG_HOST_DEVICE bool found() const { return owner != nothing; }
};

/// A shadow ray that is aimed at proxy i has i + 1 times this as its limit, until the field has been marched.
inline constexpr float limit_a_proxy = -1e30F;

/// A sphere around part of an emissive field's surface, at which shadow rays can be aimed.
struct ProxySphere {
  Vec3 point;
  float radius = 0;
  int material = 0;
};

/// A field's proxies among those of the scene. Each point of its surface belongs to the first that holds it.
struct ProxyRange {
  int first = 0;
  int count = 0;

  /// The proxy that a point belongs to, or -1.
  WG_HOST_DEVICE int around(const ProxySphere* proxies, Vec3 point) const {
    for (int proxy = first; proxy < first + count; ++proxy) {
      if (length(point - proxies[proxy].point) < proxies[proxy].radius) {
        return proxy;
      }
    }
    return -1;
  }
};

/// A ray towards a light, and the radiance that it adds if it is not occluded.
struct alignas(16) ShadowRay {
  Ray ray;
  Vec3 light;
  int sample = 0;  ///< Its sample's index in the batch.
};

}  // namespace warpglass::raytracer
