#pragma once

#include <vector>

#include "compute/fdtd/model.hpp"

namespace warpglass::fdtd {

struct MaterialGrid {
  std::vector<MaterialIndex> indices;  ///< One for each stored cell.
  std::vector<Medium> media;           ///< Three for each index.
};

/// Samples the objects at each edge's own position. An edge that lies exactly in a surface gets the mean
/// of both sides, so that a box whose faces are on nodes has its true thickness.
MaterialGrid sample_materials(const Model& model);

}  // namespace warpglass::fdtd
