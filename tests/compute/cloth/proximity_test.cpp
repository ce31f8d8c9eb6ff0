#include "compute/cloth/collision/proximity.hpp"

#include <gtest/gtest.h>

#include <random>

namespace warpglass::test {
namespace {

using cloth::PairKind;
using Points = cloth::PairPoints<double>;

Points random_points(std::mt19937& random) {
  std::uniform_real_distribution<double> coordinate(-1, 1);
  Points points;
  for (Vec3d& point : points) {
    point = {coordinate(random), coordinate(random), coordinate(random)};
  }
  return points;
}

/// The points before this index belong to the pair's first feature.
int first_feature_size(PairKind kind) {
  return kind == PairKind::edge_edge ? 2 : 1;
}

/// Two points of convex sets are the closest pair if and only if the planes through them, across the line
/// that joins them, have each set on its own side.
void expect_closest(PairKind kind, const Points& points) {
  const auto [weights, offset] = cloth::closest_points(kind, points);
  const int split = first_feature_size(kind);
  std::array<Vec3d, 2> closest{};
  std::array<double, 2> total{};
  for (int k = 0; k < 4; ++k) {
    const double weight = k < split ? weights[k] : -weights[k];
    ASSERT_GE(weight, -1e-12);
    closest[k < split ? 0 : 1] += weight * points[k];
    total[k < split ? 0 : 1] += weight;
  }
  ASSERT_NEAR(total[0], 1, 1e-12);
  ASSERT_NEAR(total[1], 1, 1e-12);
  ASSERT_LT(length(closest[0] - closest[1] - offset), 1e-12);
  for (int k = 0; k < 4; ++k) {
    ASSERT_GE(k < split ? dot(points[k] - closest[0], offset) : dot(closest[1] - points[k], offset), -1e-10);
  }
}

TEST(Proximity, ClosestPointsMeetTheOptimalityConditions) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    ASSERT_NO_FATAL_FAILURE(expect_closest(PairKind::vertex_triangle, random_points(random))) << trial;
    ASSERT_NO_FATAL_FAILURE(expect_closest(PairKind::edge_edge, random_points(random))) << trial;
  }
}

TEST(Proximity, ParallelEdgesAndDegenerateTrianglesHaveTheirTrueDistance) {
  const auto distance = [](PairKind kind, const Points& points) {
    return length(cloth::closest_points(kind, points).offset);
  };
  EXPECT_NEAR(distance(PairKind::edge_edge, {{{0, 0, 0}, {2, 0, 0}, {1, 3, 0}, {5, 3, 0}}}), 3, 1e-12);
  EXPECT_NEAR(distance(PairKind::edge_edge, {{{0, 0, 0}, {2, 0, 0}, {6, 3, 0}, {9, 3, 0}}}), 5, 1e-12);
  EXPECT_NEAR(distance(PairKind::vertex_triangle, {{{1, 2, 0}, {0, 0, 0}, {3, 0, 0}, {4, 0, 0}}}), 2, 1e-12);
  EXPECT_NEAR(distance(PairKind::vertex_triangle, {{{3, 4, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}}}), 5, 1e-12);
}

TEST(Proximity, CcdFindsTheTimeOfImpactOfAFallingVertex) {
  const Points start{{{0.2, 1, 0.2}, {0, 0, 0}, {1, 0, 0}, {0, 0, 1}}};
  const auto time_for = [&](Vec3d fall) {
    const auto closest = cloth::closest_points(PairKind::vertex_triangle, start);
    return cloth::conservative_advancement(PairKind::vertex_triangle, start, Points{fall}, closest, 0.1, 0.11,
                                           100)
        .time;
  };
  EXPECT_NEAR(time_for({0, -1000, 0}), 0.9 / 1000, 1e-12);
  EXPECT_EQ(time_for({0, -0.8, 0}), 1);
  EXPECT_EQ(time_for({10, -2, 0}), 1) << "it passes beside the triangle";
}

TEST(Proximity, CcdNeverLetsAPairCloserThanItsMargin) {
  constexpr double margin = 0.01;
  std::mt19937 random(2);
  int stopped = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const PairKind kind = trial % 2 == 0 ? PairKind::edge_edge : PairKind::vertex_triangle;
    const Points start = random_points(random);
    const Points travel = random_points(random);
    const auto closest = cloth::closest_points(kind, start);
    if (length(closest.offset) < 2 * margin) {
      continue;
    }
    const double time =
        cloth::conservative_advancement(kind, start, travel, closest, margin, 2 * margin, 50).time;
    stopped += time < 1 ? 1 : 0;
    for (int sample = 0; sample <= 200; ++sample) {
      Points now;
      for (int k = 0; k < 4; ++k) {
        now[k] = start[k] + time * sample / 200 * travel[k];
      }
      ASSERT_GE(length(cloth::closest_points(kind, now).offset), margin - 1e-12) << trial;
    }
  }
  EXPECT_GT(stopped, 50);
  EXPECT_LT(stopped, 1000);
}

}  // namespace
}  // namespace warpglass::test
