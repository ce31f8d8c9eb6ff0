#pragma once

#include "compute/core/math/vec.hpp"

namespace warpglass::raytracer {

/// A gradient sky: `zenith` straight up, and `horizon` at and below the horizon.
struct Environment {
  Vec3 zenith;
  Vec3 horizon;

  WG_HOST_DEVICE Vec3 radiance(Vec3 direction) const {
    return mix(horizon, zenith, std::sqrt(max(direction.y, 0.0F)));
  }
};

}  // namespace warpglass::raytracer
