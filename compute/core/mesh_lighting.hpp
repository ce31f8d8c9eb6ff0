#pragma once

#include "compute/core/frame.hpp"

/// The lighting that the viewport's shaders and the exporting rasterizer share. Colours are linear.
namespace warpglass::mesh_lighting {

inline constexpr Vec3 to_sun{0.36F, 0.8F, 0.48F};
inline constexpr Vec3 sun{0.80F, 0.76F, 0.68F};
inline constexpr Vec3 sky{0.30F, 0.33F, 0.40F};
inline constexpr Vec3 ground{0.10F, 0.09F, 0.08F};
inline constexpr Vec3 backdrop{0.014F, 0.016F, 0.022F};

inline constexpr int shadow_map_size = 2048;

/// The shadow map's half-width, in radii of the view.
inline constexpr float shadow_reach = 1.6F;

/// How far a shadow lookup is lifted off its surface, in texels, so that the surface does not shade itself.
inline constexpr float shadow_lift = 3;

/// Nothing nearer than this share of the distance to the view's centre is drawn.
inline constexpr float nearest_share = 0.02F;

}  // namespace warpglass::mesh_lighting
