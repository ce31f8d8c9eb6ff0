#include "compute/fdtd/solver/tile_plan.hpp"

#include <gtest/gtest.h>

#include <random>

namespace warpglass::test {
namespace {

using fdtd::TileCover;
using fdtd::TilePlan;

fdtd::Grid grid_for_tiles(Vec3i cells, int layers, Vector3<bool> periodic = {}) {
  fdtd::Grid grid{.layers = layers * (Vec3i{1, 1, 1} - periodic.as<int>()), .periodic = periodic};
  grid.set_cells(cells);
  return grid;
}

/// Expects each place to be owned once, with a rim on either side unless a wall is there.
void expect_cover(const TileCover& cover) {
  int next = 0;
  for (int tile = 0; tile < cover.tiles(); ++tile) {
    EXPECT_EQ(cover.first(tile), next);
    next = cover.end(tile);
    const bool walled = !cover.periodic;
    EXPECT_LE(cover.start(tile), walled && tile == 0 ? 0 : cover.first(tile) - cover.rim);
    EXPECT_GE(cover.start(tile) + cover.width, walled && next == cover.length ? next : next + cover.rim);
  }
  EXPECT_EQ(next, cover.length);
}

bool are_adjacent(int a, int b, const TileCover& cover) {
  return std::abs(a - b) <= 1 || (cover.periodic && std::abs(a - b) == cover.tiles() - 1);
}

/// Whether a block's output lands on planes that another one reads, when the fields move down or up.
bool overwrites(const TilePlan& plan, int planes, int writer, int reader, bool moves_down) {
  const auto range_of = [&](int block) {
    const int segment = moves_down ? block / plan.tiles() : plan.segments - 1 - block / plan.tiles();
    const int start = segment * plan.planes - plan.head_start;
    return std::pair{std::max(0, start), std::min(planes, start + plan.planes)};
  };
  const int shift = moves_down ? -plan.shift_planes : plan.shift_planes;
  const auto [first_written, end_written] = range_of(writer);
  const auto [first_read, end_read] = range_of(reader);
  const int across = plan.z.tiles();
  return std::max({first_written + shift, first_read - plan.steps, 0}) <
             std::min({end_written + shift, end_read + plan.steps, planes}) &&
         are_adjacent(writer % plan.tiles() / across, reader % plan.tiles() / across, plan.y) &&
         are_adjacent(writer % across, reader % across, plan.z);
}

/// A block may run before any of those that are less than `lag` ahead of it, or behind it, have read.
int hazards_in(const TilePlan& plan, int planes) {
  int hazards = 0;
  for (int writer = 0; writer < plan.blocks(); ++writer) {
    for (int reader = std::max(0, writer - plan.lag + 1); reader < plan.blocks(); ++reader) {
      hazards +=
          overwrites(plan, planes, writer, reader, true) || overwrites(plan, planes, writer, reader, false)
              ? 1
              : 0;
    }
  }
  return hazards;
}

TEST(FdtdTiles, CoverAnyGridWithinTheLimitsAndOverwriteNothingUnread) {
  std::mt19937 random(23);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto from = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  int moved_in_place = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const fdtd::Grid grid = grid_for_tiles({from(30, 400), from(24, 150), 8 * from(3, 24)}, from(0, 10),
                                           {false, from(0, 2) == 0, from(0, 2) == 0});
    const fdtd::GpuLimits limits{from(4, 40), 1024 * std::array{64, 99, 227}.at(trial % 3)};
    const auto plans =
        fdtd::plan_sweeps({.grid = grid, .pole_states = from(0, 4), .is_uneven = trial % 4 == 0}, limits);
    ASSERT_TRUE(plans);
    for (const TilePlan& plan : plans.value_or(std::array<TilePlan, 2>{})) {
      expect_cover(plan.y);
      expect_cover(plan.z);
      EXPECT_GE(plan.segments * plan.planes - plan.head_start, grid.cells.x);
      EXPECT_LE(plan.shared_bytes(), limits.shared_bytes);
      EXPECT_LE(plan.threads(), fdtd::max_tile_threads);
      EXPECT_EQ(hazards_in(plan, grid.cells.x), 0) << trial;
      moved_in_place += plan.shift_planes < grid.cells.x ? 1 : 0;
    }
  }
  EXPECT_GT(moved_in_place, 20);
}

TEST(FdtdTiles, NeedAFractionOfASecondCopyOnAnyCard) {
  const fdtd::Grid grid = grid_for_tiles({512, 512, 512}, 10);
  for (const fdtd::GpuLimits limits :
       {fdtd::GpuLimits{132, 227 << 10, 50 << 20}, {128, 99 << 10, 72 << 20}, {68, 64 << 10, 11 << 19}}) {
    const TilePlan plan = fdtd::plan_sweeps({grid}, limits).value_or(std::array<TilePlan, 2>{}).front();
    EXPECT_EQ(plan.steps, 3);
    EXPECT_LT(plan.shift_planes, 512 / 6);
    EXPECT_TRUE(fdtd::tiles_pay(grid, plan, limits));
  }
}

}  // namespace
}  // namespace warpglass::test
