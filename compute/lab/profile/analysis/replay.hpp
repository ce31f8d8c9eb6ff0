#pragma once

// A recording as a graph of dependencies, which can be replayed with other durations. Each edge is one that
// the recording shows, so a replay assumes no overlap that the program did not have.

#include <array>
#include <span>

#include "compute/lab/profile/recording.hpp"

namespace warpglass::lab::profiler {

/// Indices of GPU operations, or `none`.
using Dependencies = std::array<int, 3>;
inline constexpr Dependencies no_dependencies{none, none, none};

/// A call starts `gap` after its anchor ends. It ends `duration` after it has started and the awaited
/// operations have ended.
struct CallNode {
  double gap = 0;
  double duration = 0;
  double fault_seconds = 0;  ///< The part of the gap that went on page faults.
  int anchor = none;         ///< The last call of any thread to end before it.
  int previous = none;       ///< Its own thread's last call.
  Dependencies awaited = no_dependencies;
  int first_operation = 0;
  int end_operation = 0;

  bool has_work() const { return end_operation > first_operation; }
};

/// An operation starts `latency` after its call does, and no sooner than `gap` after its dependencies end.
struct OperationNode {
  double latency = 0;
  double gap = 0;
  double duration = 0;
  double fault_seconds = 0;  ///< The part of the duration that went on page faults.
  int call = 0;
  Dependencies after = no_dependencies;
};

/// Its calls and operations have the indices of the recording's calls and work.
struct DependencyGraph {
  std::vector<CallNode> calls;
  std::vector<OperationNode> operations;

  std::span<OperationNode> operations_of(int call) {
    return {operations.data() + calls[call].first_operation, operations.data() + calls[call].end_operation};
  }

  /// Takes a call and its work out, and leaves the host's work before it.
  void remove(int call);
};

/// The graph of a recording, without the overhead of tracing.
DependencyGraph build_graph(const Recording& recording);

/// The times of a replay.
struct Schedule {
  std::vector<double> call_starts;
  std::vector<double> call_ends;
  std::vector<double> operation_ends;

  /// For each call, and one more: when all the earlier calls and their work had ended.
  std::vector<double> boundaries;
};

Schedule replay(const DependencyGraph& graph);

/// The seconds that each part of the graph has on a critical path.
struct CriticalPath {
  std::vector<double> gaps;  ///< By call, as are `calls`.
  std::vector<double> calls;
  std::vector<double> delays;  ///< By operation: its latency or its gap.
  std::vector<double> operations;
};

/// The path from the boundary of call `first` to that of call `end`.
CriticalPath critical_path(const DependencyGraph& graph, const Schedule& schedule, int first, int end);

}  // namespace warpglass::lab::profiler
