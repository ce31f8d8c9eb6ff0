#pragma once

#include "compute/core/ranks.hpp"

namespace warpglass {

/// The processes that mpirun or srun started with this one. Without a launcher it is alone, and MPI is not
/// started. The first call takes this rank's share of its machine's GPUs and cores, so it must precede their
/// use.
Ranks& launchedRanks();

/// The first rank, alone, if the job cannot be divided among them all. The others then get null, and are
/// done.
Ranks* ranksForJob(bool divides);

/// Ends this rank's part, and prints its message unless an earlier rank has one. If it failed and the others
/// do not stop too, they are killed.
void leaveRanks(int status, const char* message);

}  // namespace warpglass
