#pragma once

// A timeline in Chrome's trace event format, which Perfetto opens. Each track is a thread there.

#include "compute/lab/profile/profile.hpp"

namespace warpglass::lab::profiler {

std::string timeline_to_json(const Timeline& timeline, const std::string& title);

/// Reads what `timeline_to_json` wrote. Throws InputError, naming `source`.
Timeline timeline_from_json(std::string_view text, const std::string& source);

}  // namespace warpglass::lab::profiler
