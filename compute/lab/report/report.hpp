#pragma once

// What the lab has measured, as plain data. The files in report/ write it out.

#include <optional>
#include <string>
#include <vector>

#include "compute/core/run/results.hpp"
#include "compute/lab/findings/findings.hpp"
#include "compute/lab/measure/sampling.hpp"

namespace warpglass::lab {

/// The measurements of one variant of a comparison, or of one launch of a user's kernel.
struct VariantResult {
  std::string comparison;
  std::string short_name;
  std::string follows;  ///< The variant that it differs from by one change.
  std::string change;
  std::string backend;  ///< cpu, cuda, opencl or glsl.
  std::string device;
  std::optional<Backend> hardware;  ///< The device whose limits apply, if any.
  std::string source;

  std::string skipped;  ///< Why it has no time.
  bool failed = false;  ///< Whether it should have run and matched, and did not.
  std::optional<bool> matches;
  std::string check;  ///< What it was compared with, and how close it came.

  Estimate time;
  FrameTiming frame;  ///< Each stage's median, and the spans of a few frames.
  std::vector<Finding> findings;
  std::optional<Estimate> baseline;

  /// For a variant that could not run here: the GPU on which its time, frame and findings were recorded.
  std::string recorded_on;

  std::string name() const { return comparison.empty() ? short_name : comparison + ": " + short_name; }
  bool ran() const { return skipped.empty(); }
  bool has_time() const { return ran() || !recorded_on.empty(); }
};

/// Time against problem size. The first series is the baseline.
struct SizeSweep {
  std::string title;
  Plot plot;
  std::vector<double> wins_from;  ///< For each series, the size from which it stays faster, or 0.
};

struct HeatMap {
  std::string title;
  std::string column_label;
  std::string row_label;
  std::vector<std::string> columns;
  std::vector<std::string> rows;
  /// The times row by row, with 0 for what did not run or was wrong.
  std::vector<double> milliseconds;
};

struct Picture {
  std::string title;
  std::string png_base64;
};

struct Case {
  std::string name;
  std::string question;
  std::vector<VariantResult> variants;
  std::vector<std::string> findings;
  std::vector<SizeSweep> sweeps;
  std::vector<HeatMap> heat_maps;
  std::vector<Picture> pictures;

  /// The names of its comparisons, in order of first appearance.
  std::vector<std::string> comparisons() const;

  /// A comparison's variants, without the slower ones where there are too many to draw.
  std::vector<const VariantResult*> shown(const std::string& comparison) const;

  const VariantResult* find(const std::string& comparison, const std::string& short_name) const;
};

struct Report {
  std::string device;
  std::vector<Limits> limits;
  bool cold = false;
  std::vector<Case> cases;
  bool quick = false;

  std::optional<Limits> recorded_limits;  ///< Those of the GPU that recorded figures come from.

  const Limits* limits_of(std::optional<Backend> hardware) const;
};

/// Gives each variant the time of its namesake in `baseline`. Returns how many have one.
int set_baseline(Report& report, const Report& baseline);

/// Why a baseline's times do not compare fairly with a report's, or nothing if they do.
std::string baseline_mismatch(const Report& baseline, const Report& report);

/// Such as "3.4 times faster", "5% slower" or "no different".
std::string verdict(const Estimate& time, const Estimate& against);

/// The verdict, followed by "than" or "from" and the other's name.
std::string comparison_text(const Estimate& time, const Estimate& against, const std::string& other);

/// Such as "87.1 µs".
std::string duration_text(double milliseconds);

}  // namespace warpglass::lab
