#include "app/window/status_line.hpp"

#include <QProgressBar>

#include "app/worker/worker.hpp"
#include "compute/core/text.hpp"
#include "widgets/plain_text.hpp"

namespace warpglass {
namespace {

constexpr int barTicks = 200;

QString stateOf(const WorkerStatus& status) {
  if (!status.error.isEmpty()) {
    return StatusLine::tr("Stopped");
  }
  if (status.editing) {
    return StatusLine::tr("Editing. F5 runs the scene.");
  }
  if (status.busy) {
    return StatusLine::tr("Running");
  }
  return status.progress.finished() ? StatusLine::tr("Finished") : StatusLine::tr("Paused");
}

/// The time that the remaining steps would take at the current rate, while it is worth showing.
QString timeLeft(const WorkerStatus& status) {
  const Progress& progress = status.progress;
  if (!status.running || progress.steps == 0 || status.rate <= 0 || !status.error.isEmpty()) {
    return {};
  }
  const double seconds = progress.work * (1 / progress.fraction() - 1) / status.rate;
  return seconds >= 1 ? StatusLine::tr(", about %1 s to go").arg(seconds, 0, 'f', 0) : QString();
}

}  // namespace

StatusLine::StatusLine(QWidget* parent)
    : QStatusBar(parent),
      progress_(new QProgressBar),
      state_(plainLabel(tr("Starting"))),
      rate_(plainLabel()),
      device_(plainLabel()),
      path_(plainLabel()) {
  progress_->setRange(0, barTicks);
  progress_->setTextVisible(false);
  progress_->setFixedSize(90, 8);
  rate_->setObjectName("rate");
  device_->setObjectName("device");
  path_->setObjectName("displayPath");
  rate_->setToolTip(tr("Work done, over the time spent stepping"));

  addWidget(progress_);
  addWidget(state_);
  for (QLabel* label : {rate_, device_, path_}) {
    label->setContentsMargins(10, 0, 10, 0);
    label->setMinimumWidth(1);  // never widen the window
    addPermanentWidget(label);
  }
}

void StatusLine::display(const WorkerStatus& status) {
  const Progress& progress = status.progress;
  const QString steps =
      progress.total_steps > 1 ? tr(", step %1 of %2").arg(progress.steps).arg(progress.total_steps) : "";
  progress_->setValue(qRound(barTicks * progress.fraction()));
  state_->setText(stateOf(status) + steps + timeLeft(status));
  if (!status.backend || status.editing) {
    rate_->clear();
    return;
  }

  const bool onGpu = status.backend == Backend::cuda;
  const CpuInfo cpu = cpu_info();
  rate_->setText(QString::fromStdString(with_prefix(status.rate, " " + status.rateUnit.toStdString())));
  device_->setText(onGpu ? tr("GPU: %1").arg(gpu_info().name.c_str())
                         : tr("CPU: %1 threads, %2").arg(cpu.threads).arg(cpu.vectors.c_str()));
  device_->setToolTip(gpu_info().usable ? ""
                                        : tr("There is no usable GPU: %1.").arg(gpu_info().why_not.c_str()));
  const QString traffic = tr(", %1 a frame over the bus").arg(with_prefix(status.busBytes, "B").c_str());
  path_->setText(status.displayPath + (onGpu ? traffic : ""));
}

}  // namespace warpglass
