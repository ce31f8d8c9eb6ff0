#include "app/window/scrub_bar.hpp"

#include "app/worker/worker.hpp"

namespace warpglass {

ScrubBar::ScrubBar(Worker& worker) : QSlider(Qt::Horizontal) {
  setObjectName("scrub");
  setAccessibleName(tr("Step on show"));
  setToolTip(tr("Drag to go back through the run"));

  hide();

  connect(this, &QSlider::valueChanged, &worker, [&worker](int step) { worker.send(command::Review{step}); });
  connect(&worker, &Worker::statusChanged, this, [this, &worker](const WorkerStatus& status) {
    setVisible(status.replayable);
    // An older status would pull the handle back from under the user's hand.
    if (!isHidden() && !isSliderDown() && (status.running || status.revision == worker.revision())) {
      const QSignalBlocker quiet(this);
      setMaximum(static_cast<int>(status.progress.total_steps));
      setValue(static_cast<int>(status.reviewed.value_or(status.progress.steps)));
    }
  });
}

}  // namespace warpglass
