#pragma once

// What the lab has measured, as plain data. The files in report/ write it out.

#include <optional>
#include <string>
#include <vector>

#include "compute/core/results.hpp"
#include "compute/lab/findings.hpp"
#include "compute/lab/sampling.hpp"

namespace warpglass::lab {

/// One way to do a case's work: a rung of a ladder, or one launch of a user's kernel.
struct Variant {
  std::string ladder;
  std::string rung;
  std::string follows;  ///< The rung that it differs from by one change.
  std::string change;
  std::string backend;  ///< cpu, cuda, opencl or glsl.
  std::string device;
  std::optional<Backend> hardware;  ///< Whose limits apply, if either's do.
  std::string source;

  std::string skipped;  ///< Why it has no time.
  bool failed = false;  ///< It should have run and matched, and did not.
  std::optional<bool> matches;
  std::string check;  ///< What it was compared with, and how close it came.

  Estimate time;
  FrameTiming frame;  ///< Each stage's median, and the spans of a few frames.
  std::vector<Finding> findings;
  std::optional<Estimate> baseline;

  std::string name() const { return ladder.empty() ? rung : ladder + ": " + rung; }
  bool ran() const { return skipped.empty(); }
};

/// Time against size. The first series is the one to beat.
struct Sweep {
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
  std::vector<double> milliseconds;  ///< Row by row, with 0 for what did not run or was wrong.
};

struct Picture {
  std::string title;
  std::string png_base64;
};

struct Case {
  std::string name;
  std::string question;
  std::vector<Variant> variants;
  std::vector<std::string> findings;
  std::vector<Sweep> sweeps;
  std::vector<HeatMap> heat_maps;
  std::vector<Picture> pictures;

  /// In order of first appearance.
  std::vector<std::string> ladders() const;

  /// A ladder's variants, less the slower ones where there are too many to draw.
  std::vector<const Variant*> shown(const std::string& ladder) const;

  const Variant* find(const std::string& ladder, const std::string& rung) const;
};

struct Report {
  std::string device;
  std::vector<Limits> limits;
  bool cold = false;
  std::vector<Case> cases;
  bool quick = false;

  const Limits* limits_of(std::optional<Backend> hardware) const;
};

/// Gives each variant the time of its namesake in `baseline`. Returns how many have one.
int set_baseline(Report& report, const Report& baseline);

/// Why a baseline's times do not compare fairly with a report's, or nothing if they do.
std::string doubt_about(const Report& baseline, const Report& report);

/// Such as "3.4 times faster", "5% slower" or "no different".
std::string verdict(const Estimate& time, const Estimate& against);

/// The verdict, and then "than" or "from" and the other's name.
std::string comparison(const Estimate& time, const Estimate& against, const std::string& other);

/// Such as "87.1 µs".
std::string duration_text(double milliseconds);

}  // namespace warpglass::lab
