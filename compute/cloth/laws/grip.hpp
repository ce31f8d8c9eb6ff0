#pragma once

// One contact's force: a cushion along the normal, and Coulomb's friction across it. Friction is a spring
// that gives way at its limit (Cundall and Strack, 1979), so what sticks does not creep.

#include "compute/cloth/laws/cushion.hpp"
#include "compute/core/symmetric3.hpp"

namespace warpglass::cloth {

/// A contact, linearized against the motion of its first side relative to its second.
struct Response {
  Symmetric3 stiffness;
  Vec3 force;
  Vec3 normal;
  bool slips = false;

  WG_HOST_DEVICE float friction() const { return length(force - dot(force, normal) * normal); }
};

/// A fresh contact's stiffness, in units of inertia's. Stiffer ones take more iterations.
inline constexpr float contact_stiffness = 5;

/// Of a new contact, so that it has friction from its first solve: all of the depth that it began the substep
/// with, and what inertia would keep of the rest.
WG_HOST_DEVICE inline float likely_load(Cushion cushion, float depth, float parting) {
  const float before = clamped(depth + parting, 0.0F, greater(depth, 0.0F));
  return cushion.stiffness * (before + (depth - before) / (1 + contact_stiffness));
}

/// What a contact carries from one solve to the next.
struct Grip {
  float load = 0;
  Vec3 drag;  ///< The friction.
  Vec3 held;  ///< The friction at the end of the last substep.
  bool slips = true;

  /// `moved` is since the last substep.
  WG_HOST_DEVICE Response respond(Cushion cushion, float depth, Vec3 normal, Vec3 moved,
                                  float friction) const {
    const Cushion::Tangent push = cushion.at(load, depth);
    Response response{Symmetric3::along(normal, push.slope), push.force * normal, normal, true};
    const float limit = friction * (load > 0 ? load : likely_load(cushion, depth, dot(moved, normal)));
    if (!(limit > 0)) {
      return response;
    }
    const Vec3 pull = held - push.slope * moved;
    const Vec3 trial = pull - dot(pull, normal) * normal;
    const float size = length(trial);
    const Symmetric3 across = Symmetric3::identity(push.slope) + Symmetric3::along(normal, -push.slope);

    // A slide that a solve has reversed went through sticking on its way. A new contact's drag is only
    // rounding.
    const bool has_reversed = dot(drag, trial) < -0.01F * limit * size;
    response.slips = size > limit && (slips ? !has_reversed : length(drag) > limit);
    if (response.slips) {
      // Sliding has no stiffness along itself. A little keeps a solve from overshooting far.
      constexpr float kept_along = 0.02F;
      const Symmetric3 turning = across + Symmetric3::along(trial / size, (kept_along - 1) * push.slope);
      response.force += limit / size * trial;
      response.stiffness = response.stiffness + limit / size * turning;
    } else {
      response.force += trial;
      response.stiffness = response.stiffness + across;
    }
    return response;
  }

  /// Goes a share of the way to the forces that a solve foresees.
  WG_HOST_DEVICE void follow(const Response& response, Vec3 change, float share) {
    const Vec3 force =
        mix(load * response.normal + drag, response.force - response.stiffness * change, share);
    const float pressing = dot(force, response.normal);
    load = greater(pressing, 0.0F);
    drag = pressing > 0 ? force - pressing * response.normal : Vec3{};
    slips = response.slips;
  }
};

}  // namespace warpglass::cloth
