#pragma once

#include <QPointF>
#include <QSizeF>

#include "compute/core/math/affine.hpp"

namespace warpglass {

/// An orthographic camera that orbits a point, so that one scale holds across the picture. Screen positions
/// are in the widget's coordinates.
class OrbitCamera {
 public:
  /// In degrees: about the up axis, from the front at −90; and above the level.
  struct Angles {
    double azimuth = -55;
    double elevation = 25;
  };

  void setScreen(QSizeF size) { screen_ = size.expandedTo({1, 1}); }
  void setUpAxis(int axis) { upAxis_ = axis; }
  void setAngles(Angles angles) { angles_ = angles; }
  void fit(const Bounds<double>& box);

  void orbit(QPointF pixels);
  void pan(QPointF pixels);
  /// Magnifies about a screen position.
  void zoom(double factor, QPointF about);

  Vec3d target() const { return target_; }
  Vec3d right() const;
  Vec3d up() const { return cross(toEye(), right()); }
  Vec3d toEye() const;
  QSizeF screen() const { return screen_; }
  double metresPerPixel() const { return metresPerPixel_; }

  QPointF project(Vec3d point) const;
  /// The screen's step for a metre in a direction.
  QPointF projectVector(Vec3d vector) const;
  /// The point under a screen position, at the target's depth.
  Vec3d unproject(QPointF position) const;

 private:
  /// Turns a direction in a frame with z up into the scene's.
  Vec3d fromZUp(Vec3d direction) const;

  QSizeF screen_{1, 1};
  int upAxis_ = 2;
  Angles angles_;
  Vec3d target_;
  double metresPerPixel_ = 1;
};

}  // namespace warpglass
