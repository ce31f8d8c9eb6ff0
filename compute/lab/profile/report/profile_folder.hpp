#pragma once

// A saved profile is a folder with profile.json, report.html and trace.json.

#include "compute/io/results/output_set.hpp"
#include "compute/lab/profile/profile.hpp"

namespace warpglass::lab::profiler {

/// Creates the folder, and checks that its files may be written. Throws as OutputSet does.
OutputPlan plan_profile_folder(const std::string& folder, const InputFiles& inputs = {});

/// `baseline` may be null.
void save_profile(const Profile& profile, const Profile* baseline, OutputSet& output);

/// Whether a path is a JSON file or a folder with a profile, and so no program.
bool is_saved_profile(const std::string& path);

enum class WithTimeline : bool { no, yes };

/// Reads a folder or its profile.json, and the timeline beside it if there is one. Throws InputError.
Profile load_profile(const std::string& path, WithTimeline with_timeline);

}  // namespace warpglass::lab::profiler
