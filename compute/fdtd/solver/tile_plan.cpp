#include "compute/fdtd/solver/tile_plan.hpp"

#include "compute/fdtd/physics/cpml.hpp"

namespace warpglass::fdtd {
namespace {

/// What the kernel takes for variables of its own.
constexpr int static_shared_bytes = 128;

/// A longer march gains little, and needs a longer shift.
constexpr int longest_march = 64;

/// The most rows or threads of one tile that are in the PML of an axis.
int most_in_pml(const TileCover& cover, const PmlLayers& layers, int unit) {
  int most = 0;
  for (int tile = 0; tile < cover.tiles(); ++tile) {
    int count = 0;
    for (int place = cover.start(tile); place < min(cover.start(tile) + cover.width, cover.length); ++place) {
      count += !cover.periodic && layers.hold(place * unit) ? 1 : 0;
    }
    most = max(most, count);
  }
  return most;
}

/// A plan, the share of its PMLs' ψ that does not fit in shared memory, and whether the poles' states do.
struct Candidate {
  TilePlan plan;
  double psi_overflow = 0;
  bool poles_overflow = false;
  int overrun = 0;  ///< How much longer the last march takes than the others, in planes.
};

/// Divides the shared memory. None if the tile is too large.
std::optional<Candidate> fit_shared_memory(TilePlan plan, const TileJob& job, const GpuLimits& limits) {
  const Grid& grid = job.grid;
  const int room = (limits.shared_bytes - static_shared_bytes) / tile_memory::quad_bytes;
  const int psi = tile_memory::psi_quads(plan.steps);
  const int across_y_and_z = psi * (most_in_pml(plan.y, pml_shape(grid, 1), 1) * plan.z.width +
                                    most_in_pml(plan.z, pml_shape(grid, 2), cells_per_thread) * plan.y.width);
  const int across_x = pml_shape(grid, 0).volume() > 0 && job.pole_states == 0 ? psi * plan.threads() : 0;
  const int of_poles =
      divide_rounding_up((plan.y.width - 4) * plan.z.width, 32) * 32 * plan.steps * 3 * job.pole_states;
  const int spare = room - plan.records_start();
  if (spare < 0) {
    return std::nullopt;
  }
  plan.shared_quads = plan.records_start() + min(spare, across_y_and_z + across_x + of_poles);
  return Candidate{plan, across_y_and_z > spare ? 1 - 1.0 * spare / across_y_and_z : 0, of_poles > spare};
}

/// What filling and draining a march's pipeline costs.
double idle_planes(const TilePlan& plan) {
  return 1.5 * plan.steps;
}

/// A sweep's time, in arbitrary units.
double cost_of(const Candidate& candidate, const GpuLimits& limits) {
  // A plane costs a block this much more than its threads, in barriers and latency.
  constexpr int overhead_threads = 128;
  const TilePlan& plan = candidate.plan;
  const double waves = 1.0 * plan.blocks() / limits.multiprocessors;
  const double partial_sectors = 1 + 1.0 / plan.z.width;
  // These are measured. One warp whose poles are in scratch memory holds up all the others.
  const double in_scratch = (candidate.poles_overflow ? 1.3 : 1) * (1 + 0.4 * candidate.psi_overflow);
  return ((waves <= 1 ? 1 : max(2.0, waves + 0.7)) * (plan.planes + idle_planes(plan)) + candidate.overrun) *
         partial_sectors * in_scratch * (plan.threads() + overhead_threads);
}

/// Divides x into marches. A plane in the PML takes longer, so the marches at both ends are shorter. The
/// first has no planes before it to make up for.
void divide_x(Candidate& candidate, const Grid& grid, int planes) {
  TilePlan& plan = candidate.plan;
  const double extra = grid.periodic.x ? 0 : 0.6;
  const auto low = static_cast<int>(extra * grid.layers.x) - plan.steps + 1;
  const auto high = static_cast<int>(extra * grid.high_layers().x);
  plan.planes = planes;
  plan.head_start = clamped(low, 0, planes / 2);
  plan.segments = divide_rounding_up(grid.cells.x + plan.head_start, planes);
  const int last = grid.cells.x + plan.head_start - (plan.segments - 1) * planes;
  candidate.overrun = max(0, last + high - planes);
}

/// Blocks start in the order of their segments, then of their tiles' rows. A block overwrites what it and its
/// neighbours read some segments earlier: enough that those are done by the time it starts.
void plan_shift(TilePlan& plan, const TileJob& job, const GpuLimits& limits) {
  const Grid& grid = job.grid;
  const int min_lag = (job.is_uneven ? 7 : 3) * limits.multiprocessors / 2;
  const int to_last_neighbor = min(plan.tiles(), plan.y.periodic ? plan.tiles() : 2 * plan.z.tiles()) - 1;
  const int segments = divide_rounding_up(min_lag + to_last_neighbor, plan.tiles());
  plan.shift_planes = plan.wraps ? grid.cells.x : min(grid.cells.x, segments * plan.planes + plan.steps);
  plan.lag = segments * plan.tiles() - to_last_neighbor;
}

std::optional<TilePlan> plan_tiles(const TileJob& job, int steps, const GpuLimits& limits) {
  const Grid& grid = job.grid;
  if (grid.cells.x <= steps || (grid.periodic.z && grid.cells.z != grid.pitch)) {
    return std::nullopt;
  }
  std::optional<TilePlan> best;
  double lowest = 0;
  // An even width keeps the tiles' stores to whole 32-byte sectors.
  for (int width = 8; width <= 64; width += 2) {
    for (int rows = 3 * steps; rows * width <= max_tile_threads; ++rows) {
      auto candidate = fit_shared_memory({.steps = steps,
                                          .y = {grid.cells.y, rows, steps, grid.periodic.y},
                                          .z = {grid.pitch / cells_per_thread, width, 1, grid.periodic.z},
                                          .planes = longest_march,
                                          .wraps = job.wraps},
                                         job, limits);
      for (int planes = steps; candidate && planes <= longest_march; ++planes) {
        divide_x(*candidate, grid, planes);
        if (const double cost = cost_of(*candidate, limits); !best || cost < lowest) {
          best = candidate->plan;
          lowest = cost;
        }
      }
    }
  }
  if (best) {
    plan_shift(*best, job, limits);
  }
  return best;
}

}  // namespace

std::optional<std::array<TilePlan, 2>> plan_sweeps(const TileJob& job, const GpuLimits& limits) {
  const std::optional<TilePlan> shallow = plan_tiles(job, 2, limits);
  if (!shallow) {
    return std::nullopt;
  }
  const std::optional<TilePlan> deep = plan_tiles(job, job.max_steps, limits);
  return std::array{deep.value_or(*shallow), *shallow};
}

/// Passes are faster while the fields stay in the L2 cache, and where most of the tiles' work would be
/// overlap.
bool tiles_pay(const Grid& grid, const TilePlan& plan, const GpuLimits& limits) {
  constexpr double min_cells = 1e6;
  constexpr double bytes_per_cell = 48;
  constexpr double min_yield = 0.35;
  const double stepped =
      cells_per_thread * (plan.planes + idle_planes(plan)) * plan.blocks() * plan.threads();
  return grid.count() > max(min_cells, limits.cache_bytes / bytes_per_cell) &&
         grid.count() > min_yield * stepped;
}

}  // namespace warpglass::fdtd
