#include "app/profile/timeline_view.hpp"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>

#include "compute/charts/svg.hpp"
#include "compute/core/text.hpp"
#include "widgets/plain_text.hpp"
#include "widgets/theme.hpp"

namespace warpglass {
namespace {

constexpr int namesWidth = 170;
constexpr double shortestSpan = 1e-6;
constexpr double zoomStep = 1.4;

QColor colorOf(const std::string& category) {
  constexpr std::array categories{"kernel", "copy", "call", "wait", "range", "fault"};
  const auto* found = std::find(categories.begin(), categories.end(), category);
  return found == categories.end() ? QColor(Qt::gray) : seriesColor(found - categories.begin());
}

/// The first slice that ends at or after a time.
auto firstSliceFrom(const lab::profiler::Timeline::Track& track, double time) {
  return std::partition_point(track.slices.begin(), track.slices.end(),
                              [&](const auto& slice) { return slice.start + slice.seconds < time; });
}

}  // namespace

TimelineView::TimelineView(QWidget* parent) : QWidget(parent) {
  setAccessibleName(tr("Timeline"));
  setFocusPolicy(Qt::StrongFocus);
  setMinimumWidth(2 * namesWidth);
}

void TimelineView::setTimeline(Timeline timeline) {
  constexpr std::size_t framesShown = 3;
  timeline_ = std::move(timeline);
  first_ = timeline_.tracks.empty() ? 0 : timeline_.tracks.front().slices.front().start;
  last_ = first_ + shortestSpan;
  for (const Timeline::Track& track : timeline_.tracks) {
    first_ = std::min(first_, track.slices.front().start);
    last_ = std::max(last_, track.slices.back().start + track.slices.back().seconds);
  }
  setMinimumHeight(rowHeight() * static_cast<int>(timeline_.tracks.size() + 1));
  setVisibleRange(first_, last_ - first_);
  if (!timeline_.tracks.empty() &&
      timeline_.labels[timeline_.tracks.front().slices.front().label].category == "frame") {
    const auto& frames = timeline_.tracks.front().slices;
    const Timeline::Slice& opening = frames[frames.size() > 2 * framesShown ? frames.size() / 2 : 0];
    const Timeline::Slice& closing = *std::min(&opening + framesShown - 1, &frames.back());
    setVisibleRange(opening.start, closing.start + closing.seconds - opening.start);
  }
}

int TimelineView::rowHeight() const {
  return fontMetrics().height() + 10;
}

double TimelineView::timeAt(double x) const {
  return from_ + span_ * (x - namesWidth) / (width() - namesWidth);
}

double TimelineView::xOf(double time) const {
  return namesWidth + (time - from_) / span_ * (width() - namesWidth);
}

void TimelineView::setVisibleRange(double from, double span) {
  span_ = std::max(shortestSpan, std::min(span, last_ - first_));
  from_ = std::max(first_, std::min(from, last_ - span_));
  update();
}

void TimelineView::zoom(double factor, double aboutTime) {
  const double span = std::max(shortestSpan, span_ / factor);
  setVisibleRange(aboutTime - (aboutTime - from_) * span / span_, span);
}

const TimelineView::Timeline::Slice* TimelineView::sliceAt(QPoint position) const {
  constexpr int reach = 2;
  const int row = position.y() / rowHeight() - 1;
  if (row < 0 || row >= std::ssize(timeline_.tracks) || position.x() < namesWidth) {
    return nullptr;
  }
  const Timeline::Track& track = timeline_.tracks[row];
  const auto slice = firstSliceFrom(track, timeAt(position.x() - reach));
  return slice != track.slices.end() && slice->start <= timeAt(position.x() + reach) ? &*slice : nullptr;
}

void TimelineView::paintAxis(QPainter& painter) const {
  // Ticks count from the left edge, whose own time stands beside them.
  const Scale scale{0, span_, namesWidth, static_cast<double>(width()), false};
  painter.setPen(palette().color(QPalette::PlaceholderText));
  painter.drawText(QRect(6, 0, namesWidth, rowHeight()), Qt::AlignVCenter,
                   tr("From %1 s").arg(from_, 0, 'f', 6));
  for (const double tick : scale.ticks(110)) {
    const int x = qRound(scale(tick));
    painter.setPen(palette().color(QPalette::Mid));
    painter.drawLine(x, 0, x, height());
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(QRect(x + 4, 0, 100, rowHeight()), Qt::AlignVCenter,
                     QString::fromStdString(with_prefix(tick, "s")));
  }
}

void TimelineView::paintTrack(QPainter& painter, const Timeline::Track& track, int top) const {
  constexpr int narrowestLabel = 24;
  painter.setPen(palette().color(QPalette::Text));
  painter.drawText(
      QRect(6, top, namesWidth - 12, rowHeight()), Qt::AlignVCenter,
      fontMetrics().elidedText(QString::fromStdString(track.name), Qt::ElideMiddle, namesWidth - 12));
  painter.setPen(Qt::black);
  // Each step covers a pixel or more, however many slices are in view.
  for (auto slice = firstSliceFrom(track, from_);
       slice != track.slices.end() && slice->start < from_ + span_;) {
    const double left = std::clamp<double>(xOf(slice->start), namesWidth, width());
    const double right = std::max(left + 1, std::min<double>(xOf(slice->start + slice->seconds), width()));
    const QRectF box(left, top + 2, right - left - (right - left > 3 ? 1 : 0), rowHeight() - 4);
    const Timeline::Label& label = timeline_.labels[slice->label];
    painter.fillRect(box, colorOf(label.category));
    if (box.width() > narrowestLabel) {
      painter.drawText(box.adjusted(3, 0, 0, 0), Qt::AlignVCenter,
                       fontMetrics().elidedText(QString::fromStdString(label.name), Qt::ElideRight,
                                                static_cast<int>(box.width()) - 5));
    }
    slice = std::max(slice + 1, firstSliceFrom(track, timeAt(right)));
  }
}

void TimelineView::paintEvent(QPaintEvent* event) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().color(QPalette::Base));
  if (timeline_.tracks.empty()) {
    return;
  }
  paintAxis(painter);
  for (int row = std::max(0, event->rect().top() / rowHeight() - 1);
       row < std::ssize(timeline_.tracks) && row * rowHeight() <= event->rect().bottom(); ++row) {
    paintTrack(painter, timeline_.tracks[row], (row + 1) * rowHeight());
  }
}

bool TimelineView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) {
    return QWidget::event(event);
  }
  const auto* help = static_cast<QHelpEvent*>(event);
  QString text;
  if (const Timeline::Slice* slice = sliceAt(help->pos())) {
    const Timeline::Label& label = timeline_.labels[slice->label];
    text = plainToolTip(
        QString::fromStdString(label.name + ", " + with_prefix(slice->seconds, "s") +
                               (label.place.line > 0 ? "\n" + lab::profiler::place_text(label.place) : "")));
  }
  QToolTip::showText(help->globalPos(), text, this);
  return true;
}

void TimelineView::wheelEvent(QWheelEvent* event) {
  // Over the names, the wheel scrolls the tracks.
  event->setAccepted(event->position().x() >= namesWidth);
  if (event->isAccepted()) {
    zoom(std::pow(zoomStep, event->angleDelta().y() / 120.0), timeAt(event->position().x()));
  }
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  grabbedTime_ = timeAt(event->position().x());
  const Timeline::Slice* slice = sliceAt(event->pos());
  if (slice != nullptr && timeline_.labels[slice->label].place.line > 0) {
    emit lineChosen(timeline_.labels[slice->label].place);
  }
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  setVisibleRange(from_ + grabbedTime_ - timeAt(event->position().x()), span_);
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
  switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal:
      zoom(zoomStep, from_ + span_ / 2);
      break;
    case Qt::Key_Minus:
      zoom(1 / zoomStep, from_ + span_ / 2);
      break;
    case Qt::Key_Left:
      setVisibleRange(from_ - span_ / 5, span_);
      break;
    case Qt::Key_Right:
      setVisibleRange(from_ + span_ / 5, span_);
      break;
    case Qt::Key_Home:
      setVisibleRange(first_, last_ - first_);
      break;
    default:
      QWidget::keyPressEvent(event);
  }
}

}  // namespace warpglass
