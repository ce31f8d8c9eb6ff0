#include "app/worker/worker.hpp"

#include <QOffscreenSurface>
#include <QThread>

#include "app/worker/worker_loop.hpp"

namespace warpglass {

Worker::Worker(FrameExchange& frames, QObject* parent)
    : QObject(parent), surface_(std::make_unique<QOffscreenSurface>()) {
  surface_->create();  // only the GUI thread may create it
  thread_.reset(QThread::create([this, &frames] {
    try {
      Loop(*this, frames, *surface_).run();
    } catch (const std::exception& error) {
      emit statusChanged({.busy = false, .error = error.what()});
    }
  }));
  connect(this, &Worker::jobFinished, this, [this] { hasJob_ = false; });
  thread_->setObjectName("simulation");
  thread_->start();
}

Worker::~Worker() {
  cancelled_ = true;
  {
    const std::lock_guard lock(mutex_);
    quitting_ = true;
  }
  wake_.notify_one();
  thread_->wait();
}

void Worker::send(WorkerCommand command) {
  if (std::holds_alternative<command::RunJob>(command)) {
    hasJob_ = true;
    cancelled_ = false;
  }
  const std::lock_guard lock(mutex_);
  ++pending_.revision;
  wake_.notify_one();
  auto* load = std::get_if<command::Load>(&command);
  for (WorkerCommand& earlier : pending_.commands) {
    if (auto* waiting = std::get_if<command::Load>(&earlier); load != nullptr && waiting != nullptr) {
      load->restart |= waiting->restart;
      load->start = load->start == Start::ifQuick ? waiting->start : load->start;
      *waiting = std::move(*load);
      return;
    }
  }
  pending_.commands.push_back(std::move(command));
}

Worker::Batch Worker::takeCommands(double seconds) {
  std::unique_lock lock(mutex_);
  if (seconds > 0) {
    wake_.wait_for(lock, std::chrono::duration<double>(seconds),
                   [this] { return quitting_ || !pending_.commands.empty(); });
  }
  return {pending_.revision, std::exchange(pending_.commands, {})};
}

}  // namespace warpglass
