#include "widgets/geometry/geometry_view.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "widgets/geometry/field_painter.hpp"
#include "widgets/geometry/guides.hpp"
#include "widgets/geometry/shape_painter.hpp"
#include "widgets/viewport/annotations.hpp"
#include "widgets/viewport/navigation_input.hpp"
#include "widgets/viewport/overlay.hpp"

namespace warpglass {

struct GeometryView::Painters {
  ShapePainter shapes;
  FieldPainter field;
};

GeometryView::GeometryView(FrameExchange& frames, QWidget* parent)
    : QOpenGLWidget(parent),
      frames_(frames),
      overlay_(new Overlay(this, [this](QPainter& painter) { paintOverlay(painter); })) {
  QSurfaceFormat multisampled = format();
  multisampled.setSamples(4);
  setFormat(multisampled);
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setAccessibleName(tr("Geometry"));
}

GeometryView::~GeometryView() {
  releasePainters();
}

void GeometryView::redraw() {
  if (isFitted_ && !geometry_.bounds.is_empty()) {
    Bounds<double> box = geometry_.bounds;
    for (const SceneShape& shape : resultShapes_) {
      box = box.with(shape.mesh->bounds.moved(shape.placement));
    }
    camera_.fit(box);
  }
  update();
  overlay_->update();
}

void GeometryView::display(SceneGeometry geometry) {
  geometry_ = std::move(geometry);
  camera_.setUpAxis(geometry_.up_axis);
  shapesAreLoaded_ = false;
  drag_.reset();
  select(selection_, freedom_);
}

void GeometryView::setResultShapes(std::vector<SceneShape> shapes) {
  resultShapes_ = std::move(shapes);
  shapesAreLoaded_ = false;
  redraw();
}

void GeometryView::setFieldShown(bool shown) {
  showsField_ = shown;
  update();
}

void GeometryView::select(std::string item, Freedom freedom) {
  selection_ = std::move(item);
  selectionBounds_ = geometry_.bounds_of(selection_);
  freedom_ = freedom;
  redraw();
}

void GeometryView::setTool(Tool tool) {
  tool_ = tool;
  rulerEnds_.clear();
  drag_.reset();
  setCursor(tool == Tool::ruler ? Qt::CrossCursor : Qt::ArrowCursor);
  redraw();
}

void GeometryView::setCut(std::optional<CuttingPlane> cut) {
  cut_ = cut;
  redraw();
}

void GeometryView::setGridShown(bool shown) {
  showsGrid_ = shown;
  redraw();
}

void GeometryView::fit() {
  isFitted_ = true;
  redraw();
}

void GeometryView::lookFrom(OrbitCamera::Angles angles) {
  camera_.setAngles(angles);
  fit();
}

std::optional<Handles> GeometryView::handles() const {
  const bool isFree =
      std::array{freedom_.moves, freedom_.turns, freedom_.sizes, false}.at(static_cast<std::size_t>(tool_));
  if (!isFree || selectionBounds_.is_empty()) {
    return std::nullopt;
  }
  return Handles(static_cast<ItemTransform::Kind>(tool_), selectionBounds_, freedom_.turns_by_right_angles,
                 camera_);
}

QString GeometryView::reading() const {
  if (drag_) {
    return drag_->handles.describe(drag_->transform);
  }
  if (tool_ == Tool::ruler) {
    return rulerEnds_.size() == 2 ? rulerText(rulerEnds_[0], rulerEnds_[1])
                                  : tr("Click two points to measure between them.");
  }
  return QString::fromStdString(geometry_.note);
}

void GeometryView::releasePainters() {
  if (context() != nullptr) {
    disconnect(context(), nullptr, this, nullptr);
    makeCurrent();
    painters_.reset();
    doneCurrent();
  }
}

void GeometryView::initializeGL() {
  connect(context(), &QOpenGLContext::aboutToBeDestroyed, this, &GeometryView::releasePainters);
  painters_ = std::make_unique<Painters>();
  shapesAreLoaded_ = false;
}

void GeometryView::resizeEvent(QResizeEvent* event) {
  overlay_->setGeometry(rect());
  camera_.setScreen(size());
  redraw();
  QOpenGLWidget::resizeEvent(event);
}

void GeometryView::loadShapes() {
  const Bounds<double> bounds =
      geometry_.bounds.is_empty() ? Bounds<double>{{}, {1, 1, 1}} : geometry_.bounds;
  space_ = {bounds.center(), 0.5 * length(bounds.size()), length(bounds.size())};
  std::vector<const SceneShape*> all;
  for (const std::vector<SceneShape>* shapes : {&geometry_.shapes, &resultShapes_}) {
    for (const SceneShape& shape : *shapes) {
      const Bounds<double> box = shape.mesh->bounds.moved(shape.placement);
      space_.reach = std::max(space_.reach, length(box.center() - space_.origin) + 0.5 * length(box.size()));
      all.push_back(&shape);
    }
  }
  painters_->shapes.load(all, space_);
  shapesAreLoaded_ = true;
}

void GeometryView::paintField() {
  SharedFrame* frame = showsField_ ? frames_.latest() : nullptr;
  const bool hasField = frame != nullptr && frame->isSpatial;
  if (hasField) {
    painters_->field.paint(*frame, space_, camera_, cut_);
    frame->markRead(*context()->extraFunctions());
  }
  emit captionChanged(hasField ? QString::fromStdString(frame->notes.caption) : QString());
  const std::optional<ColorBar> bar = hasField ? frame->notes.color_bar : std::nullopt;
  if (std::exchange(colorBar_, bar) != bar) {
    overlay_->update();
  }
}

void GeometryView::paintGL() {
  using Layer = ShapePainter::Layer;
  if (!shapesAreLoaded_) {
    loadShapes();
  }
  QOpenGLExtraFunctions& gl = *context()->extraFunctions();
  gl.glClearColor(0.11F, 0.125F, 0.155F, 1);
  gl.glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  gl.glEnable(GL_DEPTH_TEST);
  gl.glDepthFunc(GL_LEQUAL);
  gl.glEnable(GL_BLEND);
  gl.glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);

  const ShapePainter::View view{camera_, cut_, selection_, drag_ ? drag_->transform.map() : Affine<double>{}};
  painters_->shapes.paint(Layer::opaque, view);
  painters_->shapes.paint(Layer::translucent, view);
  paintField();
  painters_->shapes.paint(Layer::shell, view);
  painters_->shapes.paint(Layer::marker, view);
  gl.glDisable(GL_BLEND);
  gl.glDisable(GL_DEPTH_TEST);
}

void GeometryView::paintOverlay(QPainter& painter) const {
  painter.setRenderHint(QPainter::Antialiasing);
  if (showsGrid_) {
    paintGridLines(painter, camera_, geometry_, cut_);
  }
  if (!selectionBounds_.is_empty()) {
    paintBox(painter, camera_, selectionBounds_, drag_ ? drag_->transform.map() : Affine<double>{});
  }
  if (const std::optional<Handles> shown = handles()) {
    shown->paint(painter, drag_ ? drag_->transform.axis : hoveredAxis_);
  }
  paintRuler(painter, camera_, rulerEnds_);
  paintTriad(painter, camera_);
  paintScale(painter, camera_);
  if (colorBar_) {
    paintColorBar(painter, rect(), *colorBar_);
  }
  paintLabel(painter, rect(), Qt::AlignLeft | Qt::AlignTop, reading());
}

PickRay GeometryView::rayAt(QPointF position) const {
  const double pixels = tool_ == Tool::ruler ? 10 : 4;
  return {camera_.unproject(position), -camera_.toEye(), pixels * camera_.metresPerPixel(), cut_};
}

/// Ctrl turns snapping off, or on.
double GeometryView::snapStep(Qt::KeyboardModifiers modifiers) const {
  constexpr double stepPixels = 10;
  if (snapStep_.has_value() == modifiers.testFlag(Qt::ControlModifier)) {
    return 0;
  }
  return snapStep_ > 0 ? *snapStep_ : roundLength(stepPixels * camera_.metresPerPixel());
}

void GeometryView::click(QPointF position) {
  if (tool_ == Tool::ruler) {
    rulerEnds_.resize(rulerEnds_.size() % 2);
    rulerEnds_.push_back(snap_point(geometry_, rayAt(position)).value_or(camera_.unproject(position)));
    return;
  }
  // A click on the selection goes on to what is behind it.
  const std::vector<PickHit> hits = pick_items(geometry_, rayAt(position));
  const auto current = std::ranges::find(hits, selection_, &PickHit::item);
  const bool goesOn = current != hits.end() && (position - lastClick_).manhattanLength() <= clickSlopPixels;
  lastClick_ = position;
  emit picked(hits.empty() ? "" : hits[goesOn ? (current - hits.begin() + 1) % hits.size() : 0].item);
}

void GeometryView::mousePressEvent(QMouseEvent* event) {
  pressedAt_ = lastMouse_ = event->position();
  hasMoved_ = false;
  drag_.reset();
  std::optional<Handles> shown = isPrimary(*event) ? handles() : std::nullopt;
  if (const auto axis = shown ? shown->axisAt(pressedAt_) : std::nullopt) {
    shown->snapTo(geometry_, selection_, *axis);
    drag_ = {*shown, shown->dragged(*axis, pressedAt_, pressedAt_, 0)};
    drag_->transform.amount = tool_ == Tool::size ? 1 : 0;
  }
}

void GeometryView::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons() == Qt::NoButton) {
    const std::optional<Handles> shown = handles();
    const std::optional<int> axis = shown ? shown->axisAt(event->position()) : std::nullopt;
    if (std::exchange(hoveredAxis_, axis) != axis) {
      overlay_->update();
    }
    return;
  }
  hasMoved_ = hasMoved_ || (event->position() - pressedAt_).manhattanLength() > clickSlopPixels;
  if (!hasMoved_) {
    return;
  }
  const QPointF step = event->position() - std::exchange(lastMouse_, event->position());
  isFitted_ = false;
  if (drag_) {
    drag_->transform =
        drag_->handles.dragged(drag_->transform.axis, pressedAt_, lastMouse_, snapStep(event->modifiers()));
  } else {
    isPrimary(*event) ? camera_.orbit(step) : camera_.pan(step);
  }
  redraw();
}

void GeometryView::mouseReleaseEvent(QMouseEvent* event) {
  const std::optional<Drag> drag = std::exchange(drag_, std::nullopt);
  if (drag && hasMoved_) {
    emit transformed(std::string(selection_), drag->transform);
  } else if (event->button() == Qt::LeftButton && !hasMoved_) {
    click(event->position());
  }
  redraw();
}

void GeometryView::wheelEvent(QWheelEvent* event) {
  if (!drag_) {
    isFitted_ = false;
    camera_.zoom(std::pow(zoomPerNotch, notchesOf(*event)), event->position());
    redraw();
  }
}

void GeometryView::keyPressEvent(QKeyEvent* event) {
  const KeyMotion motion = motionOf(*event);
  if (event->key() == Qt::Key_Escape) {
    drag_.reset();
    rulerEnds_.clear();
  } else if (!motion.pixels.isNull() || motion.zoomNotches != 0) {
    isFitted_ = false;
    event->modifiers().testFlag(Qt::ShiftModifier) ? camera_.pan(motion.pixels)
                                                   : camera_.orbit(motion.pixels);
    camera_.zoom(std::pow(zoomPerNotch, motion.zoomNotches), QRectF(rect()).center());
  } else {
    QOpenGLWidget::keyPressEvent(event);
  }
  redraw();
}

}  // namespace warpglass
