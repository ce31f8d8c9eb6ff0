#include "app/worker/run_recorder.hpp"

namespace warpglass {
namespace {

/// A still image is computed again at each move of the mouse, so only one that took a while is a run to keep.
constexpr double minStillImageSeconds = 2;
/// An unfinished run that has no checkpoints is kept as it is, once it has taken this long.
constexpr double minUnfinishedSeconds = 10;

}  // namespace

void RunRecorder::setArchive(RunArchive archive, double checkpointSeconds) {
  archive_ = std::move(archive);
  checkpointSeconds_ = checkpointSeconds;
}

void RunRecorder::begin(Run& run) {
  run_ = &run;
  keeper_.emplace(run, last_, checkpointSeconds_);
  keptScene_.reset();
  keptWork_ = -1;
  warning_.clear();
}

void RunRecorder::attempt(const std::function<bool()>& keep) {
  try {
    if (archive_ && keeper_ && keep()) {
      last_ = keeper_->folder();
      notify_(last_);
    }
  } catch (const std::exception& error) {
    warning_ = std::string("This run could not be kept: ") + error.what();
  }
}

void RunRecorder::follow() {
  if (!keeper_) {
    return;
  }
  const Progress progress = run_->progress();
  if (!progress.finished()) {
    attempt([this] { return keeper_->keep_checkpoint(*archive_, false); });
  } else if (progress.work != keptWork_ &&
             (run_->scene().type().still_image == nullptr || run_->seconds() >= minStillImageSeconds)) {
    keepNow();
  }
}

void RunRecorder::keepNow() {
  attempt([this] {
    const double work = run_->progress().work;
    if (std::exchange(keptWork_, work) == work && keptScene_ == run_->scene() &&
        stamp_of(keeper_->folder()).exists()) {
      return false;
    }
    keptScene_.reset();
    run_->queue().run_untimed([this] { keeper_->keep_results(*archive_); });
    keptScene_ = run_->scene();
    return true;
  });
}

void RunRecorder::end() {
  if (keeper_ && run_->simulation().has_checkpoints()) {
    attempt([this] { return keeper_->keep_checkpoint(*archive_, true); });
  } else if (keeper_ && !run_->progress().finished() && run_->scene().type().still_image == nullptr &&
             run_->seconds() >= minUnfinishedSeconds) {
    keepNow();
  }
  keeper_.reset();
}

}  // namespace warpglass
