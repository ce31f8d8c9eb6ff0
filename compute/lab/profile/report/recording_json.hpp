#pragma once

// A recording as JSON, so that the analysis can be tested without a GPU. It is no stable format.

#include "compute/lab/profile/recording.hpp"

namespace warpglass::lab::profiler {

std::string recording_to_json(const Recording& recording);

/// It checks types, and trusts the indices.
Recording recording_from_json(std::string_view text);

}  // namespace warpglass::lab::profiler
