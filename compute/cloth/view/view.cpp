#include "compute/cloth/view/view.hpp"

#include <algorithm>

#include "compute/cloth/scene/parameters.hpp"
#include "compute/cloth/scene/spec.hpp"

namespace warpglass::cloth {
namespace {

constexpr double fov_degrees = 32;
constexpr double radii_away = 3.1;

double rounded(double value, double unit) {
  return std::round(value / unit) / std::round(1 / unit) + 0.0;
}

using Box = Bounds<double>;

/// Estimates where the cloth will go. `bodies` is its box at the start, and `others` that of what else must
/// be seen.
BoundingSphere likely_bounds(const Box& bodies, Box others, Vec3 gravity, bool is_pinned,
                             const std::vector<Collider>& colliders) {
  const bool is_free = !is_pinned && colliders.empty() && others.is_empty();
  const double size = length(bodies.size());
  const Vec3d start = bodies.center();
  const Vec3d down = normalized(gravity.as<double>());

  double drop = is_pinned ? 0.75 * size : std::numeric_limits<double>::infinity();
  for (const Collider& collider : colliders) {
    const Separation separation = collider.separation(start, 0, 0);
    if (collider.radius > 0 && collider.radius < 2 * size) {
      others = others.with(Box{collider.point, collider.point}.grown(collider.radius));
    } else if (dot(down, separation.normal) < 0) {
      drop = std::min(drop, separation.gap / -dot(down, separation.normal));
    }
  }
  const Box all = bodies.with(others).with(std::isfinite(drop) ? start + drop * down : start);
  return {all.center(), 0.5 * length(all.size()), is_free};
}

}  // namespace

BoundingSphere scene_bounds(const ClothSpec& spec) {
  Box bodies;
  for (const Body& body : spec.bodies) {
    bodies = bodies.with(body.mesh_source.bounds());
  }
  // A floor may be far larger than what happens on it.
  const Box near = bodies.grown(2 * length(bodies.size()));
  Box others;
  std::vector<Collider> colliders;
  for (const ColliderSpec& obstacle : spec.obstacles) {
    if (obstacle.mesh_source) {
      const Box box = obstacle.mesh_source->bounds();
      others = others.with(component_min(component_max(box.low, near.low), near.high))
                   .with(component_max(component_min(box.high, near.high), near.low));
    } else {
      colliders.push_back(obstacle.smooth);
    }
  }
  BoundingSphere bounds =
      likely_bounds(bodies, others, spec.settings.forces.gravity, !spec.pins.empty(), colliders);
  // An animated figure may walk anywhere.
  bounds.follow_cloth =
      bounds.follow_cloth || std::ranges::any_of(spec.obstacles, [](const ColliderSpec& obstacle) {
        return obstacle.playback.samples > 0;
      });
  return bounds;
}

MeshView mesh_view(const Entry& view, const BoundingSphere& bounds) {
  const double azimuth = view.number("azimuth_degrees") * pi / 180;
  const double elevation = view.number("elevation_degrees") * pi / 180;
  const Vec3d away{std::sin(azimuth) * std::cos(elevation), std::sin(elevation),
                   std::cos(azimuth) * std::cos(elevation)};
  const Vec3d target = bounds.center + view.vector("shift");
  const double distance = radii_away * bounds.radius / view.number("zoom");
  return {Camera::looking(target + distance * away, target, {0, 1, 0}, fov_degrees),
          bounds.center.as<float>(), static_cast<float>(bounds.radius)};
}

bool navigate(Scene& scene, const Gesture& gesture) {
  constexpr double degrees_per_half_height = 90;
  const Entry view = scene.entry("view");
  if (gesture.kind == Gesture::Kind::drag) {
    const double azimuth = view.number("azimuth_degrees") - degrees_per_half_height * gesture.moved.x;
    const double elevation = view.number("elevation_degrees") - degrees_per_half_height * gesture.moved.y;
    scene.set("view.azimuth_degrees", rounded(std::remainder(azimuth, 360), 0.01));
    scene.set("view.elevation_degrees",
              rounded(clamped(elevation, elevation_range.low, elevation_range.high), 0.01));
  } else if (gesture.kind == Gesture::Kind::secondary_drag) {
    const BoundingSphere bounds = scene_bounds(read_spec(scene));
    const Camera camera = mesh_view(view, bounds).camera;
    const double reach = radii_away * bounds.radius / view.number("zoom") * camera.tan_half_fov;
    const Vec3d shift = view.vector("shift") - reach * (gesture.moved.x * camera.right.as<double>() +
                                                        gesture.moved.y * camera.up.as<double>());
    scene.set("view.shift", Numbers{rounded(shift.x, 1e-6), rounded(shift.y, 1e-6), rounded(shift.z, 1e-6)});
  } else if (gesture.kind == Gesture::Kind::zoom) {
    scene.set("view.zoom",
              rounded(clamped(view.number("zoom") * gesture.amount, zoom_range.low, zoom_range.high), 1e-4));
  }
  return true;
}

void fit_view(Scene& scene) {
  scene.set("view.zoom", 1.0);
  scene.set("view.shift", Numbers{0, 0, 0});
}

}  // namespace warpglass::cloth
