#pragma once

// The rules for which files a job may replace.

#include "compute/io/results/output_set.hpp"

namespace warpglass {

/// The source of a plan as its manifest records it. A scene from the folder's own results stands for theirs.
std::string recorded_source(const OutputPlan& plan);

/// The existing files that a job replaces or removes: those under the names in its plan or in `more_names`,
/// and the rest of what it wrote last time. Throws InputError if one is an input, is another job's, or is
/// the user's and was not approved. Throws WriteError if one is read-only.
std::set<std::string> replaceable_files(const OutputPlan& plan, const std::set<std::string>& more_names = {});

}  // namespace warpglass
