#pragma once

// The roofline model of Williams, Waterman and Patterson (2009), with PCIe bandwidth and launch overhead as
// two more ceilings.

#include <cstdint>
#include <string>
#include <vector>

#include "compute/core/timing/limits.hpp"
#include "compute/core/timing/timeline.hpp"

namespace warpglass {

enum class Limit : std::uint8_t { none, memory, cache, float_rate, double_rate, bus, launch };

std::string_view limit_name(Limit limit);

/// A stage's position on the roofline, against the limit that bounds it.
struct RooflinePosition {
  Limit limit = Limit::none;
  double floor_milliseconds = 0;  ///< The stage's time if it ran at that limit.
  double share = 0;               ///< The fraction of that limit that it achieves.
  double intensity = 0;           ///< Arithmetic intensity in flops a byte, or 0 if either is not counted.
  double flop_rate = 0;

  /// Such as "92% of memory".
  std::string text() const;
};

/// The launch overhead of a stage.
double launch_milliseconds(const StageTiming& stage, const Limits& limits);

/// Finds the limit that bounds a stage. Cache bandwidth replaces DRAM's where a launch's bytes fit in the
/// cache, or where DRAM could not have kept up. A GPU's limits say nothing about work on the host.
RooflinePosition place(const StageTiming& stage, const Limits& limits);

/// One roofline: a bandwidth slope up to the ridge point, and then an arithmetic peak.
struct Roof {
  std::string name;
  double bandwidth = 0;
  double flop_rate = 0;
  bool is_main = false;
};

/// The device's rooflines, highest first.
std::vector<Roof> roofs(const Limits& limits);

/// Axis ranges, in powers of ten, that hold the ridge points and the stages.
struct RooflineRange {
  double min_intensity = 0;
  double max_intensity = 0;
  double min_rate = 0;
  double max_rate = 0;
};

RooflineRange roofline_range(const std::vector<StageTiming>& stages, const Limits& limits);

}  // namespace warpglass
