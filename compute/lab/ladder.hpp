#pragma once

#include <functional>
#include <memory>

#include "compute/lab/trial.hpp"

namespace warpglass::lab {

/// Throws Unavailable if this computer cannot run it.
using TrialMaker = std::function<std::unique_ptr<Trial>()>;

struct Rung {
  std::string name;
  std::string backend;  ///< cpu, cuda, opencl or glsl.
  std::string follows;  ///< Empty for the rung just before it.
  std::string change;
  std::string belief;                ///< Folklore by which this change makes it faster. Optional.
  std::vector<std::string> sources;  ///< As `excerpt` takes them.
  TrialMaker make;
};

/// Two results are the same if all but a share of their values are within a tolerance.
struct Agreement {
  double tolerance = 0;
  double share_exempt = 0;  ///< For pixels on an edge, where one rounding decides between far values.
};

struct Ladder {
  std::string name;
  Agreement agreement;

  /// One value of the result, worked out another way, for checking the first rung at ten thousand places or
  /// more. Without it, the first rung is checked against a second run of its own.
  std::function<double(std::size_t index)> expected;

  std::vector<Rung> rungs;
};

/// Runs, checks and times each rung, and adds them and what they show to the case. Returns the first result.
std::vector<float> climb(const Ladder& ladder, Workbench& bench, Case& into);

struct Contender {
  std::string name;
  std::function<std::unique_ptr<Trial>(int size)> make;
};

/// Times each contender at each size, and adds the curves and their crossings to the case.
void sweep(const std::string& title, const std::string& unit, const std::vector<int>& sizes,
           const std::vector<Contender>& contenders, Workbench& bench, Case& into);

/// The size from which `times` stay below `to_beat`, interpolated on logarithmic axes, or 0 if there is none.
double crossover(const std::vector<double>& sizes, const std::vector<double>& times,
                 const std::vector<double>& to_beat);

}  // namespace warpglass::lab
