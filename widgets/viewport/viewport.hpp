#pragma once

#include <QImage>
#include <QOpenGLWidget>
#include <functional>
#include <memory>
#include <optional>

#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass {

class FrameExchange;

/// Shows the latest frame, and turns the mouse and the arrow keys into gestures.
class Viewport : public QOpenGLWidget {
  Q_OBJECT

 public:
  /// `navigate` returns false to let the viewport pan and zoom the picture itself.
  Viewport(FrameExchange& frames, std::function<bool(const Gesture&)> navigate, QWidget* parent = nullptr);
  ~Viewport() override;

  /// The value under the cursor.
  void setReading(const QString& text);
  QString reading() const { return reading_; }

  /// A small picture in the bottom right corner, unless it is null.
  void setPreview(const QImage& picture);

  /// Whether a press must first ask, by `grabbed`, if there is something to drag. If not, a drag moves the
  /// view.
  void offerGrabs(bool offered) { offersGrabs_ = offered; }
  void answerGrab(bool holds);

  /// Undoes the viewport's own pan and zoom.
  void resetView();

  /// Where the picture is, in the widget's coordinates. A mesh fills the widget.
  QRectF pictureArea() const;
  PicturePoint picturePoint(QPointF position) const;

  QSize sizeInDevicePixels() const;
  QSize minimumSizeHint() const override { return {320, 200}; }

 signals:
  void hovered(std::optional<warpglass::PicturePoint> point);
  void captionChanged(const QString& caption);
  void gestureFinished();

  /// The left button went down and up again without dragging.
  void clicked(warpglass::PicturePoint point);

  void grabbed(warpglass::PicturePoint point);
  void draggedTo(warpglass::PicturePoint point);
  void released(bool wasClick);

 protected:
  void initializeGL() override;
  void paintGL() override;
  void resizeGL(int width, int height) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  struct Painters;

  void paintOverlay(QPainter& painter) const;
  QRect roomForPicture() const;
  QRect picturePixels() const;
  void drag(Gesture::Kind kind, QPointF from, QPointF to);
  void perform(const Gesture& gesture);
  void releasePainters();

  FrameExchange& frames_;
  std::function<bool(const Gesture&)> navigate_;
  std::unique_ptr<Painters> painters_;
  QWidget* overlay_;

  FrameLayout layout_;
  FrameNotes notes_;
  QString reading_;
  QImage preview_;
  QPointF lastMouse_;
  bool dragging_ = false;
  bool offersGrabs_ = false;
  int unansweredGrabs_ = 0;
  bool mayHold_ = false;  ///< True from a press until the worker answers that there is nothing to drag.
  QPointF heldMouse_;
  PicturePoint viewCenter_;
  double viewZoom_ = 1;
};

}  // namespace warpglass
