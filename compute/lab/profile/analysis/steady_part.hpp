#pragma once

#include <functional>

#include "compute/lab/findings/findings.hpp"
#include "compute/lab/profile/analysis/replay.hpp"

namespace warpglass::lab::profiler {

/// A program's steady frames, replayed without the recorder's overhead. The rules ask it what a change to
/// them would save.
struct SteadyPart {
  /// It has no frames if the recording has no work.
  explicit SteadyPart(const Recording& recorded);

  const Recording& recording;
  DependencyGraph graph;
  Schedule schedule;
  std::vector<int> frame_starts;  ///< As `find_frames` gives them.
  CriticalPath path;

  double start_up_seconds = 0;

  /// The ratio of all the steady calls to those that were kept.
  double scale = 1;

  int first() const { return frame_starts.front(); }
  int end() const { return frame_starts.back(); }
  int first_operation() const { return graph.calls[first()].first_operation; }
  int end_operation() const { return graph.calls[end() - 1].end_operation; }

  // Of the frames that were kept.
  double frames() const { return static_cast<double>(frame_starts.size() - 1); }
  double seconds() const { return schedule.boundaries[end()] - schedule.boundaries[first()]; }

  const CallSite& site_of(int call) const { return recording.sites[recording.calls[call].site]; }

  /// A call's only operation, or null.
  const Activity* work_of(int call) const;

  /// The seconds that the kept frames would save after this change.
  double saving(const std::function<void(DependencyGraph&)>& change) const;

  /// The same for taking out some calls and their work. A graph's launch stays, but no longer blocks.
  double saving_without(const std::vector<int>& calls) const;

  /// The share of the critical path that some calls and their work have.
  double share_of(const std::vector<int>& calls) const;

  /// "a frame", or "in all" for a program without a loop.
  const char* per_frame() const { return frames() > 1 ? "a frame" : "in all"; }

  /// A number for the kept frames as, say, "3 times a frame" or "once in 100 frames".
  std::string how_often(double count) const;

  /// A finding that saves so many of the kept frames' seconds. It names the commonest sites of its calls.
  Finding finding(const char* rule, std::string text, std::string cure, double saved,
                  const std::vector<int>& calls) const;

  /// The names of the functions that some calls call, as a list in words.
  std::string callees(const std::vector<int>& calls) const;
};

/// Adds a site's lines to a finding, or its function if it has none.
void add_place(const CallSite& site, Finding& finding);

}  // namespace warpglass::lab::profiler
