#include "widgets/viewport/viewport.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "widgets/viewport/annotations.hpp"
#include "widgets/viewport/frame_painters.hpp"
#include "widgets/viewport/navigation_input.hpp"
#include "widgets/viewport/overlay.hpp"

namespace warpglass {

struct Viewport::Painters {
  PicturePainter picture;
  std::optional<MeshPainter> mesh;
};

Viewport::Viewport(FrameExchange& frames, std::function<bool(const Gesture&)> navigate, QWidget* parent)
    : QOpenGLWidget(parent),
      frames_(frames),
      navigate_(std::move(navigate)),
      overlay_(new Overlay(this, [this](QPainter& painter) { paintOverlay(painter); })) {
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setCursor(Qt::CrossCursor);
  setAccessibleName(tr("Viewport"));
}

Viewport::~Viewport() {
  releasePainters();
}

void Viewport::releasePainters() {
  if (context() != nullptr) {
    disconnect(context(), nullptr, this, nullptr);
    makeCurrent();
    painters_.reset();
    doneCurrent();
  }
}

void Viewport::initializeGL() {
  // Moving to another window can replace the context. The frames live on, in the shared group.
  connect(context(), &QOpenGLContext::aboutToBeDestroyed, this, &Viewport::releasePainters);
  painters_ = std::make_unique<Painters>();
}

void Viewport::resizeGL(int /*width*/, int /*height*/) {
  overlay_->setGeometry(rect());
}

void Viewport::paintGL() {
  QOpenGLExtraFunctions& gl = *context()->extraFunctions();
  gl.glClearColor(0.055F, 0.063F, 0.082F, 1);
  gl.glClear(GL_COLOR_BUFFER_BIT);
  SharedFrame* frame = frames_.latest();
  if (frame == nullptr || frame->isSpatial) {
    return;
  }
  layout_ = frame->layout;
  // Updating a GL widget does not repaint its children.
  if (frame->notes.color_bar != notes_.color_bar) {
    overlay_->update();
  }
  notes_ = frame->notes;
  emit captionChanged(QString::fromStdString(notes_.caption));

  if (layout_.mesh) {
    auto& mesh = painters_->mesh;
    (mesh ? *mesh : mesh.emplace()).paint(*frame, sizeInDevicePixels(), defaultFramebufferObject());
  } else {
    painters_->picture.paint(*frame, picturePixels(), sizeInDevicePixels());
  }

  frame->markRead(gl);
}

void Viewport::paintOverlay(QPainter& painter) const {
  if (notes_.color_bar) {
    paintColorBar(painter, rect(), *notes_.color_bar);
  }
  const QRect room = roomForPicture();
  paintLabel(painter, room, Qt::AlignLeft | Qt::AlignBottom, reading_);
  if (!preview_.isNull()) {
    QRect place({}, preview_.size().boundedTo(preview_.size().scaled(room.size() / 2, Qt::KeepAspectRatio)));
    place.moveBottomRight(room.bottomRight() - QPoint(8, 8));
    painter.drawImage(place, preview_);
    painter.setPen(Qt::white);
    painter.drawRect(place);
  }
}

void Viewport::setReading(const QString& text) {
  if (text != reading_) {
    reading_ = text;
    overlay_->update();
  }
}

void Viewport::setPreview(const QImage& picture) {
  if (!picture.isNull() || !preview_.isNull()) {
    preview_ = picture;
    overlay_->update();
  }
}

void Viewport::resetView() {
  viewCenter_ = {};
  viewZoom_ = 1;
  update();
}

QSize Viewport::sizeInDevicePixels() const {
  return size() * devicePixelRatioF();
}

QRect Viewport::roomForPicture() const {
  return rect().adjusted(0, 0, notes_.color_bar ? -colorBarWidth(fontMetrics().height()) : 0, 0);
}

/// Whole device pixels, so that a picture of the viewport's size is shown pixel for pixel at any scale
/// factor.
QRect Viewport::picturePixels() const {
  const QSize room = roomForPicture().size() * devicePixelRatioF();
  if (layout_.mesh || layout_.width == 0) {
    return {{}, room};
  }
  const QSizeF size = viewZoom_ * QSizeF(layout_.width, layout_.height).scaled(room, Qt::KeepAspectRatio);
  const QPointF corner = 0.5 * QPointF(room.width() - size.width() - size.height() * viewCenter_.x,
                                       room.height() - size.height() + size.height() * viewCenter_.y);
  return {corner.toPoint(), size.toSize().expandedTo({1, 1})};
}

QRectF Viewport::pictureArea() const {
  const QRectF pixels = picturePixels();
  return {pixels.topLeft() / devicePixelRatioF(), pixels.size() / devicePixelRatioF()};
}

PicturePoint Viewport::picturePoint(QPointF position) const {
  const QRectF area = pictureArea();
  const QPointF offset = (position - area.center()) / (0.5 * area.height());
  return {offset.x(), -offset.y()};
}

void Viewport::perform(const Gesture& gesture) {
  if (navigate_(gesture)) {
    return;
  }
  if (gesture.kind == Gesture::Kind::zoom) {
    const double zoom = std::clamp(viewZoom_ * gesture.amount, 0.25, 256.0);
    viewCenter_ = {std::lerp(gesture.at.x, viewCenter_.x, viewZoom_ / zoom),
                   std::lerp(gesture.at.y, viewCenter_.y, viewZoom_ / zoom)};
    viewZoom_ = zoom;
  } else {
    viewCenter_ = {viewCenter_.x - gesture.moved.x, viewCenter_.y - gesture.moved.y};
  }
  update();
}

void Viewport::drag(Gesture::Kind kind, QPointF from, QPointF to) {
  const PicturePoint start = picturePoint(from);
  const PicturePoint end = picturePoint(to);
  perform({.kind = kind, .at = end, .moved = {end.x - start.x, end.y - start.y}});
}

void Viewport::mousePressEvent(QMouseEvent* event) {
  dragging_ = false;
  lastMouse_ = heldMouse_ = event->position();
  emit gestureFinished();
  if (mayHold_) {
    emit released(false);  // a second button ends the first one's drag
  }
  mayHold_ = offersGrabs_ && isPrimary(*event);
  if (mayHold_) {
    ++unansweredGrabs_;
    emit grabbed(picturePoint(lastMouse_));
  }
}

void Viewport::answerGrab(bool holds) {
  if (--unansweredGrabs_ == 0 && !holds && std::exchange(mayHold_, false) && heldMouse_ != lastMouse_) {
    drag(Gesture::Kind::drag, std::exchange(lastMouse_, heldMouse_), heldMouse_);
  }
}

void Viewport::mouseMoveEvent(QMouseEvent* event) {
  dragging_ = dragging_ || (event->position() - lastMouse_).manhattanLength() > clickSlopPixels;
  if (event->buttons() != Qt::NoButton && dragging_ && mayHold_) {
    heldMouse_ = event->position();
    emit draggedTo(picturePoint(heldMouse_));
  } else if (event->buttons() != Qt::NoButton && dragging_) {
    drag(isPrimary(*event) ? Gesture::Kind::drag : Gesture::Kind::secondary_drag, lastMouse_,
         event->position());
    lastMouse_ = event->position();
  }
  emit hovered(picturePoint(event->position()));
}

void Viewport::mouseReleaseEvent(QMouseEvent* event) {
  emit gestureFinished();
  if (mayHold_) {
    emit released(!dragging_);
  }
  if (event->button() == Qt::LeftButton && !dragging_) {
    emit clicked(picturePoint(event->position()));
  }
}

void Viewport::wheelEvent(QWheelEvent* event) {
  const double notches = notchesOf(*event);
  const PicturePoint at = picturePoint(event->position());
  if (event->modifiers().testFlag(Qt::ShiftModifier)) {
    perform({.kind = Gesture::Kind::scroll, .at = at, .amount = notches});
  } else {
    perform({.kind = Gesture::Kind::zoom, .at = at, .amount = std::pow(zoomPerNotch, notches)});
  }
}

void Viewport::keyPressEvent(QKeyEvent* event) {
  const QPointF middle = roomForPicture().center();
  const auto [step, zoom, scroll] = motionOf(*event);
  if (!step.isNull()) {
    const bool primary = !event->modifiers().testFlag(Qt::ShiftModifier);
    drag(primary ? Gesture::Kind::drag : Gesture::Kind::secondary_drag, middle, middle + step);
  } else if (zoom != 0) {
    perform({.kind = Gesture::Kind::zoom, .at = viewCenter_, .amount = std::pow(zoomPerNotch, zoom)});
  } else if (scroll != 0) {
    perform({.kind = Gesture::Kind::scroll, .amount = 1.0 * scroll});
  } else {
    QOpenGLWidget::keyPressEvent(event);
  }
}

void Viewport::leaveEvent(QEvent* /*event*/) {
  emit hovered(std::nullopt);
  emit gestureFinished();
}

}  // namespace warpglass
