#pragma once

#include "compute/core/distributed/ranks.hpp"

namespace warpglass {

/// The processes that mpirun or srun started with this one. Without a launcher it is alone, and MPI is not
/// started. The first call takes this rank's share of its machine's GPUs and cores, so it must precede their
/// use.
Ranks& launchedRanks();

/// The ranks for a job. If it cannot be distributed, the first rank gets itself alone and the others get
/// null.
Ranks* ranksForJob(bool divides);

/// Ends this rank's part, and prints its message unless an earlier rank has one. If it failed and the others
/// do not stop too, they are killed.
void leaveRanks(int status, const char* message);

}  // namespace warpglass
