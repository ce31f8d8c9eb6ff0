#pragma once

#include "compute/cloth/setup/rest_elements.hpp"

namespace warpglass::cloth {

/// The sparsity pattern of Equations and Multilevel, which no motion changes.
struct SparsityPattern {
  std::vector<RowSlice> slices;
  std::vector<int> columns;
  std::vector<float> constants;
  Groups sources;
  std::vector<Link> links;

  int tiles = 0;
  std::vector<int> level_starts;
  Groups patch_columns;
  std::vector<int> patch_rows;
};

SparsityPattern make_pattern(const RestElements& elements, int nodes, int lanes);

}  // namespace warpglass::cloth
