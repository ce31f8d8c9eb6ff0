#pragma once

#include <string>
#include <vector>

#include "compute/lab/report/report.hpp"

namespace warpglass::lab {

// Chrome's trace event format, which Perfetto opens. Frames, the host's stages and the device's have a track
// each.

/// One frame of each variant, as a process of its own that starts at 0.
std::string chrome_trace(const Report& report);

/// Frames of one run, from a queue that kept their spans.
std::string chrome_trace(const std::string& title, const std::vector<FrameTiming>& frames);

}  // namespace warpglass::lab
