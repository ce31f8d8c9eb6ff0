#pragma once

namespace warpglass {

/// An interface for a Simulation that needs a pass of its own to count its flops. See `Run::capability`.
class WorkCounter {
 public:
  virtual ~WorkCounter() = default;

  /// Tells the timeline what the last slice did. This is not counted as stepping time.
  virtual void count_work() = 0;
};

}  // namespace warpglass
