#pragma once

#include "compute/lab/profile/profile.hpp"

namespace warpglass::lab::profiler {

/// The whole answer, for a terminal.
std::string profile_text(const Profile& profile);

// Its sentences, which the HTML report and the window share.

std::string command_text(const Profile& profile);

/// "2,000 frames of 570 µs, after 210 ms of start-up. Kernels run for 1% of a frame."
std::string headline(const Profile& profile);

/// "Critical path: copies 93%, launching 6%, kernels 1%."
std::string critical_path_text(const Profile& profile);

/// "Keep it on the GPU: about 100 times faster."
std::string cure_text(const Finding& finding);

/// A stage's time, launches and place on the roofline, with its counters and hottest lines if it has them.
std::string stage_text(const StageTiming& stage, const Profile& profile);

/// The profile's own notes, and the one on overhead.
std::vector<std::string> all_notes(const Profile& profile);

/// Before and after: the frame, each part of the critical path, and the findings that have gone.
std::vector<std::string> comparison_lines(const Profile& before, const Profile& after);

}  // namespace warpglass::lab::profiler
