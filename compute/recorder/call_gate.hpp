#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "compute/recorder/records.hpp"

namespace warpglass::recorder {

/// While it is locked, the program's threads wait before each new call of CUDA.
class CallGate {
 public:
  void lock() {
    mutex_.lock();
    is_closed_ = true;
  }

  void unlock() {
    is_closed_ = false;
    mutex_.unlock();
  }

  /// Does work that needs CUPTI's lock. A thread that launches into a full queue holds that lock nearly all
  /// the time, so if the work drags on, each call waits a little.
  template <class Work>
  void with_priority(const Work& work) {
    yield_from_ = now() + grace;
    work();
    yield_from_ = 0;
  }

  void pass() {
    for (int i = 0; i < max_yields && yield_from_ != 0 && now() > yield_from_; ++i) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    if (is_closed_) {
      const std::lock_guard wait(mutex_);
    }
  }

 private:
  static constexpr std::int64_t grace = 5'000'000;  ///< In nanoseconds.
  static constexpr int max_yields = 50;

  std::atomic<std::int64_t> yield_from_ = 0;
  std::mutex mutex_;
  std::atomic<bool> is_closed_ = false;
};

inline CallGate& call_gate() {
  static CallGate& gate = *new CallGate;
  return gate;
}

}  // namespace warpglass::recorder
