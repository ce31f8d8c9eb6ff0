#pragma once

#include "compute/core/math/vec.hpp"

namespace warpglass::cloth {

/// A stiffening penalty for contact and strain limiting, which no force compresses beyond `width`:
///   depth = width · L / (L + 4),  L = ln(1 + 4 force / (stiffness · width)).
///
/// Newton's method carries the force as an unknown, as a primal-dual method does, and linearizes there. So an
/// iterate may go deeper than `width`, where a barrier on the depth would be infinite.
struct ContactPenalty {
  float width;
  float stiffness;

  struct Tangent {
    float force;
    float slope;
  };

  WG_HOST_DEVICE Tangent at(float force, float depth) const {
    // A cap on the force, which an infeasible constraint would otherwise grow until it overflowed.
    constexpr float max_penalty_force = 1e6F;
    const float relative = min(force / (stiffness * width), max_penalty_force);
    const float level = 0.25F * std::log1p(4 * relative);
    const float slope = stiffness * (1 + 4 * relative) * square(1 + level);
    return {relative * stiffness * width + slope * (depth - width * level / (1 + level)), slope};
  }
};

}  // namespace warpglass::cloth
