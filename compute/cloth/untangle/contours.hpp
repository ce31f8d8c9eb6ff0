#pragma once

#include "compute/cloth/untangle/constraint.hpp"
#include "compute/cloth/untangle/survey.hpp"

namespace warpglass::cloth {

/// Constraints that move a survey's crossing faces about `step` toward where they are apart. `has_outside`
/// says, for each part, whether others belong in front of its faces. `irons` smooths the gathers that pass
/// through themselves, for when shortening their contours stalls.
std::vector<Constraint> separate_crossings(const MeshLayout& layout, const Survey& survey,
                                           const std::vector<bool>& has_outside, Vec3d up, double step,
                                           bool irons);

}  // namespace warpglass::cloth
