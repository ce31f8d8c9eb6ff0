#pragma once

#include <algorithm>
#include <array>

#include "compute/core/math/host_device.hpp"
#include "compute/core/timing/roofline.hpp"

namespace warpglass::lab {

inline constexpr int warp = 32;

/// Above this fraction of a hardware limit, the limit explains a stage, and flaws in its launch do not.
inline constexpr double near_limit = 0.6;

/// The milliseconds for which each of a GPU's units is busy in a stage, from its hardware counters.
struct UnitTimes {
  enum Unit : std::uint8_t { memory, cache, load_store, issue, doubles, tensor, special };

  UnitTimes(const Counters& counters, const Limits& limits);

  double& operator[](Unit unit) { return times[unit]; }
  double operator[](Unit unit) const { return times[unit]; }
  Unit busiest() const {
    return static_cast<Unit>(std::max_element(times.begin(), times.end()) - times.begin());
  }
  double longest() const { return times[busiest()]; }

  /// Such as "memory bandwidth".
  static const char* name(Unit unit);

  std::array<double, 7> times{};
};

/// What a rule about one kernel may look at.
struct Evidence {
  Evidence(const StageTiming& timed, const Limits& device)
      : stage(timed),
        kernel(timed.kernel),
        limits(device),
        at(place(timed, device)),
        busy(timed.counters, device) {}

  const StageTiming& stage;
  const KernelFacts& kernel;
  const Limits& limits;
  RooflinePosition at;
  UnitTimes busy;

  /// The share of the stage's time for which its busiest unit works, or 0 without counters.
  double utilization() const {
    return stage.counters ? std::min(1.0, busy.longest() / stage.milliseconds) : 0;
  }

  bool is_on_roofline() const { return at.share >= near_limit && at.limit != Limit::launch; }
  bool is_near_limit() const { return is_on_roofline() || utilization() >= near_limit; }
  double warps_in_block() const { return divide_rounding_up(kernel.block_threads, warp); }

  /// The stage's time if it shrank to this fraction, but no further than the hardware allows.
  double shrunk_to(double share) const {
    return std::max({share * stage.milliseconds, at.floor_milliseconds, busy.longest(),
                     launch_milliseconds(stage, limits)});
  }

  /// The stage's time on the roofline, if its work is counted.
  double floor() const { return stage.flops > 0 || stage.bytes > 0 ? shrunk_to(0) : 0; }
};

}  // namespace warpglass::lab
