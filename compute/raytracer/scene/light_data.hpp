#pragma once

// A scene's lights as the kernels see them.

#include "compute/raytracer/shading/light_tree.hpp"
#include "compute/raytracer/shading/sky.hpp"

namespace warpglass::raytracer {

/// The most punctual lights that a bounce samples.
inline constexpr int punctual_slots = 4;

/// A light with no surface: a point, a spot, or a distant sun.
struct PunctualLight {
  Vec3 place;  ///< A point light's position, or the direction towards a sun.
  Vec3 power;  ///< The intensity, or a sun's irradiance.
  bool is_sun = false;
  float cap = 0;  ///< 1 − cos θ for a sun's angular radius θ.

  /// A spot's strength in a direction is the square of its dot product with this, plus the offset.
  Vec3 cone_axis;
  float cone_offset = 1;
  float inverse_range = 0;

  WG_HOST_DEVICE bool is_plain() const { return cone_offset == 1 && inverse_range == 0; }

  /// The factors of KHR_lights_punctual for a spot's cone and a light's range.
  WG_HOST_DEVICE float falloff(Vec3 lit) const {
    if (is_plain()) {
      return 1;
    }
    return square(clamped(dot(cone_axis, normalized(lit - place)) + cone_offset, 0.0F, 1.0F)) *
           max(1 - square(square(inverse_range * length(lit - place))), 0.0F);
  }

  bool operator==(const PunctualLight&) const = default;
};

struct Lights {
  /// Suns with a disc, then the other lights that are sampled from this list, then the leaves of
  /// `point_tree`.
  const PunctualLight* punctual_lights = nullptr;
  int punctual_count = 0;
  int discs = 0;
  int listed_slots = 0;  ///< The samples that a bounce takes from the list.
  int tree_slots = 0;    ///< The samples that it takes from `point_tree`.
  LightTree point_tree;

  LightTree emitter_tree;
  const Emitter* emitters = nullptr;  ///< Its leaves.

  /// The leaf of each proxy, shape and emissive triangle, in that order, or -1.
  const int* emitter_leaves = nullptr;
  int first_shape_emitter = 0;

  const ProxySphere* proxies = nullptr;
  const int* planes = nullptr;  ///< The emissive planes' indices among the shapes.
  int plane_count = 0;
  Sky sky;

  /// The number of the sky, the emitters and the planes that there are to sample. Each is equally likely.
  WG_HOST_DEVICE int wide_kinds() const {
    return (sky.is_sampled() ? 1 : 0) + (emitter_tree.leaves > 0 ? 1 : 0) + (plane_count > 0 ? 1 : 0);
  }

  WG_HOST_DEVICE float kind_probability() const { return 1 / static_cast<float>(max(wide_kinds(), 1)); }

  WG_HOST_DEVICE bool need_normals() const {
    return emitter_tree.leaves > 1 || plane_count > 0 || tree_slots > 0;
  }
};

}  // namespace warpglass::raytracer
