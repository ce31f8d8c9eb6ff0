#pragma once

#include "compute/core/graphics/frame.hpp"

/// The lighting that the viewport's shaders and the exporting rasterizer share. Colours are linear.
namespace warpglass::mesh_lighting {

inline constexpr Vec3 to_sun{0.36F, 0.8F, 0.48F};
inline constexpr Vec3 sun{0.80F, 0.76F, 0.68F};
inline constexpr Vec3 sky{0.30F, 0.33F, 0.40F};
inline constexpr Vec3 ground{0.10F, 0.09F, 0.08F};
inline constexpr Vec3 backdrop{0.014F, 0.016F, 0.022F};

inline constexpr int shadow_map_size = 2048;

/// The shadow map's half-width, in radii of the view's bounding sphere.
inline constexpr float shadow_reach = 1.6F;

/// The normal-offset bias of a shadow lookup, in texels, which prevents shadow acne.
inline constexpr float shadow_lift = 3;

/// The near plane, as a fraction of the distance to the view's centre.
inline constexpr float nearest_share = 0.02F;

}  // namespace warpglass::mesh_lighting
