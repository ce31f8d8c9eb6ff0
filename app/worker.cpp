#include "app/worker.hpp"

#include <QOffscreenSurface>
#include <QThread>

#include "app/worker_loop.hpp"

namespace warpglass {

Worker::Worker(FrameExchange& frames, QObject* parent)
    : QObject(parent), surface_(std::make_unique<QOffscreenSurface>()) {
  surface_->create();  // only the GUI thread may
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
  quitting_ = true;
  request([](Requests& /*requests*/) {});
  thread_->wait();
}

void Worker::request(const std::function<void(Requests&)>& change) {
  {
    const std::lock_guard lock(mutex_);
    change(requests_);
    ++requests_.revision;
  }
  wake_.notify_one();
}

std::optional<Worker::Requests> Worker::takeRequests(int revision, double seconds) {
  std::unique_lock lock(mutex_);
  const auto isNew = [&] { return requests_.revision != revision; };
  if (seconds > 0 ? !wake_.wait_for(lock, std::chrono::duration<double>(seconds), isNew) : !isNew()) {
    return std::nullopt;
  }
  Requests::Orders orders = std::exchange(requests_.orders, {});
  Requests taken = requests_;
  taken.orders = std::move(orders);
  return taken;
}

void Worker::load(const Scene& scene, std::optional<Backend> backend, bool restart) {
  request([&](Requests& requests) {
    requests.backend = backend;
    requests.orders.scene = scene;
    requests.orders.restart |= restart;
  });
}

void Worker::setRunning(bool running) {
  request([&](Requests& requests) { requests.orders.running = running; });
}

void Worker::step() {
  request([](Requests& requests) {
    requests.orders.running = false;
    ++requests.orders.steps;
  });
}

void Worker::grab(PicturePoint point) {
  request([&](Requests& requests) { requests.orders.handlings.push_back({Handling::Kind::grab, point}); });
}

void Worker::dragTo(PicturePoint point) {
  request([&](Requests& requests) { requests.orders.handlings.push_back({Handling::Kind::drag, point}); });
}

void Worker::letGo(bool wasClick) {
  request([&](Requests& requests) {
    requests.orders.handlings.push_back({wasClick ? Handling::Kind::click : Handling::Kind::release});
  });
}

void Worker::review(std::int64_t step) {
  request([&](Requests& requests) {
    requests.orders.running = false;
    requests.orders.review = step;
  });
}

void Worker::reset() {
  request([](Requests& requests) {
    requests.orders.reset = true;
    requests.orders.steps = 0;
  });
}

void Worker::setRepeating(bool repeating) {
  request([&](Requests& requests) { requests.repeating = repeating; });
}

void Worker::allowInterop(bool allowed) {
  request([&](Requests& requests) {
    requests.interop = allowed;
    requests.orders.redraw = true;
  });
}

void Worker::inspect(std::optional<PicturePoint> point) {
  request([&](Requests& requests) { requests.cursor = point; });
}

void Worker::pick(PicturePoint point) {
  request([&](Requests& requests) { requests.orders.pick = point; });
}

void Worker::choosePlot(int index) {
  request([&](Requests& requests) { requests.plot = index; });
}

void Worker::hold(bool held) {
  request([&](Requests& requests) { requests.held = held; });
}

void Worker::reportLimits() {
  request([](Requests& requests) { requests.wantsLimits = true; });
}

void Worker::startJob(Job job) {
  hasJob_ = true;
  cancelled_ = false;
  request([&](Requests& requests) { requests.orders.job = std::move(job); });
}

}  // namespace warpglass
