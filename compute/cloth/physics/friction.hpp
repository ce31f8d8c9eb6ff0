#pragma once

// One contact's force: a penalty along the normal, and Coulomb friction in the tangent plane. Friction is an
// elastoplastic tangential spring (Cundall and Strack, 1979), so a sticking contact does not creep.

#include "compute/cloth/physics/contact_penalty.hpp"
#include "compute/core/math/symmetric3.hpp"

namespace warpglass::cloth {

/// A contact's force and stiffness, linearized in the displacement of its first side relative to its second.
struct ContactLinearization {
  Symmetric3 stiffness;
  Vec3 force;
  Vec3 normal;
  bool slips = false;

  WG_HOST_DEVICE float friction() const { return length(force - dot(force, normal) * normal); }
};

/// A new contact's stiffness, relative to the inertia term's. Stiffer ones take more iterations.
inline constexpr float contact_stiffness = 5;

/// Estimates the normal force of a new contact, so that Coulomb friction acts in its first Newton iteration.
/// It counts the penetration at the substep's start, and the part of the rest that inertia would keep.
WG_HOST_DEVICE inline float estimate_normal_force(ContactPenalty penalty, float depth, float separation) {
  const float before = clamped(depth + separation, 0.0F, max(depth, 0.0F));
  return penalty.stiffness * (before + (depth - before) / (1 + contact_stiffness));
}

/// A contact's normal and friction forces, kept between Newton iterations.
struct FrictionalContact {
  float normal_force = 0;
  Vec3 friction_force;
  Vec3 previous_friction;  ///< The friction force at the end of the last substep.
  bool slips = true;

  /// Linearizes the contact. `moved` is the relative displacement since the last substep.
  WG_HOST_DEVICE ContactLinearization linearize(ContactPenalty penalty, float depth, Vec3 normal, Vec3 moved,
                                                float friction) const {
    const ContactPenalty::Tangent normal_term = penalty.at(normal_force, depth);
    ContactLinearization linear{Symmetric3::along(normal, normal_term.slope), normal_term.force * normal,
                                normal, true};
    const float limit =
        friction *
        (normal_force > 0 ? normal_force : estimate_normal_force(penalty, depth, dot(moved, normal)));
    if (!(limit > 0)) {
      return linear;
    }
    const Vec3 spring_force = previous_friction - normal_term.slope * moved;
    const Vec3 trial = spring_force - dot(spring_force, normal) * normal;
    const float size = length(trial);
    const Symmetric3 across =
        Symmetric3::identity(normal_term.slope) + Symmetric3::along(normal, -normal_term.slope);

    // If a solve has reversed the sliding direction, the contact passed through sticking. A new contact's
    // friction is only rounding error.
    const bool has_reversed = dot(friction_force, trial) < -0.01F * limit * size;
    linear.slips = size > limit && (slips ? !has_reversed : length(friction_force) > limit);
    if (linear.slips) {
      // Sliding friction has no stiffness along the slip. Keeping a little limits a Newton step's overshoot.
      constexpr float kept_along = 0.02F;
      const Symmetric3 slip_stiffness =
          across + Symmetric3::along(trial / size, (kept_along - 1) * normal_term.slope);
      linear.force += limit / size * trial;
      linear.stiffness = linear.stiffness + limit / size * slip_stiffness;
    } else {
      linear.force += trial;
      linear.stiffness = linear.stiffness + across;
    }
    return linear;
  }

  /// Moves the forces a fraction of the way to those that the linear solve predicts.
  WG_HOST_DEVICE void follow(const ContactLinearization& linear, Vec3 change, float fraction) {
    const Vec3 force = mix(normal_force * linear.normal + friction_force,
                           linear.force - linear.stiffness * change, fraction);
    const float along_normal = dot(force, linear.normal);
    normal_force = max(along_normal, 0.0F);
    friction_force = along_normal > 0 ? force - along_normal * linear.normal : Vec3{};
    slips = linear.slips;
  }
};

}  // namespace warpglass::cloth
