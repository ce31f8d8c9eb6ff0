#pragma once

#include <cstdint>
#include <limits>

#include "compute/raytracer/ray.hpp"
#include "compute/raytracer/shading/one_lane.hpp"

namespace warpglass::raytracer {

inline constexpr float no_hit = std::numeric_limits<float>::infinity();
inline constexpr int no_shape = -1;

/// A sphere, or a plane if the radius is 0.
struct alignas(16) Shape {
  Vec3 point;
  float radius = 0;
  Vec3 plane_normal;
  int material = 0;

  WG_HOST_DEVICE bool is_sphere() const { return radius > 0; }

  WG_HOST_DEVICE float signed_distance(Vec3 place) const {
    return is_sphere() ? length(place - point) - radius : dot(place - point, plane_normal);
  }

  /// The gradient of the distance.
  WG_HOST_DEVICE Vec3 normal(Vec3 place) const {
    return is_sphere() ? normalized(place - point) : plane_normal;
  }

  bool operator==(const Shape&) const = default;
};

#include "compute/raytracer/scene/intersection.inl"

/// The distance to the first hit.
WG_HOST_DEVICE inline float intersect(const Shape& shape, const Ray& ray, bool starts_on_it) {
  const Vec3 offset = shape.point - ray.origin;
  return shape.is_sphere() ? intersect_sphere(offset, shape.radius, ray.direction, starts_on_it)
                           : intersect_plane(offset, shape.plane_normal, ray.direction, starts_on_it);
}

/// The distance to the first hit, by marching the signed distance alone. A convex shape lies wholly behind
/// the tangent plane at its nearest point, so a step may go all the way to that plane. That converges in a
/// few steps even at a silhouette, where plain sphere tracing takes hundreds. A ray inside a sphere is
/// marched back from beyond it.
WG_HOST_DEVICE inline float march(const Shape& shape, const Ray& ray, bool starts_on_it, int steps) {
  const bool inside =
      starts_on_it ? dot(shape.normal(ray.origin), ray.direction) < 0 : shape.signed_distance(ray.origin) < 0;
  if (starts_on_it && !(inside && shape.is_sphere())) {
    return no_hit;
  }
  const float side = inside && !shape.is_sphere() ? -1.0F : 1.0F;
  const float way = inside && shape.is_sphere() ? -1.0F : 1.0F;

  // Work relative to the shape, so that rounding does not grow with the distance from the world's origin.
  const Shape centered{{}, shape.radius, shape.plane_normal};
  const Ray local{.origin = ray.origin - shape.point, .direction = ray.direction};
  const float extent = length(local.origin);

  float travelled = way < 0 ? 2.5F * shape.radius : 0;
  for (int step = 0; step < steps; ++step) {
    const Vec3 place = local.at(travelled);
    const float distance = side * centered.signed_distance(place);
    const float approach = -way * side * dot(centered.normal(place), ray.direction);
    if (step > 0 && distance <= 2 * std::numeric_limits<float>::epsilon() * (extent + travelled)) {
      return travelled > 0 ? travelled : no_hit;
    }
    if (approach <= 0) {
      return no_hit;
    }
    travelled += way * distance / approach;
  }
  return no_hit;
}

struct ShapeHit {
  float distance = no_hit;
  int shape = no_shape;
};

struct ShapeList {
  const Shape* shapes = nullptr;
  int count = 0;
  int march_steps = 0;  ///< 0 for exact intersections.

  /// A lower bound: generating the ray, and missing each shape.
  double flops_per_ray() const { return 25 + (march_steps > 0 ? 45.0 : 21.0) * count; }

  WG_HOST_DEVICE ShapeHit nearest(const Ray& ray) const {
    ShapeHit hit;
    for (int i = 0; i < count; ++i) {
      const Shape shape = shapes[i];
      const float distance = march_steps > 0 ? march(shape, ray, i == ray.from, march_steps)
                                             : intersect(shape, ray, i == ray.from);
      if (distance < hit.distance) {
        hit = {distance, i};
      }
    }
    return hit;
  }
};

}  // namespace warpglass::raytracer
