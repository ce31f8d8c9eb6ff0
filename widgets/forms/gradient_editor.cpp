#include "widgets/forms/gradient_editor.hpp"

#include <QColorDialog>
#include <QMouseEvent>
#include <QPainter>

#include "compute/core/graphics/color.hpp"

namespace warpglass {
namespace {

constexpr std::size_t numbersInAStop = 4;
constexpr int handleRadius = 6;
constexpr int stripColors = 512;

Numbers linearNumbers(const QColor& color) {
  const auto part = [](float encoded) { return std::round(1e5 * linear_from_srgb(encoded)) / 1e5; };
  return {part(color.redF()), part(color.greenF()), part(color.blueF())};
}

}  // namespace

GradientEditor::GradientEditor(QWidget* parent) : QWidget(parent) {
  setFocusPolicy(Qt::StrongFocus);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  setAccessibleName(tr("Gradient"));
  setToolTip(
      tr("Click to add a stop, drag to move it, double-click for its colour, and right-click to remove it.\n"
         "Keys: Up and Down choose, Left and Right move, Enter colours, Insert adds and Delete removes."));
}

QSize GradientEditor::sizeHint() const {
  return {120, fontMetrics().height() + 3 * handleRadius};
}

void GradientEditor::setStops(const Numbers& stops) {
  stops_ = stops;
  chosen_ = chosen_ < count() ? chosen_ : 0;
  update();
}

std::size_t GradientEditor::count() const {
  return stops_.size() / numbersInAStop;
}

double GradientEditor::positionOf(std::size_t stop) const {
  return stops_[numbersInAStop * stop];
}

QColor GradientEditor::colorOf(std::size_t stop) const {
  const double* linear = &stops_[numbersInAStop * stop + 1];
  const Rgba color = encode_srgb(Vec3d{linear[0], linear[1], linear[2]}.as<float>());
  return {color.r, color.g, color.b};
}

double GradientEditor::xOf(double position) const {
  return std::lerp(handleRadius + 1.0, width() - handleRadius - 1.0, position);
}

double GradientEditor::positionAt(double x) const {
  return (x - xOf(0)) / (xOf(1) - xOf(0));
}

void GradientEditor::paintEvent(QPaintEvent* /*event*/) {
  if (count() == 0) {
    return;
  }
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  const std::vector<Rgba> colors = cyclic_gradient(stops_, stripColors);
  const double base = height() - handleRadius - 2.0;
  painter.drawImage(
      QRectF(xOf(0), 0, xOf(1) - xOf(0), base),
      QImage(reinterpret_cast<const uchar*>(colors.data()), stripColors, 1, QImage::Format_RGBX8888));
  for (std::size_t stop = 0; stop < count(); ++stop) {
    const bool marked = stop == chosen_ && hasFocus();
    painter.setPen(QPen(palette().color(marked ? QPalette::Highlight : QPalette::Text), marked ? 2.5 : 1));
    painter.setBrush(colorOf(stop));
    painter.drawEllipse(QPointF(xOf(positionOf(stop)), base), handleRadius - 0.5, handleRadius - 0.5);
  }
}

bool GradientEditor::chooseStopAt(double x) {
  double nearest = handleRadius;
  for (std::size_t stop = 0; stop < count(); ++stop) {
    if (const double distance = std::abs(xOf(positionOf(stop)) - x); distance < nearest) {
      nearest = distance;
      chosen_ = stop;
    }
  }
  update();
  return nearest < handleRadius;
}

void GradientEditor::mousePressEvent(QMouseEvent* event) {
  const bool onStop = chooseStopAt(event->position().x());
  if (event->button() == Qt::LeftButton && !onStop) {
    addStop(positionAt(event->position().x()));
  } else if (event->button() == Qt::RightButton && onStop) {
    removeChosen();
  }
}

void GradientEditor::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons() == Qt::LeftButton && count() > 0) {
    moveChosen(positionAt(event->position().x()), true);
  }
}

void GradientEditor::mouseReleaseEvent(QMouseEvent* /*event*/) {
  emit editFinished();
}

void GradientEditor::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton && chooseStopAt(event->position().x())) {
    recolorChosen();
  }
}

void GradientEditor::keyPressEvent(QKeyEvent* event) {
  constexpr double keyStep = 0.01;
  switch (count() == 0 ? Qt::Key_unknown : event->key()) {
    case Qt::Key_Left:
    case Qt::Key_Right:
      moveChosen(positionOf(chosen_) + (event->key() == Qt::Key_Left ? -keyStep : keyStep), false);
      break;
    case Qt::Key_Up:
    case Qt::Key_Down:
      chosen_ = (chosen_ + (event->key() == Qt::Key_Up ? count() - 1 : 1)) % count();
      update();
      break;
    case Qt::Key_Insert:
      addStop(std::fmod(positionOf(chosen_) + 5 * keyStep, 1));
      emit editFinished();
      break;
    case Qt::Key_Delete:
      removeChosen();
      break;
    case Qt::Key_Return:
    case Qt::Key_Enter:
      recolorChosen();
      break;
    default:
      QWidget::keyPressEvent(event);
  }
}

/// Adds a stop with the colour that was there, so the picture stays as it is.
void GradientEditor::addStop(double position) {
  if (stops_.size() + numbersInAStop > longest_number_list) {
    return;
  }
  const auto index = static_cast<std::size_t>(clamped(position * stripColors, 0.0, stripColors - 1.0));
  const Rgba there = count() == 0 ? Rgba{} : cyclic_gradient(stops_, stripColors)[index];
  const Numbers color = linearNumbers({there.r, there.g, there.b});
  chosen_ = count();
  stops_.push_back(0);
  stops_.insert(stops_.end(), color.begin(), color.end());
  moveChosen(position, true);
}

void GradientEditor::moveChosen(double position, bool continues) {
  stops_[numbersInAStop * chosen_] = std::round(1000 * clamped(position, 0.0, 1.0)) / 1000;
  emit edited(Numbers(stops_), continues);
}

void GradientEditor::removeChosen() {
  if (count() > 1) {
    Numbers fewer = stops_;
    const auto first = fewer.begin() + static_cast<std::ptrdiff_t>(numbersInAStop * chosen_);
    fewer.erase(first, first + numbersInAStop);
    emit edited(fewer, false);
  }
}

void GradientEditor::recolorChosen() {
  auto* dialog = new QColorDialog(colorOf(chosen_), this);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QColorDialog::colorSelected, this, [this](const QColor& color) {
    Numbers changed = stops_;
    std::ranges::copy(linearNumbers(color), &changed.at(numbersInAStop * chosen_ + 1));
    emit edited(changed, false);
  });
  dialog->open();
}

}  // namespace warpglass
