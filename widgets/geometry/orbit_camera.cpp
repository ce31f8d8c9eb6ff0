#include "widgets/geometry/orbit_camera.hpp"

#include <algorithm>

namespace warpglass {

Vec3d OrbitCamera::fromZUp(Vec3d direction) const {
  return upAxis_ == 2 ? direction : Vec3d{direction.x, direction.z, -direction.y};
}

Vec3d OrbitCamera::right() const {
  return fromZUp(euler_rotation({0, 0, angles_.azimuth}).y);
}

Vec3d OrbitCamera::toEye() const {
  return fromZUp(euler_rotation({0, -angles_.elevation, angles_.azimuth}).x);
}

void OrbitCamera::fit(const Bounds<double>& box) {
  constexpr double margin = 1.3;
  const double width = dot(box.size(), absolute(right())) / screen_.width();
  const double height = dot(box.size(), absolute(up())) / screen_.height();
  target_ = box.center();
  // Seen end on, a wire has no size.
  metresPerPixel_ = margin * std::max({width, height, 0.2 * length(box.size()) / screen_.height(), 1e-18});
}

void OrbitCamera::orbit(QPointF pixels) {
  constexpr double degreesPerPixel = 0.4;
  angles_ = {std::remainder(angles_.azimuth - degreesPerPixel * pixels.x(), 360),
             std::clamp(angles_.elevation + degreesPerPixel * pixels.y(), -90.0, 90.0)};
}

void OrbitCamera::pan(QPointF pixels) {
  target_ -= metresPerPixel_ * (pixels.x() * right() - pixels.y() * up());
}

void OrbitCamera::zoom(double factor, QPointF about) {
  const Vec3d before = unproject(about);
  metresPerPixel_ = std::clamp(metresPerPixel_ / factor, 1e-18, 1e12);
  target_ += before - unproject(about);
}

QPointF OrbitCamera::projectVector(Vec3d vector) const {
  return QPointF(dot(vector, right()), -dot(vector, up())) / metresPerPixel_;
}

QPointF OrbitCamera::project(Vec3d point) const {
  return 0.5 * QPointF(screen_.width(), screen_.height()) + projectVector(point - target_);
}

Vec3d OrbitCamera::unproject(QPointF position) const {
  return target_ + metresPerPixel_ * ((position.x() - 0.5 * screen_.width()) * right() -
                                      (position.y() - 0.5 * screen_.height()) * up());
}

}  // namespace warpglass
