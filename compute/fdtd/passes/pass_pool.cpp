#include "compute/fdtd/passes/pass_pool.hpp"

#include <cstring>
#include <future>
#include <limits>

namespace warpglass::fdtd {
namespace {

/// A slice goes on for this long, and then to the end of each runner's own.
constexpr double slice_seconds = 0.02;

constexpr std::int64_t any_steps = std::numeric_limits<std::int64_t>::max();

/// Serializes to or from bytes on the host.
class MemoryArchive final : public StateArchive {
 public:
  MemoryArchive(Queue& queue, std::vector<char>& bytes)
      : queue_(queue), bytes_(bytes), loading_(!bytes.empty()) {}

  bool loading() const override { return loading_; }

  void host_bytes(void* memory, std::size_t size) override {
    if (size > 0) {
      char* const stored = next(size);
      std::memcpy(loading_ ? memory : stored, loading_ ? stored : memory, size);
    }
  }

  void device_bytes(void* memory, std::size_t size) override {
    if (size > 0) {
      loading_ ? queue_.upload(memory, next(size), size) : queue_.download(next(size), memory, size);
    }
  }

  std::size_t count(std::size_t items, std::size_t /*item_bytes*/) override {
    value(items);
    return items;
  }

 private:
  char* next(std::size_t size) {
    position_ += size;
    bytes_.resize(std::max(bytes_.size(), position_));
    return &bytes_[position_ - size];
  }

  Queue& queue_;
  std::vector<char>& bytes_;
  bool loading_;
  std::size_t position_ = 0;
};

}  // namespace

int grids_to_fill(Backend backend, double cells) {
  // More streams than this only queue up in the driver. A CPU's thread needs this many cells to be worth
  // sharing.
  constexpr double max_streams = 16;
  constexpr double cells_for_a_gpu = 1.2e6;
  constexpr double cells_for_a_thread = 5e4;
  return static_cast<int>(backend == Backend::cuda ? clamped(cells_for_a_gpu / cells, 1.0, max_streams)
                                                   : clamped(cpu_threads() * cells_for_a_thread / cells, 1.0,
                                                             1.0 * cpu_threads()));
}

void PassPool::add(Backend backend, const std::function<std::unique_ptr<PassRunner>(Queue&)>& make) {
  Worker& worker = workers_.emplace_back(Queue::create(backend));
  worker.queue->set_timing(Queue::Timing::off);
  worker.runner = make(*worker.queue);
}

void PassPool::advance(PassRunner& main, Queue& queue) {
  const Stopwatch clock;
  next_pass_ = std::max<int>(next_pass_, main.pass() + 1);
  if (main.has_pass_ended() && next_pass_ == main.pass() + 1) {
    main.start_next_pass();
    ++next_pass_;
  }

  std::vector<std::future<void>> threads;
  for (Worker& worker : workers_) {
    if (worker.is_busy || next_pass_ < main.passes()) {
      threads.push_back(std::async(std::launch::async, [&] { work(worker, clock); }));
    }
  }
  for (bool is_due = true; is_due && !main.has_pass_ended(); is_due = clock.seconds() < slice_seconds) {
    main.advance(any_steps);
  }
  {
    const auto scope = queue.measure_on_host({"other passes"});
    for (std::future<void>& thread : threads) {
      thread.get();
    }
  }
  while (main.has_pass_ended() && finished_.contains(main.pass() + 1)) {
    auto next = finished_.extract(main.pass() + 1);
    MemoryArchive archive(queue, next.mapped().state);
    main.load_next_pass(archive);
  }
}

void PassPool::work(Worker& worker, const Stopwatch& clock) {
  PassRunner& runner = *worker.runner;
  do {
    if (!worker.is_busy) {
      const int pass = next_pass_++;
      if (pass >= runner.passes()) {
        return;
      }
      runner.start_apart(pass);
      worker.is_busy = true;
    }
    runner.advance(any_steps);
    if (runner.has_pass_ended()) {
      FinishedPass done{runner.steps()};
      MemoryArchive archive(*worker.queue, done.state);
      runner.save_pass(archive);
      worker.is_busy = false;
      const std::lock_guard lock(mutex_);
      finished_[runner.pass()] = std::move(done);
    }
  } while (clock.seconds() < slice_seconds);
}

std::int64_t PassPool::steps_ahead() const {
  std::int64_t steps = 0;
  for (const Worker& worker : workers_) {
    steps += worker.is_busy ? worker.runner->steps() : 0;
  }
  for (const auto& [pass, done] : finished_) {
    steps += done.steps;
  }
  return steps;
}

void PassPool::clear() {
  for (Worker& worker : workers_) {
    worker.is_busy = false;
  }
  finished_.clear();
  next_pass_ = 0;
}

}  // namespace warpglass::fdtd
