#include "compute/raytracer/scene/navigation.hpp"

#include "compute/raytracer/scene/design.hpp"
#include "compute/raytracer/scene/model_fixtures.hpp"

namespace warpglass::raytracer {
namespace {

/// Rodrigues' formula.
Vec3d rotated(Vec3d vector, Vec3d axis, double angle) {
  return std::cos(angle) * vector + std::sin(angle) * cross(axis, vector) +
         (1 - std::cos(angle)) * dot(axis, vector) * axis;
}

}  // namespace

void set_point(Scene& scene, const char* path, Vec3d point, double distance) {
  const double scale = std::pow(10.0, std::ceil(4 - std::log10(distance)));
  const auto rounded = [&](double value) { return std::round(value * scale) / scale + 0.0; };
  scene.set(path, Numbers{rounded(point.x), rounded(point.y), rounded(point.z)});
}

bool navigate(Scene& scene, const Gesture& gesture) {
  constexpr double radians_per_half_height = 1.5;
  constexpr double nearest_to_pole = 0.02;
  if (gesture.kind != Gesture::Kind::drag && gesture.kind != Gesture::Kind::secondary_drag &&
      gesture.kind != Gesture::Kind::zoom) {
    return true;
  }
  adopt_model_camera(scene);
  const Entry camera = scene.entry("camera");
  const Vec3d up = camera.direction("up");
  Vec3d target = camera.vector("look_at");
  Vec3d offset = camera.vector("position") - target;
  const Vec3d right = normalized(cross(up, offset));

  if (gesture.kind == Gesture::Kind::drag) {
    const double from_pole = std::acos(clamped(dot(normalized(offset), up), -1.0, 1.0));
    const double tilted =
        clamped(from_pole + radians_per_half_height * gesture.moved.y, nearest_to_pole, pi - nearest_to_pole);
    offset =
        rotated(rotated(offset, right, tilted - from_pole), up, -radians_per_half_height * gesture.moved.x);
  } else if (gesture.kind == Gesture::Kind::secondary_drag) {
    const double reach = length(offset) * std::tan(camera.number("fov_degrees") * pi / 360);
    target -= reach * (gesture.moved.x * right + gesture.moved.y * cross(normalized(offset), right));
    set_point(scene, "camera.look_at", target, length(offset));
  } else {
    offset = clamped(length(offset) / gesture.amount, 1e-6, 1e8) * normalized(offset);
  }
  set_point(scene, "camera.position", target + offset, length(offset));
  return true;
}

void fit_camera(Scene& scene) {
  adopt_model_camera(scene);
  const Bounds<double> bounds = bounds_of_objects(scene);
  const Entry camera = scene.entry("camera");
  const double distance = 0.5 * length(bounds.size()) / std::sin(camera.number("fov_degrees") * pi / 360);
  const Vec3d position =
      bounds.center() + distance * normalized(camera.vector("position") - camera.vector("look_at"));
  set_point(scene, "camera.position", position, distance);
  set_point(scene, "camera.look_at", bounds.center(), distance);
}

void animate(Scene& scene, double phase) {
  if (const Entry render = scene.entry("render"); render.number("video_seconds") > 0) {
    scene.set("render.time", render.number("time") + phase * render.number("video_seconds"));
    return;
  }
  adopt_model_camera(scene);
  const Entry camera = scene.entry("camera");
  const Vec3d offset = camera.vector("position") - camera.vector("look_at");
  set_point(scene, "camera.position",
            camera.vector("look_at") + rotated(offset, camera.direction("up"), 2 * pi * phase),
            length(offset));
}

}  // namespace warpglass::raytracer
