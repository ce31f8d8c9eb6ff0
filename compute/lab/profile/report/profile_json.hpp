#pragma once

#include "compute/lab/profile/profile.hpp"

namespace warpglass::lab::profiler {

inline constexpr int profile_format = 1;

/// A profile without its timeline.
std::string profile_to_json(const Profile& profile);

/// Throws InputError, naming `source`.
Profile profile_from_json(std::string_view text, const std::string& source);

/// A live frame as one line of JSON, and back.
std::string frame_to_json(const FrameTiming& frame);
FrameTiming frame_from_json(std::string_view line);

}  // namespace warpglass::lab::profiler
