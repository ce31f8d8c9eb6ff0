#include "app/worker/worker_loop.hpp"

#include <algorithm>

#include "compute/core/capabilities/design.hpp"
#include "compute/core/capabilities/interaction.hpp"
#include "compute/core/capabilities/playback.hpp"
#include "compute/core/design/located_error.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/lab/limits/measure_limits.hpp"

namespace warpglass {
namespace {

constexpr double frameSeconds = 1.0 / 60;
constexpr double readingSeconds = 0.05;
constexpr double shortestPlotSeconds = 0.15;
constexpr double idleSeconds = 3600;
constexpr std::size_t spansInAFrame = 300;

/// Costly frames and plots are refreshed less often, so that they take at most these fractions of the time.
constexpr double maxFrameShare = 0.15;
constexpr double maxPlotShare = 0.02;

/// Slices as one frame, without the pauses between them. It has the last one's spans.
FrameTiming joined(const std::vector<FrameTiming>& slices) {
  FrameTiming frame{.frame = slices.back().frame, .spans = slices.back().spans};
  for (const FrameTiming& slice : slices) {
    frame.wall_milliseconds += slice.wall_milliseconds;
    for (const StageTiming& stage : slice.stages) {
      frame.add(stage);
    }
  }
  return frame;
}

}  // namespace

Worker::Loop::Loop(Worker& worker, FrameExchange& frames, QSurface& surface)
    : worker_(worker), publisher_(frames, surface), recorder_([this](const std::filesystem::path& folder) {
        emit worker_.runKept(QString::fromStdString(folder), QString::fromStdString(run_->scene().source));
      }) {}

Worker::Loop::~Loop() {
  dropRun();
}

void Worker::Loop::run() {
  while (!worker_.quitting_) {
    const Batch batch = worker_.takeCommands(secondsUntilDue());
    for (const WorkerCommand& each : batch.commands) {
      if (worker_.quitting_) {
        return;
      }
      guarded([&] { std::visit([this](const auto& order) { obey(order); }, each); });
      reading_.stale = statusStale_ = true;
    }
    status_.revision = batch.revision;
    guarded([this] { sendLimits(); });
    if (secondsUntilDue() <= 0) {
      guarded([this] { advance(); });
    }
    // If drawing fails too, the first error is the one to report.
    const QString cause = status_.error;
    guarded([this] { present(); });
    status_.error = cause.isEmpty() ? status_.error : cause;
    status_.error.isEmpty() ? recorder_.follow() : recorder_.abandon();
    if (std::exchange(statusStale_, false)) {
      sendStatus();
    }
  }
}

void Worker::Loop::guarded(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    const bool outOfMemory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    status_.error = outOfMemory ? tr("The computer ran out of memory.") : QString(error.what());
    const auto* located = dynamic_cast<const LocatedError*>(&error);
    status_.errorPoints = located != nullptr ? located->points() : std::vector<Vec3d>();
    statusStale_ = true;
  }
}

void Worker::Loop::obey(const command::Load& order) {
  scene_ = order.scene;
  backend_ = order.backend;
  if (!order.restart && applyLive(order.scene)) {
    return;
  }
  dropRun();
  if (order.start != Start::ifQuick) {
    recorder_.forgetLastRun();
  }
  mayStart(order) ? startRun(backend_) : enterEditing();
}

void Worker::Loop::obey(const command::Resume& order) {
  if (!scene_) {
    return;
  }
  dropRun();
  startRun(order.run.backend);
  try {
    recorder_.resume(order.run);
  } catch (const InputError& error) {
    recorder_.abandon();
    dropRun();
    enterEditing();
    throw RunError("The run cannot go on from its checkpoint, which is kept: " +
                   error.diagnostics().front().cause);
  }
  status_.running = true;
}

void Worker::Loop::obey(const command::SetArchive& order) {
  recorder_.setArchive(order.archive, order.checkpointSeconds);
}

void Worker::Loop::obey(const command::Keep& /*order*/) {
  if (status_.error.isEmpty() && run_ && run_->progress().steps > 0) {
    recorder_.keepNow();
  }
  emit worker_.keepAnswered();
}

void Worker::Loop::obey(const command::ShowInSpace& order) {
  inSpace_ = order.inSpace;
  frame_.stale |= capability<Spatial>() != nullptr;
}

void Worker::Loop::obey(const command::SetRunning& order) {
  status_.running = order.running;
  if (order.running) {
    rewindIfOver();
  }
}

void Worker::Loop::obey(const command::Step& /*order*/) {
  status_.running = false;
  rewindIfOver();
  if (run_) {
    targetStep_ = std::max(targetStep_, run_->progress().steps) + 1;
  }
}

void Worker::Loop::obey(const command::Reset& /*order*/) {
  if (!status_.editing) {
    status_.running = status_.running && hasWork();
    rewind();
  }
}

void Worker::Loop::obey(const command::SetRepeating& order) {
  repeating_ = order.repeating;
}

void Worker::Loop::obey(const command::AllowInterop& order) {
  publisher_.allowInterop(order.allowed);
  frame_.stale = true;
}

void Worker::Loop::obey(const command::Inspect& order) {
  cursor_ = order.point;
}

void Worker::Loop::obey(const command::Pick& order) {
  auto* pickable = capability<Pickable>();
  if (const std::string item = pickable != nullptr ? pickable->pick(order.point) : ""; !item.empty()) {
    emit worker_.picked(QString::fromStdString(item));
  }
}

void Worker::Loop::obey(const command::ChoosePlot& order) {
  plot_.stale |= std::exchange(chosenPlot_, order.index) != order.index;
}

void Worker::Loop::obey(const command::Grab& order) {
  auto* draggable = capability<Draggable>();
  holds_ = false;
  guarded([&] { holds_ = draggable != nullptr && draggable->grab(order.point); });
  emit worker_.grabAnswered(holds_);
}

void Worker::Loop::obey(const command::DragTo& order) {
  if (auto* draggable = capability<Draggable>(); draggable != nullptr && holds_) {
    status_.running = frame_.stale = true;
    draggable->drag_to(order.point);
  }
}

void Worker::Loop::obey(const command::Release& order) {
  if (auto* draggable = capability<Draggable>(); std::exchange(holds_, false) && draggable != nullptr) {
    frame_.stale = true;
    if (const std::optional<Scene> edited = draggable->release(order.wasClick)) {
      const auto before = std::make_shared<const Scene>(run_->scene());
      run_->adopt(*edited);
      scene_ = edited;
      hasMouseEdits_ = true;
      emit worker_.sceneEdited(before, std::make_shared<const Scene>(*edited));
    }
  }
}

void Worker::Loop::obey(const command::Review& order) {
  status_.running = false;
  if (auto* replayable = run_ ? run_->capability<Replayable>() : nullptr) {
    replayable->review(order.step);
    status_.reviewed = order.step < run_->progress().steps ? std::optional(order.step) : std::nullopt;
    targetStep_ = 0;
    frame_.stale = true;
  }
}

void Worker::Loop::obey(const command::Hold& order) {
  held_ = order.held;
}

void Worker::Loop::obey(const command::ReportLimits& /*order*/) {
  wantsLimits_ = true;
}

bool Worker::Loop::applyLive(const Scene& scene) {
  if (!run_ || !status_.error.isEmpty()) {
    return false;
  }
  const std::vector<std::string> titles = run_->simulation().plot_titles();
  const double work = run_->progress().work;
  if (!run_->apply(scene)) {
    return false;
  }
  if (run_->progress().work < work) {
    recorder_.begin(*run_);
    emit worker_.runStarted();
  } else if (recorder_.hasKeptFinished() && titles != run_->simulation().plot_titles()) {
    recorder_.keepNow();  // under its new names
  }
  // A still image follows its edits even while paused; otherwise it would look broken.
  targetStep_ = scene.type().still_image != nullptr ? 1 : 0;
  frame_.stale = plot_.stale = true;
  return true;
}

bool Worker::Loop::mayStart(const command::Load& order) const {
  if (order.start != Start::ifQuick) {
    return order.start == Start::now;
  }
  const bool onGpu = backend_ ? backend_ == Backend::cuda : gpu_info().usable;
  return !status_.editing && (order.restart || design_of(order.scene.type()).is_quick(order.scene, onGpu));
}

/// Call it before a new run is made, so that two large grids need not fit together.
void Worker::Loop::dropRun() {
  status_.error.isEmpty() ? recorder_.end() : recorder_.abandon();
  publisher_.forgetRun();
  run_.reset();
  status_.error.clear();
  status_.errorPoints.clear();
  status_.reviewed.reset();
  hasMouseEdits_ = false;
  drawSeconds_ = plotSeconds_ = 0;
}

void Worker::Loop::startRun(std::optional<Backend> backend) {
  status_.editing = false;
  emit worker_.runReplaced();
  emit worker_.runStarted();
  run_ = std::make_unique<Run>(*scene_, backend);
  recorder_.begin(*run_);
  targetStep_ = scene_->type().still_image != nullptr ? 1 : 0;
  frame_.stale = plot_.stale = true;
}

void Worker::Loop::enterEditing() {
  status_.editing = true;
  status_.progress = {};
  status_.warnings.clear();
  for (const Diagnostic& warning : validate(*scene_)) {
    status_.warnings.append(QString::fromStdString(warning.text()));
  }
}

void Worker::Loop::rewind() {
  if (run_ && status_.error.isEmpty() && !hasMouseEdits_) {
    recorder_.end();
    run_->rewind();
    recorder_.begin(*run_);
    emit worker_.runStarted();
    status_.reviewed.reset();
    targetStep_ = run_->scene().type().still_image != nullptr ? 1 : 0;
    frame_.stale = plot_.stale = true;
  } else if (scene_) {
    dropRun();
    startRun(backend_);
  }
}

/// Rewinds a run that has ended or failed, so that Run and Step start over.
void Worker::Loop::rewindIfOver() {
  if (!run_ || !status_.error.isEmpty() || run_->progress().finished()) {
    rewind();
  }
}

void Worker::Loop::obey(const command::RunJob& order) {
  const double workBefore = run_ ? run_->progress().work : 0;
  Stopwatch sinceReport;
  const auto report = [&](double fraction) {
    if (worker_.cancelled_) {
      throw Cancelled();
    }
    if (sinceReport.seconds() > readingSeconds) {
      sinceReport.restart();
      emit worker_.jobProgressed(fraction);
    }
  };
  try {
    if (status_.editing) {
      Run unstarted(*scene_, backend_);
      order.job(unstarted, report);
    } else if (run_) {
      order.job(*run_, report);
      run_->queue().clear_timeline();
    } else {
      throw RunError("The scene on show could not be started, and this needs it.");
    }
    emit worker_.jobFinished(true, {});
  } catch (const Cancelled&) {
    emit worker_.jobFinished(false, {});
  } catch (const std::exception& error) {
    emit worker_.jobFinished(false, error.what());
  }
  if (run_ && run_->progress().work != workBefore) {
    frame_.stale = plot_.stale = true;  // the export finished the image
  }
}

bool Worker::Loop::hasWork() const {
  if (!run_ || !status_.error.isEmpty() || held_) {
    return false;
  }
  const Progress progress = run_->progress();
  return progress.finished() ? status_.running && repeating_
                             : status_.running || progress.steps < targetStep_;
}

double Worker::Loop::secondsUntilDue() const {
  return hasWork() ? nextStepDue_ - clock_.seconds() : idleSeconds;
}

void Worker::Loop::advance() {
  if (run_->progress().finished()) {
    rewind();
    recorder_.abandon();  // a run that is repeated is kept once
  }
  status_.reviewed.reset();
  const std::int64_t before = run_->progress().steps;
  const auto* paced = capability<Paced>();
  const double pace = status_.running && paced != nullptr ? paced->pace() : 0;
  const double start = clock_.seconds();
  if (pace > 0) {
    run_->advance(std::max<std::int64_t>(1, std::llround(pace * frameSeconds)));
    // Time lost by more than a frame is not made up with a burst.
    nextStepDue_ = std::max(nextStepDue_, start - frameSeconds) +
                   static_cast<double>(run_->progress().steps - before) / pace;
  } else {
    run_->advance(status_.running ? all_steps : targetStep_ - before);
  }
  frame_.stale = plot_.stale = reading_.stale = true;
}

void Worker::Loop::present() {
  if (!run_) {
    return;
  }
  const bool idle = !hasWork();
  const auto due = [&](Refresh& refresh, double interval) {
    if (!refresh.stale || (!idle && refresh.since.seconds() < interval)) {
      return false;
    }
    refresh = {};
    return true;
  };

  // Draw a little early, so that a run paced at the display's rate shows every step.
  const bool frameDue = due(frame_, std::max(0.8 * frameSeconds, drawSeconds_ / maxFrameShare));
  if ((frameDue || idle) && due(plot_, std::max(shortestPlotSeconds, plotSeconds_ / maxPlotShare))) {
    sendPlot();
  }
  if (frameDue) {
    showFrame();
  }
  if (due(reading_, readingSeconds)) {
    emit worker_.inspected(cursor_ ? QString::fromStdString(run_->simulation().inspect(*cursor_)) : "");
    sendPreview();
  }

  // Slices between the frames shown count toward the next one.
  run_->queue().end_frame();
  if (!frame_.stale) {
    run_->queue().take_frames();
  }
}

void Worker::Loop::showFrame() {
  Queue& queue = run_->queue();
  const Stopwatch clock;
  publisher_.publish(*run_, inSpace_);
  drawSeconds_ = clock.seconds();
  queue.wait();
  queue.end_frame();
  queue.keep_spans(spansInAFrame);
  const FrameTiming timing = joined(queue.take_frames());
  queue.keep_spans(0);
  status_.busBytes = timing.bus_bytes;
  statusStale_ = true;
  emit worker_.frameShown(timing);
}

/// A preview takes a while, so a slice that leaves the point as it was does not make another.
void Worker::Loop::sendPreview() {
  if (std::exchange(previewedRevision_, status_.revision) == status_.revision) {
    return;
  }
  auto* previewable = run_->capability<Previewable>();
  const Image image = cursor_ && previewable != nullptr ? previewable->preview(*cursor_) : Image{};
  emit worker_.previewed(QImage(reinterpret_cast<const uchar*>(image.pixels.data()), image.width,
                                image.height, QImage::Format_RGBX8888)
                             .copy());
}

void Worker::Loop::sendLimits() {
  if (run_ && wantsLimits_ && !held_ && limitsSent_ != run_->queue().backend()) {
    limitsSent_ = run_->queue().backend();
    emit worker_.limitsKnown(lab::device_limits(*limitsSent_));
  }
}

void Worker::Loop::sendPlot() {
  const Stopwatch clock;
  QStringList titles;
  for (const std::string& title : run_->simulation().plot_titles()) {
    titles.append(QString::fromStdString(title));
  }
  const int chosen = chosenPlot_ < titles.size() ? chosenPlot_ : 0;
  emit worker_.plotted(titles, chosen, titles.isEmpty() ? Plot{} : run_->simulation().plot(chosen));
  plotSeconds_ = clock.seconds();
}

void Worker::Loop::sendStatus() {
  status_.busy = hasWork();
  status_.displayPath = publisher_.path();
  status_.interop = publisher_.usedInterop();
  status_.warnings = status_.editing ? status_.warnings : QStringList();
  status_.draggable = status_.replayable = status_.spatial = false;
  if (run_) {
    status_.spatial = run_->capability<Spatial>() != nullptr;
    const FrameLayout layout = run_->simulation().layout();
    status_.frameSize = {layout.width, layout.height};
    status_.draggable = run_->capability<Draggable>() != nullptr;
    status_.replayable = run_->capability<Replayable>() != nullptr;
    status_.progress = run_->progress();
    status_.backend = run_->queue().backend();
    status_.rate = run_->rate();
    status_.rateUnit = QString::fromStdString(run_->scene().type().rate_unit);
    for (const std::string& warning : run_->warnings()) {
      status_.warnings.append(QString::fromStdString(warning));
    }
    if (!recorder_.warning().empty()) {
      status_.warnings.append(QString::fromStdString(recorder_.warning()));
    }
  }
  emit worker_.statusChanged(status_);
}

}  // namespace warpglass
