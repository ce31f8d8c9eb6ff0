#pragma once

#include "compute/lab/profile/profile.hpp"
#include "compute/lab/profile/recording.hpp"

namespace warpglass::lab::profiler {

/// Finds a recording's frames, accounts for their time, and ranks the cures. It reads no file and needs no
/// GPU.
Profile analyze(const Recording& recording);

}  // namespace warpglass::lab::profiler
