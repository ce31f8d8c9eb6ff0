#pragma once

#include <QObject>
#include <optional>

#include "compute/core/timing/limits.hpp"
#include "compute/core/timing/timeline.hpp"

class QTextBrowser;
class QWidget;

namespace warpglass {

class RooflinePlot;
class TimingPlot;
class Worker;

/// The running simulation's roofline and findings, from the mean of the timing plot's latest frames.
class LiveAnalysis : public QObject {
  Q_OBJECT

 public:
  LiveAnalysis(Worker& worker, const TimingPlot& timings, QObject* parent);

  // The caller gives each widget a parent.
  RooflinePlot& plot() const { return *plot_; }
  QWidget& findingsPanel() const { return *findingsPanel_; }

 private:
  FrameTiming meanFrame() const;
  void refresh();

  Worker& worker_;
  const TimingPlot& timings_;
  RooflinePlot* plot_;
  QWidget* findingsPanel_;
  QTextBrowser* findings_;
  std::optional<Limits> limits_;
  std::optional<FrameTiming> baseline_;
  QString shown_;
  bool askedForLimits_ = false;
};

}  // namespace warpglass
