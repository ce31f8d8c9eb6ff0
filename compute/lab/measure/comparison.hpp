#pragma once

#include <functional>
#include <memory>

#include "compute/lab/measure/trial.hpp"

namespace warpglass::lab {

/// Creates a variant's trial. Throws Unavailable if this computer cannot run it.
using TrialMaker = std::function<std::unique_ptr<Trial>()>;

struct Variant {
  std::string name;
  std::string backend;  ///< cpu, cuda, opencl or glsl.
  std::string follows;  ///< The variant that it changes, or empty for the one just before it.
  std::string change;
  std::string belief;                ///< A common belief by which this change makes it faster. Optional.
  std::vector<std::string> sources;  ///< The source to show, as `excerpt` takes it.
  TrialMaker make;
};

/// Two results agree if all but a fraction of their values are within a tolerance.
struct Agreement {
  double tolerance = 0;
  /// The fraction that may differ, for pixels on an edge, where one rounding decides between distant values.
  double share_exempt = 0;
};

struct Comparison {
  std::string name;
  Agreement agreement;

  /// An oracle for one value of the result, which checks the first variant at ten thousand indices or more.
  /// Without it, the first variant is checked against a second run of its own.
  std::function<double(std::size_t index)> expected;

  std::vector<Variant> variants;
};

/// Runs, checks and times each variant, and adds the results and findings to the case. Returns the first
/// variant's output.
std::vector<float> run_comparison(const Comparison& comparison, Workbench& bench, Case& into);

struct SweepSeries {
  std::string name;
  std::function<std::unique_ptr<Trial>(int size)> make;
};

/// Times each series at each size, and adds the curves and their crossover points to the case.
void sweep(const std::string& title, const std::string& unit, const std::vector<int>& sizes,
           const std::vector<SweepSeries>& series_specs, Workbench& bench, Case& into);

/// The size from which `times` stay below `to_beat`, interpolated on logarithmic axes, or 0 if there is none.
double crossover(const std::vector<double>& sizes, const std::vector<double>& times,
                 const std::vector<double>& to_beat);

}  // namespace warpglass::lab
