#pragma once

#include <cstdint>
#include <vector>

#include "compute/core/math/vec.hpp"

namespace warpglass::fdtd {

/// Peak spatial-average SAR, by the two steps of IEC/IEEE 62704-1. A cube grows about each tissue cell until
/// it holds the mass. It is valid if each of its faces touches tissue and at most a tenth of it is air. A
/// cell that lies wholly in no valid cube is then put at the centre of a face of six cubes, of which the
/// smallest count.
class CubeAverager {
 public:
  struct Peak {
    double sar = 0;  ///< NaN if the body has too little mass.
    Vec3i cell;
  };

  /// Takes each cell's mass and power, as [x][y][z]. Cells without mass are air, as is everything outside the
  /// box.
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

  /// Grows a cube to the mass, with `anchor` at the fractions `shares` of its sides. Its side is 0 if
  /// `longest` is too short.
  Cube grow(Vec3d anchor, Vec3d shares, double kilograms, double shortest, double longest) const;

  /// Whether, as a cube grows about a cell by whole shells of cells, each face of each shell has tissue in
  /// it.
  bool faces_touch_tissue(Vec3i cell, double side, int first_shell) const;
  bool has_tissue(Vec3i low, Vec3i high) const;

  double against_faces(Vec3i cell, double kilograms, double shortest) const;
  std::vector<std::int32_t> cover(const std::vector<std::int16_t>& reaches) const;

  Vec3i counts_;
  const std::vector<float>& kilograms_;
  std::vector<Sums> totals_;  ///< The summed-area table, at the cells' corners.
  float heaviest_ = 0;
  float lightest_ = 0;
};

}  // namespace warpglass::fdtd
