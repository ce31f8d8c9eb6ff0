#pragma once

#include <QPolygonF>
#include <QString>
#include <optional>

#include "compute/core/design/shapes.hpp"
#include "compute/core/design/transform.hpp"
#include "widgets/geometry/orbit_camera.hpp"

class QPainter;

namespace warpglass {

/// The handles that move, turn or size an item: one for each axis, of a fixed size on the screen.
class Handles {
 public:
  Handles(ItemTransform::Kind kind, const Bounds<double>& item, bool turnsByRightAngles,
          const OrbitCamera& camera)
      : kind_(kind), item_(item), turnsByRightAngles_(turnsByRightAngles), camera_(camera) {}

  /// A handle's line on the screen. It is empty if the handle cannot be dragged from this side.
  QPolygonF path(int axis) const;
  std::optional<int> axisAt(QPointF position) const;
  void paint(QPainter& painter, std::optional<int> active) const;

  /// Lets a drag snap to the faces of the other items' boxes.
  void snapTo(const SceneGeometry& geometry, const std::string& item, int axis);

  /// The transform for a drag. With a `step` above 0 it snaps: to a face if one is near, or else to the step.
  ItemTransform dragged(int axis, QPointF from, QPointF to, double step) const;
  /// A transform in a few words, such as "2 mm along x".
  QString describe(const ItemTransform& transform) const;

 private:
  /// The correction that puts the nearer of two coordinates on a face, if that is within a few pixels.
  std::optional<double> toFace(double first, double second) const;

  ItemTransform::Kind kind_;
  Bounds<double> item_;
  bool turnsByRightAngles_;
  OrbitCamera camera_;
  std::vector<double> faces_;
};

}  // namespace warpglass
