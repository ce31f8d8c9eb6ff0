#pragma once

#include "compute/lab/profile/profile.hpp"
#include "compute/lab/report/charts.hpp"

namespace warpglass::lab::profiler {

/// One page with no scripts, which needs no other file. `baseline` may be null.
std::string profile_html(const Profile& profile, const Profile* baseline);

/// The excerpt that holds a line, or null.
const SourceExcerpt* find_excerpt(const Profile& profile, const SourceLocation& place);

}  // namespace warpglass::lab::profiler
