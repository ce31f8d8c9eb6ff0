#pragma once

#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// Equal cubes over a box of the grid's cells, for averages that need them. They are the cells themselves if
/// those are cubes, and otherwise about as fine as the finest, with at most eight times as many.
class CubicCells {
 public:
  CubicCells(const FieldModel& model, const Box& box);

  Vec3i counts() const { return counts_; }
  Vec3d center_of(Vec3i cube) const;

  /// Shares out each cell's amount, as [x][y][z], among the cubes that it overlaps.
  std::vector<float> resample(std::vector<float> amounts) const;

 private:
  const GridLines& lines_;
  Box box_;
  Vec3i counts_;
  double side_;
};

}  // namespace warpglass::fdtd
