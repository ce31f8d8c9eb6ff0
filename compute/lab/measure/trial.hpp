#pragma once

#include <string>
#include <vector>

#include "compute/lab/measure/workbench.hpp"
#include "compute/lab/report/report.hpp"

namespace warpglass::lab {

/// The device that really runs the work, which for OpenGL and OpenCL is not its queue's.
struct ExecutionSite {
  std::string device;
  std::optional<Backend> hardware;
};

/// A variant that is ready to run, with data of its own.
class Trial {
 public:
  explicit Trial(Queue& queue) : queue_(queue) {}
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  virtual ~Trial() = default;

  Queue& queue() const { return queue_; }
  virtual ExecutionSite site() const { return {device_name(queue_.backend()), queue_.backend()}; }

  /// Called before each frame, and not timed.
  virtual void prepare() {}

  /// Does the work, as stages of the queue.
  virtual void frame() = 0;

  /// The output to check, after the first frame.
  virtual std::vector<float> result() { return {}; }

  /// Adds to a frame's timing what only an instrumented run can measure.
  virtual void annotate(FrameTiming& /*frame*/) {}

 private:
  Queue& queue_;
};

/// Prepares and runs one frame, and waits for it. Its wall time is there even if the queue's timing is off.
FrameTiming run_frame(Trial& trial, Workbench& bench);

/// Samples whole frames on the host's clock, with no timers inside them.
Estimate time_frames(Trial& trial, Workbench& bench, const StoppingCriterion& stopping);

struct Measurement {
  Estimate wall;
  Estimate stages;  ///< The estimate of the stages' sum, which has no launch overhead.
  FrameTiming frame;
  std::vector<float> result;
};

/// With `wants_counters`, it also reads the hardware counters of a GPU, if the workbench allows.
Measurement measure(Trial& trial, Workbench& bench, const StoppingCriterion& stopping,
                    bool wants_counters = false);

/// Fills in a variant's device, frame and findings. Its time is that of a whole frame.
void record(VariantResult& variant, const Trial& trial, const Measurement& measurement, Workbench& bench);

}  // namespace warpglass::lab
