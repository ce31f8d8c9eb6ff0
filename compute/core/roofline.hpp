#pragma once

// The roofline of Williams, Waterman and Patterson (2009), with the bus and the launch as two more roofs.

#include <cstdint>
#include <string>
#include <vector>

#include "compute/core/limits.hpp"
#include "compute/core/timeline.hpp"

namespace warpglass {

enum class Limit : std::uint8_t { none, memory, cache, float_rate, double_rate, bus, launch };

std::string_view limit_name(Limit limit);

/// Where a stage stands against the limit that binds it.
struct Placement {
  Limit limit = Limit::none;
  double floor_milliseconds = 0;  ///< Its time at that limit.
  double share = 0;               ///< Of that limit.
  double intensity = 0;           ///< Flops a byte, or 0 if either is not counted.
  double flop_rate = 0;

  /// Such as "92% of memory".
  std::string text() const;
};

/// What a stage's launches would take if they did nothing.
double launch_milliseconds(const StageTiming& stage, const Limits& limits);

/// The limit that takes longest to do a stage's work. The cache stands in for memory where a launch's bytes
/// fit in it, or where memory could not have kept up. A GPU's limits say nothing about work on the host.
Placement place(const StageTiming& stage, const Limits& limits);

/// One line of the chart, which rises with a bandwidth until it meets an arithmetic rate.
struct Roof {
  std::string name;
  double bandwidth = 0;
  double flop_rate = 0;
  bool is_main = false;
};

/// The highest first.
std::vector<Roof> roofs(const Limits& limits);

/// Powers of ten that hold the roofs' corners and the stages.
struct RooflineRange {
  double least_intensity = 0;
  double most_intensity = 0;
  double least_rate = 0;
  double most_rate = 0;
};

RooflineRange roofline_range(const std::vector<StageTiming>& stages, const Limits& limits);

}  // namespace warpglass
