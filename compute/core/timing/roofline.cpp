#include "compute/core/timing/roofline.hpp"

#include <algorithm>
#include <cmath>

#include "compute/core/text.hpp"

namespace warpglass {
namespace {

double milliseconds_for(double amount, double rate) {
  return rate > 0 ? 1e3 * amount / rate : 0;
}

}  // namespace

std::string_view limit_name(Limit limit) {
  constexpr std::array names{"none", "memory", "L2", "float", "double", "bus", "launch"};
  return names.at(static_cast<std::size_t>(limit));
}

std::string RooflinePosition::text() const {
  return limit == Limit::none ? "on the host" : percent_text(share) + " of " + std::string(limit_name(limit));
}

double launch_milliseconds(const StageTiming& stage, const Limits& limits) {
  // A CPU stage with one task launches nothing, and a queued launch's cost is partly outside its stage.
  return std::min(stage.milliseconds, 1e3 * stage.launches * limits.launch_seconds);
}

RooflinePosition place(const StageTiming& stage, const Limits& limits) {
  if (stage.milliseconds <= 0 || (limits.backend == Backend::cuda && stage.on_host && !stage.crosses_bus)) {
    return {};
  }
  RooflinePosition placement;
  const auto consider = [&](Limit limit, double milliseconds) {
    if (milliseconds > placement.floor_milliseconds) {
      placement.limit = limit;
      placement.floor_milliseconds = milliseconds;
    }
  };
  if (stage.crosses_bus) {
    consider(Limit::bus,
             milliseconds_for(stage.bytes, std::max(limits.pinned_upload, limits.pinned_download)));
  } else {
    // A read-only stream from DRAM can exceed the copy bandwidth by this factor.
    constexpr double beyond_memory = 1.15;
    const double from_memory = milliseconds_for(stage.bytes, limits.memory_bandwidth);
    const bool cached = stage.bytes <= stage.launches * limits.cache_bytes / 2 ||
                        from_memory > beyond_memory * stage.milliseconds;
    consider(cached ? Limit::cache : Limit::memory,
             cached ? milliseconds_for(stage.bytes, limits.cache_bandwidth) : from_memory);
    consider(Limit::float_rate, milliseconds_for(stage.flops * (1 - stage.double_share), limits.float_rate));
    consider(Limit::double_rate, milliseconds_for(stage.flops * stage.double_share, limits.double_rate));
  }
  // Launch overhead is the bound only if it is a large part of the stage's time.
  const double launching = launch_milliseconds(stage, limits);
  if (launching >= 0.25 * stage.milliseconds || placement.limit == Limit::none) {
    consider(Limit::launch, launching);
  }
  placement.share = placement.floor_milliseconds / stage.milliseconds;
  placement.intensity = stage.bytes > 0 ? stage.flops / stage.bytes : 0;
  placement.flop_rate = 1e3 * stage.flops / stage.milliseconds;
  return placement;
}

std::vector<Roof> roofs(const Limits& limits) {
  return {{"L2", limits.cache_bandwidth, limits.float_rate},
          {"memory, float", limits.memory_bandwidth, limits.float_rate, true},
          {"double", limits.memory_bandwidth, limits.double_rate}};
}

RooflineRange roofline_range(const std::vector<StageTiming>& stages, const Limits& limits) {
  RooflineRange range{0.1, 3 * limits.float_rate / limits.memory_bandwidth, 0.1 * limits.memory_bandwidth,
                      1.3 * limits.float_rate};
  for (const StageTiming& stage : stages) {
    if (const RooflinePosition at = place(stage, limits); at.intensity > 0) {
      range.min_intensity = std::min(range.min_intensity, at.intensity / 1.3);
      range.max_intensity = std::max(range.max_intensity, at.intensity * 1.3);
      range.min_rate = std::min(range.min_rate, at.flop_rate / 1.5);
      range.max_rate = std::max(range.max_rate, at.flop_rate * 1.3);
    }
  }
  const auto below = [](double value) { return std::pow(10.0, std::floor(std::log10(value))); };
  return {below(range.min_intensity), 10 * below(range.max_intensity), below(range.min_rate),
          10 * below(range.max_rate)};
}

}  // namespace warpglass
