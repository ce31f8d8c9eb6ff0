#include "compute/fdtd/solver/trapezoids.hpp"

#include <algorithm>

namespace warpglass::fdtd {
namespace {

/// Beyond this many time steps a sweep is no longer memory-bound.
constexpr int deepest_sweep = 8;

/// The budget for a tile's working set: one thread's share of a typical last-level cache.
constexpr double cached_bytes = 3e6;

/// A task must outweigh the cost of starting it.
constexpr double min_cell_steps_in_task = 20'000;

/// Splits an axis into tiles, and the seams between them. A count of 0 gives the whole axis, with no seam.
std::array<std::vector<Trapezoid>, 2> split_axis(int cells, int count) {
  if (count == 0) {
    return {{{{0, cells, 0}}, {}}};
  }
  std::array<std::vector<Trapezoid>, 2> parts;
  for (int i = 0; i < count; ++i) {
    const int low = cells * i / count;
    parts[0].push_back({low, cells * (i + 1) / count, -1});
    parts[1].push_back({low, low, 1});
  }
  return parts;
}

}  // namespace

int max_steps_in_sweep(const Grid& grid) {
  return grid.cells.x == 1 ? deepest_sweep : std::min(deepest_sweep, grid.cells.x / 2);
}

Tiling tile_plane(const Grid& grid, int steps, int threads) {
  const int tasks =
      static_cast<int>(clamped(steps * grid.count() / min_cell_steps_in_task, 1.0, 1.0 * threads));
  const double row_bytes = 26.0 * grid.pitch * std::min(steps + 1, grid.cells.x);
  const int for_cache = static_cast<int>(std::ceil(grid.cells.y * row_bytes / cached_bytes));

  // Threads divide x first, into contiguous slabs. Tiles along y interleave in memory, and scale worse.
  const int most_along_x = grid.cells.x / (2 * steps);
  int along_x = std::min(tasks, most_along_x);
  while (along_x > 1 && tasks % along_x != 0) {
    --along_x;
  }
  const int tasks_along_y = tasks / std::max(along_x, 1);
  const int along_y =
      std::min(divide_rounding_up(for_cache, tasks_along_y) * tasks_along_y, grid.cells.y / (2 * steps));
  if (along_x * along_y < tasks) {
    along_x = std::min(divide_rounding_up(tasks, std::max(along_y, 1)), most_along_x);
  }

  const auto xs = split_axis(grid.cells.x, along_x);
  const auto ys = split_axis(grid.cells.y, along_y > 1 ? along_y : 0);
  Tiling tiling;
  for (int seams = 0; seams < 4; ++seams) {
    for (const Trapezoid& x : xs.at(seams / 2)) {
      for (const Trapezoid& y : ys.at(seams % 2)) {
        tiling.at(seams / 2 + seams % 2).push_back({x, y});
      }
    }
  }
  return tiling;
}

}  // namespace warpglass::fdtd
