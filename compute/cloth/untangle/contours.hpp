#pragma once

#include "compute/cloth/untangle/constraint.hpp"
#include "compute/cloth/untangle/survey.hpp"

namespace warpglass::cloth {

/// Constraints that move a survey's crossing faces about `step` toward where they are apart. `has_interior`
/// says, for each part, whether others must stay in front of its faces. `smooths_folds` applies Laplacian
/// smoothing to folds that pass through themselves, for when minimizing their intersection contours stalls.
std::vector<Constraint> separate_crossings(const MeshLayout& layout, const Survey& survey,
                                           const std::vector<bool>& has_interior, Vec3d up, double step,
                                           bool smooths_folds);

}  // namespace warpglass::cloth
