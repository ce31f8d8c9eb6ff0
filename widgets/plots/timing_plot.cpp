#include "widgets/plots/timing_plot.hpp"

#include <qcustomplot.h>

#include "widgets/theme.hpp"

namespace warpglass {
namespace {

QString milliseconds(double value) {
  return value >= 100 ? QString::number(value, 'f', 0) : QString::number(value, 'g', value < 0.1 ? 2 : 3);
}

void addLevel(QCustomPlot& plot, const QString& name, double level, const QPen& pen) {
  QCPGraph* line = plot.addGraph();
  line->setData({plot.xAxis->range().lower, plot.xAxis->range().upper}, {level, level});
  line->setPen(pen);
  line->setName(name + "  " + milliseconds(level));
}

}  // namespace

TimingPlot::TimingPlot(QWidget* parent) : PlotPanel(parent) {
  setAccessibleName(tr("Timing plot"));
  plot().xAxis->setLabel(tr("Frame shown"));
  plot().yAxis->setLabel(tr("Time (ms)"));
  plot().xAxis->ticker()->setTickCount(4);
}

void TimingPlot::append(FrameTiming frame) {
  frame.frame = frames_.empty() ? 0 : frames_.back().frame + 1;
  for (const StageTiming& stage : frame.stages) {
    if (std::find(stagesSeen_.begin(), stagesSeen_.end(), stage.name) == stagesSeen_.end()) {
      stagesSeen_.push_back(stage.name);
      colors_.of(stage.name);  // so that the roofline's copy of the colours has it
    }
  }
  if (frames_.size() == framesKept) {
    frames_.erase(frames_.begin());
  }
  frames_.push_back(std::move(frame));
  redrawSoon();
}

void TimingPlot::clear() {
  frames_.clear();
  stagesSeen_.clear();
  plot().legend->setMinimumSize(0, 0);
  redrawSoon();
}

void TimingPlot::populate(const PlotLook& look) {
  const QPalette& colors = look.colors;
  constexpr double minSlots = 20;
  plot().clearPlottables();
  QVector<double> keys;
  std::vector<double> totals;
  for (const FrameTiming& frame : frames_) {
    keys.append(static_cast<double>(frame.frame));
    totals.push_back(frame.milliseconds());
  }
  const double first = keys.isEmpty() ? 0 : keys.front();
  plot().xAxis->setRange(first - 0.5, first + std::max(minSlots, static_cast<double>(keys.size())) - 0.5);
  plot().yAxis->setRange(0, frames_.empty() ? 1 : 1.15 * percentile(totals, 0.99));
  if (frames_.empty()) {
    return;
  }

  addLevel(plot(), tr("frame, median"), percentile(totals, 0.5), QPen(colors.color(QPalette::Text), 1));
  addLevel(plot(), tr("frame, 99th percentile"), percentile(totals, 0.99),
           QPen(colors.color(QPalette::Text), 1, Qt::DashLine));

  const std::vector<StageSummary> summaries = summarize(frames_);
  QCPBars* below = nullptr;
  for (const std::string& name : stagesSeen_) {
    const auto summary = std::find_if(summaries.begin(), summaries.end(),
                                      [&](const StageSummary& each) { return each.total.name == name; });
    if (summary == summaries.end()) {
      continue;
    }
    QVector<double> heights;
    for (const FrameTiming& frame : frames_) {
      const StageTiming* stage = frame.find(name);
      heights.append(stage != nullptr ? stage->milliseconds : 0);
    }
    auto* bars = new QCPBars(plot().xAxis, plot().yAxis);
    bars->setData(keys, heights, true);
    bars->setWidth(1);
    bars->setStackingGap(0);
    bars->setAntialiased(false);
    bars->setPen(Qt::NoPen);
    bars->setBrush(colors_.of(name));
    bars->setLayer("grid");
    bars->setName(tr("%1  %2 (p99 %3)")
                      .arg(QString::fromStdString(name), milliseconds(summary->median_milliseconds),
                           milliseconds(summary->p99_milliseconds)));
    if (below != nullptr) {
      bars->moveAbove(below);
    }
    below = bars;
  }
  // The legend only grows, so that the bars do not shake as its figures change.
  plot().legend->setMinimumSize(
      std::max(plot().legend->minimumSize().width(), plot().legend->minimumOuterSizeHint().width()), 0);
}

}  // namespace warpglass
