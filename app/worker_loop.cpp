#include "app/worker_loop.hpp"

#include <algorithm>

#include "compute/lab/measure_limits.hpp"

namespace warpglass {
namespace {

constexpr double frameSeconds = 1.0 / 60;
constexpr double readingSeconds = 0.05;
constexpr double shortestPlotSeconds = 0.15;
constexpr double idleSeconds = 3600;
constexpr std::size_t spansInAFrame = 300;

/// Costly frames and plots come less often, so that they take no more than these shares of the time.
constexpr double mostFrameShare = 0.3;
constexpr double mostPlotShare = 0.02;

}  // namespace

Worker::Loop::Loop(Worker& worker, FrameExchange& frames, QSurface& surface)
    : worker_(worker), publisher_(frames, surface) {}

Worker::Loop::~Loop() {
  publisher_.forgetRun();
}

void Worker::Loop::run() {
  while (!worker_.quitting_) {
    if (auto requests = worker_.takeRequests(wishes_.revision, secondsUntilDue())) {
      if (worker_.quitting_) {
        return;
      }
      obey(*std::move(requests));
    }
    guarded([this] { sendLimits(); });
    if (secondsUntilDue() <= 0) {
      guarded([this] { advance(); });
    }
    // What went wrong first is the cause, if drawing fails too.
    const QString cause = status_.error;
    guarded([this] { present(); });
    status_.error = cause.isEmpty() ? status_.error : cause;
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
    statusStale_ = true;
  }
}

void Worker::Loop::obey(Requests requests) {
  const Requests::Orders orders = std::exchange(requests.orders, {});
  plot_.stale |= requests.plot != wishes_.plot;
  reading_.stale = true;
  frame_.stale |= orders.redraw;
  statusStale_ = true;
  wishes_ = std::move(requests);
  publisher_.allowInterop(wishes_.interop);

  guarded([&] {
    if (orders.scene) {
      load(*orders.scene, orders.restart);
    }
    // Run and Step start over from the end, or from a failure.
    const bool stuck = !run_ || !status_.error.isEmpty() || run_->progress().finished();
    if (orders.reset || (stuck && !orders.scene && (orders.running == true || orders.steps > 0))) {
      rewind();
    }
    if (const std::string item =
            run_ && orders.pick && status_.error.isEmpty() ? run_->simulation().pick(*orders.pick) : "";
        !item.empty()) {
      emit worker_.picked(QString::fromStdString(item));
    }
  });
  status_.running = orders.running.value_or(status_.running);
  for (const Handling& handling : orders.handlings) {
    handle(handling);
  }
  if (orders.review && !status_.running) {
    review(*orders.review);
  }
  if (run_ && orders.steps > 0) {
    targetStep_ = std::max(targetStep_, run_->progress().steps) + orders.steps;
  }
  if (orders.job) {
    const double before = run_ ? run_->progress().work : 0;
    perform(orders.job);
    if (run_ && run_->progress().work != before) {
      frame_.stale = plot_.stale = true;  // the export finished the picture
    }
  }
}

void Worker::Loop::load(const Scene& scene, bool restart) {
  scene_ = scene;
  if (restart || !run_ || !status_.error.isEmpty() || !run_->apply(scene)) {
    replaceRun(scene);
  }
  // A still picture follows its edits even while paused; otherwise it would look broken.
  targetStep_ = scene.type().resize != nullptr ? 1 : 0;
  frame_.stale = plot_.stale = true;
}

void Worker::Loop::replaceRun(const Scene& scene) {
  publisher_.forgetRun();
  run_.reset();  // first, so that two large grids need not fit together
  status_.error.clear();
  status_.reviewed.reset();
  drawSeconds_ = plotSeconds_ = 0;
  emit worker_.runReplaced();
  run_ = std::make_unique<Run>(scene, wishes_.backend);
}

void Worker::Loop::rewind() {
  if (run_ && status_.error.isEmpty()) {
    run_->rewind();
    status_.reviewed.reset();
    targetStep_ = run_->scene().type().resize != nullptr ? 1 : 0;
    frame_.stale = plot_.stale = true;
  } else if (scene_) {
    load(Scene(*scene_), true);
  }
}

void Worker::Loop::handle(const Handling& handling) {
  using enum Handling::Kind;
  const bool usable = run_ && status_.error.isEmpty();
  if (handling.kind == grab) {
    holds_ = false;
    guarded([&] { holds_ = usable && run_->simulation().grab(handling.point); });
    emit worker_.grabAnswered(holds_);
  } else if (holds_ && usable) {
    holds_ = handling.kind == drag;
    status_.running = status_.running || holds_;
    frame_.stale = true;
    guarded([&] {
      holds_ ? run_->simulation().drag_to(handling.point) : run_->simulation().let_go(handling.kind == click);
    });
  }
}

void Worker::Loop::review(std::int64_t step) {
  if (run_) {
    guarded([&] { run_->simulation().review(step); });
    status_.reviewed = step < run_->progress().steps ? std::optional(step) : std::nullopt;
    targetStep_ = 0;
    frame_.stale = true;
  }
}

void Worker::Loop::perform(const Job& job) {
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
    if (!run_) {
      throw RunError("The scene on show could not be started, and this needs it.");
    }
    job(*run_, report);
    run_->queue().clear_timeline();
    emit worker_.jobFinished(true, {});
  } catch (const Cancelled&) {
    emit worker_.jobFinished(false, {});
  } catch (const std::exception& error) {
    emit worker_.jobFinished(false, error.what());
  }
}

bool Worker::Loop::hasWork() const {
  if (!run_ || !status_.error.isEmpty() || wishes_.held) {
    return false;
  }
  const Progress progress = run_->progress();
  return progress.finished() ? status_.running && wishes_.repeating
                             : status_.running || progress.steps < targetStep_;
}

double Worker::Loop::secondsUntilDue() const {
  return hasWork() ? nextStepDue_ - clock_.seconds() : idleSeconds;
}

void Worker::Loop::advance() {
  if (run_->progress().finished()) {
    rewind();
  }
  status_.reviewed.reset();
  const std::int64_t before = run_->progress().steps;
  const double pace = status_.running ? run_->simulation().pace() : 0;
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

  // A little early, so that a run paced at the display's rate shows every step.
  const bool frameDue = due(frame_, std::max(0.8 * frameSeconds, drawSeconds_ / mostFrameShare));
  if ((frameDue || idle) && due(plot_, std::max(shortestPlotSeconds, plotSeconds_ / mostPlotShare))) {
    sendPlot();
  }
  if (frameDue) {
    showFrame();
  }
  if (due(reading_, readingSeconds)) {
    emit worker_.inspected(
        wishes_.cursor ? QString::fromStdString(run_->simulation().inspect(*wishes_.cursor)) : "");
    sendPreview();
  }

  // Slices between the frames shown are not plotted.
  run_->queue().end_frame();
  run_->queue().take_frames();
}

void Worker::Loop::showFrame() {
  Queue& queue = run_->queue();
  const Stopwatch clock;
  publisher_.publish(*run_);
  drawSeconds_ = clock.seconds();
  queue.wait();
  queue.end_frame();
  queue.keep_spans(spansInAFrame);
  const FrameTiming timing = queue.take_frames().back();
  queue.keep_spans(0);
  status_.busBytes = timing.bus_bytes;
  statusStale_ = true;
  emit worker_.frameShown(timing);
}

/// A preview takes a while, so a slice that leaves the point as it was does not make another.
void Worker::Loop::sendPreview() {
  if (std::exchange(previewedRevision_, wishes_.revision) == wishes_.revision) {
    return;
  }
  const Image image = wishes_.cursor ? run_->simulation().preview(*wishes_.cursor) : Image{};
  emit worker_.previewed(QImage(reinterpret_cast<const uchar*>(image.pixels.data()), image.width,
                                image.height, QImage::Format_RGBX8888)
                             .copy());
}

void Worker::Loop::sendLimits() {
  if (run_ && wishes_.wantsLimits && !wishes_.held && limitsSent_ != run_->queue().backend()) {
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
  const int chosen = wishes_.plot < titles.size() ? wishes_.plot : 0;
  emit worker_.plotted(titles, chosen, titles.isEmpty() ? Plot{} : run_->simulation().plot(chosen));
  plotSeconds_ = clock.seconds();
}

void Worker::Loop::sendStatus() {
  status_.revision = wishes_.revision;
  status_.busy = hasWork();
  status_.displayPath = publisher_.path();
  status_.interop = publisher_.usedInterop();
  status_.warnings.clear();
  if (run_) {
    const FrameLayout layout = run_->simulation().layout();
    status_.frameSize = {layout.width, layout.height};
    status_.progress = run_->progress();
    status_.backend = run_->queue().backend();
    status_.rate = run_->rate();
    status_.rateUnit = QString::fromStdString(run_->scene().type().rate_unit);
    for (const std::string& warning : run_->warnings()) {
      status_.warnings.append(QString::fromStdString(warning));
    }
  }
  emit worker_.statusChanged(status_);
}

}  // namespace warpglass
