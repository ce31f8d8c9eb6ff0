#pragma once

#include <atomic>
#include <mutex>

#include "compute/fdtd/passes/pass_runner.hpp"

namespace warpglass::fdtd {

/// How many grids of so many cells it takes to keep a back end busy.
int grids_to_fill(Backend backend, double cells);

/// Runs the later passes of a small model beside the one that is shown, each with a queue and a thread of its
/// own. The main runner takes their results in order, so they are those of one pass after another, and a
/// checkpoint needs nothing from here.
class PassPool {
 public:
  void add(Backend backend, const std::function<std::unique_ptr<PassRunner>(Queue&)>& make);
  bool empty() const { return workers_.empty(); }

  /// Takes a slice of `main`'s pass and of the workers'. Then moves `main` past the passes that are ready.
  void advance(PassRunner& main, Queue& queue);

  /// The time steps taken in passes that the main runner has not come to.
  std::int64_t steps_ahead() const;

  /// Drops all that work.
  void clear();

 private:
  struct Worker {
    std::unique_ptr<Queue> queue;
    std::unique_ptr<PassRunner> runner;
    bool is_busy = false;
  };

  struct FinishedPass {
    std::int64_t steps = 0;
    std::vector<char> state;
  };

  void work(Worker& worker, const Stopwatch& clock);

  std::vector<Worker> workers_;
  std::atomic<int> next_pass_ = 0;  ///< The first that nobody has started.
  std::mutex mutex_;                ///< For the finished passes, during a slice.
  std::map<int, FinishedPass> finished_;
};

}  // namespace warpglass::fdtd
