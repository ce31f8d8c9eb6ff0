#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>

#include "compute/core/device/queue.hpp"
#include "compute/core/errors.hpp"
#include "compute/core/timing/limits.hpp"
#include "compute/lab/measure/sampling.hpp"

namespace warpglass::lab {

class GlContext;

/// A variant that throws this is skipped, with its reason.
using warpglass::Unavailable;

struct BenchOptions {
  bool cold = false;   ///< Whether to flush the cache before each sample.
  bool quick = false;  ///< Small problems and few samples: it checks the results, and says little of speed.

  /// Called with what is about to be measured. It may throw Cancelled.
  std::function<void(const std::string&)> announce = [](const std::string&) {};

  bool reads_counters = false;  ///< Whether to read the hardware counters of the GPU's longest stages.
};

/// The devices that measurements share, each started when it is first needed.
class Workbench {
 public:
  explicit Workbench(BenchOptions options = {});
  ~Workbench();

  const BenchOptions& options() const { return options_; }
  StoppingCriterion stopping() const;

  // These throw Unavailable.
  Queue& queue(Backend backend);
  GlContext& gl();
  const Limits& limits(Backend backend);

  void flush_cache(Backend backend);

  /// Why hardware counters could not be read, once that has been tried and has failed.
  std::string why_no_counters;

 private:
  struct Device {
    std::unique_ptr<Queue> queue;
    std::optional<Limits> limits;
    std::function<void()> flush;
  };

  Device& device(Backend backend);

  BenchOptions options_;
  std::array<Device, 2> devices_;
  std::unique_ptr<GlContext> gl_;
};

}  // namespace warpglass::lab
