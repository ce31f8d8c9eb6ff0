#pragma once

// The answer about a profiled program, as plain data. Its times leave out the recorder's overhead.

#include <string>
#include <vector>

#include "compute/lab/findings/findings.hpp"

namespace warpglass::lab::profiler {

/// One part of the critical path.
struct PathShare {
  std::string name;
  double seconds = 0;
};

/// A kernel's source line, with its share of the kernel's instructions.
struct HotLine {
  std::string kernel;
  SourceLocation place;
  double share = 0;
};

/// The lines of a source file around those that a profile names.
struct SourceExcerpt {
  std::string file;
  int first_line = 1;
  std::string text;
};

/// Recorded times, as rows of intervals that do not overlap.
struct Timeline {
  struct Slice {
    double start = 0;
    double seconds = 0;
    int label = 0;
  };

  struct Label {
    std::string name;
    std::string category;  ///< frame, range, call, wait, kernel, copy or fault.
    SourceLocation place;
  };

  struct Track {
    std::string name;
    std::vector<Slice> slices;  ///< In order of time.
  };

  std::vector<Track> tracks;
  std::vector<Label> labels;
};

struct Profile {
  std::vector<std::string> command;
  int exit_status = 0;
  Limits limits{Backend::cuda};

  double start_up_seconds = 0;
  double seconds = 0;          ///< The steady part's time.
  double frames = 0;           ///< 1 if nothing repeats, and 0 if the GPU did no work.
  double overhead = 0;         ///< What tracing added to the steady part, as a fraction of it.
  double counter_seconds = 0;  ///< The time for which the program was paused to read counters.

  std::vector<PathShare> critical_path;    ///< It sums to `seconds`.
  FrameTiming frame;                       ///< The mean frame's kernels and copies, longest first.
  std::vector<double> frame_milliseconds;  ///< The frames' times, or the means of groups of them.
  std::vector<Finding> findings;           ///< The greatest saving first.
  std::string verdict;                     ///< What bounds a program that has no findings.
  std::vector<std::string> notes;
  std::vector<HotLine> hot_lines;
  std::vector<SourceExcerpt> sources;
  Timeline timeline;
};

/// "file.cu:17", without the folder.
std::string place_text(const SourceLocation& place);

}  // namespace warpglass::lab::profiler
