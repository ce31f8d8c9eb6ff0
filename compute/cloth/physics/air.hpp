#pragma once

#include "compute/core/math/vec.hpp"

namespace warpglass::cloth {

struct Air {
  Vec3 wind;
  float drag = 0;  ///< Half the air's density times the drag or lift coefficient.
  float lift = 0;

  WG_HOST_DEVICE bool is_felt() const { return drag > 0 || lift > 0; }

  /// The aerodynamic force on a flat plate at an angle of attack α: drag ∝ sin α along the flow, and lift ∝
  /// sin α cos α across it. `area` is along the plate's normal.
  WG_HOST_DEVICE Vec3 force(Vec3 area, Vec3 velocity) const {
    const Vec3 flow = wind - velocity;
    const Vec3 along = normalized(flow);
    const float facing = dot(area, along);
    const float sine = dot(normalized(area), along);
    return dot(flow, flow) * (drag * std::abs(facing) * along +
                              lift * std::abs(sine) * (facing < 0 ? -1.0F : 1.0F) * (area - facing * along));
  }

  /// An estimate of the force's derivative with respect to velocity, for a unit area.
  WG_HOST_DEVICE float resistance(Vec3 velocity) const { return max(drag, lift) * length(wind - velocity); }
};

}  // namespace warpglass::cloth
