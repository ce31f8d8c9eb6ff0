#pragma once

// What the mouse and the keys mean, in the viewport and the geometry view alike.

#include <QKeyEvent>
#include <QMouseEvent>

namespace warpglass {

inline constexpr double zoomPerNotch = 1.25;
/// A hand that shakes this far during a click does not move the view.
inline constexpr double clickSlopPixels = 3;

inline bool isPrimary(const QMouseEvent& event) {
  return event.buttons() == Qt::LeftButton && !event.modifiers().testFlag(Qt::ShiftModifier);
}

inline double notchesOf(const QWheelEvent& event) {
  return event.angleDelta().y() / static_cast<double>(QWheelEvent::DefaultDeltasPerStep);
}

/// The drag or the turn of the wheel that a key stands for.
struct KeyMotion {
  QPointF pixels;
  int zoomNotches;
  int scrollNotches;
};

inline KeyMotion motionOf(const QKeyEvent& event) {
  constexpr double stepPixels = 32;
  const auto direction = [&](Qt::Key more, Qt::Key less) {
    return (event.key() == more ? 1 : 0) - (event.key() == less ? 1 : 0);
  };
  return {stepPixels * QPointF(direction(Qt::Key_Left, Qt::Key_Right), direction(Qt::Key_Up, Qt::Key_Down)),
          direction(Qt::Key_Plus, Qt::Key_Minus) + (event.key() == Qt::Key_Equal ? 1 : 0),
          direction(Qt::Key_PageUp, Qt::Key_PageDown)};
}

}  // namespace warpglass
