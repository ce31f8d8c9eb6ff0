#include "compute/cloth/physics/friction.hpp"

#include <gtest/gtest.h>

namespace warpglass::test {
namespace {

constexpr cloth::ContactPenalty test_penalty{.width = 1e-3F, .stiffness = 1e4F};
constexpr Vec3 contact_normal{0, 1, 0};

/// The penalty's law: the depth at which it balances a force.
float depth_under(double force) {
  const double level = std::log1p(4 * force / (test_penalty.stiffness * test_penalty.width));
  return static_cast<float>(test_penalty.width * level / (level + 4));
}

/// The force on a contact that presses with 2 N, after it has moved along the surface.
cloth::ContactLinearization after_sliding(Vec3 moved, float friction, Vec3 previous_friction = {}) {
  const cloth::FrictionalContact contact{.normal_force = 2, .previous_friction = previous_friction};
  return contact.linearize(test_penalty, depth_under(2), contact_normal, moved, friction);
}

TEST(ContactPenalty, IsTheTangentOfItsLawAndNeverReachesItsWidth) {
  for (const double force : {0.1, 10.0, 1e3, 1e5}) {
    const auto tangent = test_penalty.at(static_cast<float>(force), depth_under(force));
    const double slope = 0.02 * force / (depth_under(1.01 * force) - depth_under(0.99 * force));
    EXPECT_NEAR(tangent.force / force, 1, 1e-4) << force;
    EXPECT_NEAR(tangent.slope / slope, 1, 1e-3) << force;
    EXPECT_LT(depth_under(force), test_penalty.width);
  }
}

TEST(Friction, ASlidingContactIsOnCoulombsConeAndOpposesTheMotion) {
  const Vec3 direction{0.6F, 0, -0.8F};
  for (const float distance : {1e-3F, 1.0F}) {
    const auto contact = after_sliding(distance * direction, 0.3F);
    EXPECT_TRUE(contact.slips);
    EXPECT_LT(length(contact.force - (2.0F * contact_normal - 0.6F * direction)), 1e-4) << distance;
  }
}

TEST(Friction, AStickingContactIsASpringThatKeepsItsForceAtRest) {
  const auto once = after_sliding({1e-6F, 0, 0}, 0.3F);
  const auto twice = after_sliding({2e-6F, 0, 0}, 0.3F);
  EXPECT_FALSE(twice.slips);
  EXPECT_LT(once.force.x, 0);
  EXPECT_NEAR(twice.force.x / once.force.x, 2, 1e-4);
  EXPECT_NEAR(once.stiffness.diagonal.x * 1e-6F / -once.force.x, 1, 1e-4);

  const auto resting = after_sliding({}, 0.3F, {0.5F, 0, 0});
  EXPECT_FALSE(resting.slips);
  EXPECT_NEAR(resting.force.x, 0.5, 1e-6);
}

TEST(Friction, AFrictionlessContactPushesOnlyAlongItsNormal) {
  const auto contact = after_sliding({1e-3F, 0, 1e-3F}, 0);
  EXPECT_LT(length(contact.force - 2.0F * contact_normal), 1e-4);
  EXPECT_EQ(length(contact.stiffness * Vec3{1, 0, 1}), 0);
}

TEST(Friction, ASeparatingContactNeitherPullsNorKeepsItsFriction) {
  cloth::FrictionalContact contact{.normal_force = 2, .friction_force = {0.5F, 0, 0}};
  contact.follow(after_sliding({1e-3F, 0, 0}, 0.3F), 1e-2F * contact_normal, 1);
  EXPECT_EQ(contact.normal_force, 0);
  EXPECT_EQ(length(contact.friction_force), 0);
}

}  // namespace
}  // namespace warpglass::test
