#pragma once

// How the GPU's tiled kernel covers a grid, chosen from the grid's shape and the device's limits. All is in
// the storage's axes.

#include <array>
#include <optional>

#include "compute/fdtd/grid/grid.hpp"

namespace warpglass::fdtd {

struct GpuLimits {
  int multiprocessors = 0;
  int shared_bytes = 0;  ///< The most shared memory that one block may have.
  int cache_bytes = 0;   ///< The size of the L2 cache.
};

/// How overlapping tiles cover one axis, in rows or in threads. At a wall they need no overlap.
struct TileCover {
  int length = 0;
  int width = 0;
  int rim = 0;
  bool periodic = false;

  WG_HOST_DEVICE int kept() const { return width - 2 * rim; }
  WG_HOST_DEVICE int tiles() const {
    return max(1, divide_rounding_up(periodic ? length : length - 2 * rim, kept()));
  }

  /// Where a tile starts, which may be before a periodic axis does, and the range that it owns.
  WG_HOST_DEVICE int start(int tile) const { return tile * kept() - (periodic ? rim : 0); }
  WG_HOST_DEVICE int first(int tile) const { return tile == 0 ? 0 : start(tile) + rim; }
  WG_HOST_DEVICE int end(int tile) const { return tile + 1 == tiles() ? length : first(tile + 1); }
};

/// The shared memory of the tiled kernel, in quads: the four floats that a thread updates together. A record
/// has an odd length, so that neighbouring threads' records start in different banks.
namespace tile_memory {

inline constexpr int quad_bytes = 16;

/// The next plane's six components and its material indices, for one warp.
inline constexpr int arrival_quads = 32 * field_components + 16;

/// A thread's record for its neighbours: two and a half quads for each time step's E, and for H.
WG_HOST_DEVICE constexpr int exchange_quads(int steps) {
  return divide_rounding_up(5 * (steps + 1), 2) | 1;
}

/// The profiles along z for one thread of a row: the PML's decay and weight, and the scale, for H and for E.
/// A row or a plane has those three in one quad for each field.
inline constexpr int lane_quads = 7;

/// A row also keeps the extents of its poles, in a quad for each of this many planes.
inline constexpr int pole_rows = 8;
inline constexpr int row_quads = 2 + pole_rows;

/// A thread's record of one PML: the four ψ of a plane for each time step, and of the plane that is arriving.
WG_HOST_DEVICE constexpr int psi_quads(int steps) {
  return 4 * (steps + 1) + 1;
}

}  // namespace tile_memory

/// More of either would spill registers, which costs more than it saves.
inline constexpr int max_tile_steps = 3;
inline constexpr int max_tile_threads = 384;

struct TilePlan {
  int steps = 0;  ///< The time steps of one sweep.
  TileCover y;
  TileCover z;
  int planes = 0;      ///< The length of a march: the planes along x that one block owns.
  int segments = 0;    ///< The marches that make up the x axis.
  int head_start = 0;  ///< How much shorter the first march is, since its planes in the PML take longer.
  /// Whether a march goes on past the ends of x. Beyond a wall there is no field, and an MPI rank's
  /// outermost planes are replaced after each sweep.
  bool wraps = false;

  /// All its shared memory, which ends in the records of PMLs and poles. A thread that gets none uses scratch
  /// memory.
  int shared_quads = 0;

  /// The fields move by at least this many planes, so that a block overwrites only what the blocks that
  /// started `lag` or more before it have read. It also takes over the scratch memory of the one that is
  /// `lag` before it.
  int shift_planes = 0;
  int lag = 0;

  WG_HOST_DEVICE int threads() const { return divide_rounding_up(y.width * z.width, 32) * 32; }
  WG_HOST_DEVICE int tiles() const { return y.tiles() * z.tiles(); }
  WG_HOST_DEVICE int blocks() const { return tiles() * segments; }

  /// The scratch memory for each quad that a thread keeps of a plane.
  std::size_t scratch_floats() const {
    return std::size_t{cells_per_thread} * threads() * steps * min(lag, blocks());
  }

  // Where the parts of the shared memory start, and where it ends, in quads. The first exchange record is
  // zeros.
  WG_HOST_DEVICE int exchange_start() const { return threads() / 32 * tile_memory::arrival_quads; }
  WG_HOST_DEVICE int profiles_start() const {
    return exchange_start() + (threads() + 1) * tile_memory::exchange_quads(steps);
  }
  WG_HOST_DEVICE int profile_planes() const { return planes + 3 * steps; }
  WG_HOST_DEVICE int records_start() const {
    return profiles_start() + tile_memory::lane_quads * z.width + tile_memory::row_quads * y.width +
           2 * profile_planes();
  }
  int shared_bytes() const { return tile_memory::quad_bytes * shared_quads; }
};

struct TileJob {
  Grid grid;
  bool wraps = false;
  int max_steps = max_tile_steps;
  int pole_states = 0;     ///< Those of one edge.
  bool is_uneven = false;  ///< Whether some blocks take far longer, as on a plane wave's boundary.
};

/// The fastest covers for the deepest sweep, and for one of two time steps. None if tiles cannot take the
/// grid.
std::optional<std::array<TilePlan, 2>> plan_sweeps(const TileJob& job, const GpuLimits& limits);

/// Whether the tiles are faster than a pass for each field.
bool tiles_pay(const Grid& grid, const TilePlan& plan, const GpuLimits& limits);

}  // namespace warpglass::fdtd
