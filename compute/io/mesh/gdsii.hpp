#pragma once

#include <memory>
#include <string>

#include "compute/io/mesh/outline.hpp"

namespace warpglass {

inline constexpr double max_layout_corners = 2e6;

struct GdsLayer {
  std::string cell;  ///< Empty for the file's only top cell.
  int layer = 0;
  int datatype = 0;
};

/// The polygons, boxes and paths on one layer of a GDSII stream file, in metres, with those of all the cells
/// that the cell places. Throws InputError.
std::shared_ptr<const Outline> read_gdsii(const std::string& path, const GdsLayer& wanted);

}  // namespace warpglass
