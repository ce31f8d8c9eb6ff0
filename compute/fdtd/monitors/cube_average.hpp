#pragma once

#include <cstdint>
#include <vector>

#include "compute/core/vec.hpp"

namespace warpglass::fdtd {

/// Averages SAR over cubes of a given mass, in the two steps of IEC/IEEE 62704-1. A cube grows about each
/// cell of tissue until it holds the mass, and counts if each of its faces touches tissue and no more than a
/// tenth of it is air. A cell that lies wholly in no such cube then takes the middle of a face of six cubes,
/// of which the smallest count.
class CubeAverager {
 public:
  struct Peak {
    double sar = 0;  ///< NaN if the body has too little mass.
    Vec3i cell;
  };

  /// For each cell, as [x][y][z]. Cells without mass are air, as is all outside them.
  CubeAverager(Vec3i counts, const std::vector<float>& kilograms, const std::vector<float>& watts);

  Peak peak(double kilograms) const;

 private:
  /// Mass, power and volume of tissue.
  using Sums = Vec3d;

  struct Cube {
    double side = 0;
    Sums sums;
  };

  std::size_t corner(int x, int y, int z) const {
    return (static_cast<std::size_t>(x) * (counts_.y + 1) + y) * (counts_.z + 1) + z;
  }
  std::size_t cell_index(Vec3i cell) const {
    return (static_cast<std::size_t>(cell.x) * counts_.y + cell.y) * counts_.z + cell.z;
  }
  Sums sums_in(Vec3d low, double side) const;

  /// The cube has `anchor` at these shares of its sides. Its side is 0 if none up to `longest` holds the
  /// mass.
  Cube grow(Vec3d anchor, Vec3d shares, double kilograms, double shortest, double longest) const;

  /// Whether, as a cube grows about a cell by whole shells of cells, each face of each shell has tissue in
  /// it.
  bool faces_touch_tissue(Vec3i cell, double side, int first_shell) const;
  bool has_tissue(Vec3i low, Vec3i high) const;

  double against_faces(Vec3i cell, double kilograms, double shortest) const;
  std::vector<std::int32_t> cover(const std::vector<std::int16_t>& reaches) const;

  Vec3i counts_;
  const std::vector<float>& kilograms_;
  std::vector<Sums> totals_;  ///< Of all that lies below each corner of a cell.
  float heaviest_ = 0;
  float lightest_ = 0;
};

}  // namespace warpglass::fdtd
