#include "app/lab/live_analysis.hpp"

#include <QScrollBar>
#include <QTextBrowser>
#include <QTimer>
#include <QToolButton>
#include <QVBoxLayout>

#include "app/worker/worker.hpp"
#include "compute/core/text.hpp"
#include "compute/lab/report/html.hpp"
#include "widgets/plots/roofline_plot.hpp"
#include "widgets/plots/timing_plot.hpp"

namespace warpglass {
namespace {

constexpr std::size_t framesAveraged = 30;
constexpr int refreshMilliseconds = 300;
constexpr double minShareCompared = 0.05;

/// Whether a widget can really be seen. Qt counts a dock behind another's tab as visible, and moves it out of
/// its window.
bool isOnShow(const QWidget& widget) {
  return widget.isVisible() &&
         widget.window()->rect().contains(widget.mapTo(widget.window(), widget.rect().center()));
}

/// Compares time a launch, since a faster run fits more steps into a frame.
std::vector<std::string> baselineComparisons(const FrameTiming& frame, const FrameTiming& baseline) {
  std::vector<std::string> lines;
  for (const StageTiming& stage : frame.stages) {
    const StageTiming* old = baseline.find(stage.name);
    if (old != nullptr && stage.milliseconds > minShareCompared * frame.milliseconds()) {
      const double now = stage.milliseconds / stage.launches;
      const double before = old->milliseconds / old->launches;
      lines.push_back("“" + stage.name + "” takes " + lab::duration_text(now) + " a launch, and took " +
                      lab::duration_text(before) + " in the baseline: " + factor_text(now / before) +
                      " times as long.");
    }
  }
  return lines;
}

}  // namespace

LiveAnalysis::LiveAnalysis(Worker& worker, const TimingPlot& timings, QObject* parent)
    : QObject(parent),
      worker_(worker),
      timings_(timings),
      plot_(new RooflinePlot),
      findingsPanel_(new QWidget),
      findings_(new QTextBrowser) {
  findings_->setObjectName("liveFindings");
  findings_->setAccessibleName(tr("Findings"));
  findings_->setFrameShape(QFrame::NoFrame);
  findings_->document()->setIndentWidth(14);
  findings_->setPlaceholderText(tr("Measuring this device's limits…"));

  auto* pin = new QToolButton;
  pin->setObjectName("pinRun");
  pin->setText(tr("Pin as baseline"));
  pin->setToolTip(tr("Keep these timings, to see the next run against them"));
  pin->setCheckable(true);
  connect(pin, &QToolButton::toggled, this, [this](bool pinned) {
    baseline_ = pinned ? std::optional(meanFrame()) : std::nullopt;
    refresh();
  });

  auto* column = new QVBoxLayout(findingsPanel_);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(2);
  column->addWidget(findings_, 1);
  column->addWidget(pin, 0, Qt::AlignRight);

  connect(&worker, &Worker::limitsKnown, this, [this](const Limits& limits) {
    limits_ = limits;
    findings_->setPlaceholderText({});
    refresh();
  });
  auto* timer = new QTimer(this);
  connect(timer, &QTimer::timeout, this, &LiveAnalysis::refresh);
  timer->start(refreshMilliseconds);
}

FrameTiming LiveAnalysis::meanFrame() const {
  const std::vector<FrameTiming>& frames = timings_.frames();
  return mean_frame(
      {frames.end() - static_cast<std::ptrdiff_t>(std::min(frames.size(), framesAveraged)), frames.end()});
}

void LiveAnalysis::refresh() {
  if (!isOnShow(*plot_) && !isOnShow(*findings_)) {
    return;
  }
  if (!std::exchange(askedForLimits_, true)) {
    // Only once it is visible, since measuring may stop the run for a second.
    worker_.send(command::ReportLimits{});
  }
  if (!limits_) {
    return;
  }
  const FrameTiming frame = meanFrame();
  plot_->display(*limits_, frame.stages, baseline_.value_or(FrameTiming{}).stages, timings_.colors());

  std::vector<std::string> lines =
      baseline_ ? baselineComparisons(frame, *baseline_) : std::vector<std::string>{};
  for (const lab::Finding& finding : lab::find_causes(frame, *limits_)) {
    lines.push_back(finding.text);
  }
  const QString html = QString::fromStdString(lab::list_html(lines));
  if (html != shown_ && !findings_->textCursor().hasSelection()) {
    const int scrolled = findings_->verticalScrollBar()->value();
    findings_->setHtml(shown_ = html);
    findings_->verticalScrollBar()->setValue(scrolled);
  }
}

}  // namespace warpglass
