#pragma once

#include <QWidget>
#include <optional>

#include "compute/lab/profile/profile.hpp"

namespace warpglass {

/// A timeline's tracks. The wheel or + and − zoom, dragging or the arrow keys pan, and Home shows all of it.
class TimelineView : public QWidget {
  Q_OBJECT

 public:
  explicit TimelineView(QWidget* parent = nullptr);

  /// It opens on a few frames, if the timeline has them.
  void setTimeline(lab::profiler::Timeline timeline);

  /// The seconds at the left and right edges.
  std::pair<double, double> shownTimes() const { return {from_, from_ + span_}; }

 signals:
  /// A slice with a source line was clicked.
  void lineChosen(const warpglass::SourceLocation& place);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  using Timeline = lab::profiler::Timeline;

  double timeAt(double x) const;
  double xOf(double time) const;
  int rowHeight() const;
  void setVisibleRange(double from, double span);
  void zoom(double factor, double aboutTime);
  const Timeline::Slice* sliceAt(QPoint position) const;
  void paintAxis(QPainter& painter) const;
  void paintTrack(QPainter& painter, const Timeline::Track& track, int top) const;

  Timeline timeline_;
  double first_ = 0;
  double last_ = 1;
  double from_ = 0;
  double span_ = 1;
  double grabbedTime_ = 0;
};

}  // namespace warpglass
