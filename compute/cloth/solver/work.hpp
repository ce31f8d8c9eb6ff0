#pragma once

#include "compute/cloth/solver/solver_state.hpp"
#include "compute/cloth/solver/world.hpp"

namespace warpglass::cloth {

struct Workload {
  const World& world;
  double matrix_bytes;
  const SolverState& state;
  int linear_iterations;
};

/// Adds a slice's stages to the timeline. The slice was one kernel, which timed them itself.
void report_work(Queue& queue, const Workload& load, const ActivityTimes& activity_times);

}  // namespace warpglass::cloth
