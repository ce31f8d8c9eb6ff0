#include "compute/cloth/view.hpp"

#include <algorithm>

#include "compute/cloth/parameters.hpp"

namespace warpglass::cloth {
namespace {

constexpr double fov_degrees = 32;
constexpr double radii_away = 3.1;

struct Box {
  Vec3d low;
  Vec3d high;

  void include(Vec3d place) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], place[axis]);
      high[axis] = std::max(high[axis], place[axis]);
    }
  }

  Vec3d center() const { return 0.5 * (low + high); }
  double diagonal() const { return length(high - low); }
};

double rounded(double value, double unit) {
  return std::round(value / unit) / std::round(1 / unit) + 0.0;
}

}  // namespace

Bounds scene_bounds(const Model& model) {
  Box box{model.sheets.front().origin, model.sheets.front().origin};
  for (const Sheet& sheet : model.sheets) {
    box.include(sheet.origin);
    box.include(sheet.far_corner());
  }
  const double size = box.diagonal();
  const Vec3d start = box.center();
  const Vec3d down = normalized(model.forces.gravity.as<double>());

  double drop = model.pins.empty() ? std::numeric_limits<double>::infinity() : 0.75 * size;
  for (const Collider& collider : model.colliders) {
    const Separation separation = collider.separation(start, 0, 0);
    if (collider.radius > 0 && collider.radius < 2 * size) {
      box.include(collider.point - collider.radius * Vec3d{1, 1, 1});
      box.include(collider.point + collider.radius * Vec3d{1, 1, 1});
    } else if (dot(down, separation.normal) < 0) {
      drop = std::min(drop, separation.gap / -dot(down, separation.normal));
    }
  }
  if (std::isfinite(drop)) {
    box.include(start + drop * down);
  }
  return {box.center(), 0.5 * box.diagonal(), model.pins.empty() && model.colliders.empty()};
}

MeshView mesh_view(const Entry& view, const Bounds& bounds) {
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
    const Bounds bounds = scene_bounds(read_model(scene));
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

}  // namespace warpglass::cloth
