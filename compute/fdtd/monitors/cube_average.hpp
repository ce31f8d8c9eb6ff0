#pragma once

#include "compute/core/device/buffer.hpp"
#include "compute/fdtd/monitors/cube_table.hpp"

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

  /// The most memory that it takes for each cell.
  static constexpr double bytes_per_cell = sizeof(Vec3d) + sizeof(int) + sizeof(float);

  /// Takes each cell's mass, as [x][y][z] in the queue's memory, which must outlive it. Cells without mass
  /// are air, as is everything outside the box.
  CubeAverager(Queue& queue, Vec3i counts, const float* kilograms);

  /// Takes each cell's power, in the same way.
  void set_power(const float* watts);

  Peak peak(double kilograms);

 private:
  template <class T>
  void sum_along_axes(Buffer<T>& values);

  /// The first cell with the highest mean. Its SAR is negative if no cell has a cube.
  template <class Search>
  Peak highest(const Search& search);

  Queue& queue_;
  CroppedCells kilograms_;  ///< All else is for the bounding box of the tissue.
  CubeTable table_;
  TissueRow extremes_;
  Buffer<Vec3d> totals_;
  Buffer<int> covers_;
  Buffer<float> means_;
};

}  // namespace warpglass::fdtd
