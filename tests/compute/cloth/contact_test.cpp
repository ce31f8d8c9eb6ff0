#include <fmt/format.h>

#include "tests/support/cloths.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr auto resting_patch = R"(
time = {step = 0.02, duration = 1.0}
forces.damping = 0
material = [{name = "cotton", friction = 0.5, thickness = 0.001}]
body = [{origin = [0, 0.0005, 0], size = [0.1, 0.1], vertices = [5, 5], material = "cotton"}]
)";

constexpr auto slab =
    "collider.0={shape = 'box', center = [0.3, -0.1, 0.07], size = [1, 0.2, 0.5], friction = 0.5}";

TEST(IntersectionCheck, SeesCrossingTouchingAndOverlappingButNotANearMiss) {
  const auto count = [](Vec3d a, Vec3d b, Vec3d c) {
    return count_intersections({{0, 0, 0}, {1, 0, 1}, {0, 1, 0}, a, b, c}, {{0, 1, 2}, {3, 4, 5}});
  };
  EXPECT_EQ(count({0.2, 0.2, 0}, {0.2, 0.2, 1}, {0.2, 3, 1}), 1);
  EXPECT_EQ(count({0.2, 0.2, 0.2}, {0.2, 0.2, 1}, {0.2, 3, 1}), 1);
  EXPECT_EQ(count({0.2, 0.2, std::nextafter(0.2, 1)}, {0.2, 0.2, 1}, {0.2, 3, 1}), 0);
  EXPECT_EQ(count({0.1, 0.1, 0.1}, {0.2, 0.1, 0.2}, {0.1, 0.2, 0.1}), 1);
  EXPECT_EQ(count({0.9, 0.9, 0.9}, {0.8, 0.9, 0.8}, {0.9, 0.8, 0.9}), 0);
}

constexpr auto bullet =
    "body.1={shape = 'block', origin = [0.037, 0.2, 0.041], size = [0.02, 0.02, 0.02], vertices = [2, 2, "
    "2], velocity = [0, -120, 0], material = 'cotton'}";

BACKEND_SUITE(Collisions);

TEST_P(Collisions, SticksOrSlidesWithinOnePercentOfCoulombsThreshold) {
  const std::vector<Overrides> slopes{{"collider.0={shape = 'plane', friction = 0.5}"},
                                      {slab},
                                      {"body.1={origin = [-0.113, -0.0005, -0.07], size = [0.5, 0.3], "
                                       "vertices = [9, 7], material = 'cotton'}",
                                       "pin.0={min = [-1, -1, -1], max = [1, 0, 1]}"}};
  for (const Overrides& surface : slopes) {
    const auto speed = [&](double slope) {
      Overrides changes = surface;
      changes.push_back(fmt::format("forces.gravity=[{}, -10, 0]", 10 * slope));
      return finish(scene_of("cloth", resting_patch, changes), GetParam()).vectors("/velocities")[12].x;
    };
    EXPECT_NEAR(speed(0.495), 0, 1e-4) << surface[0];
    EXPECT_NEAR(speed(0.505), 0.05, 0.025) << surface[0];
    // After a second, an error of 1% in the friction is 0.05 m/s.
    EXPECT_NEAR(speed(0.55), 0.5, 0.05) << surface[0];
  }
}

TEST_P(Collisions, TheTwistNeverIntersects) {
  const Overrides coarser{"body.0.vertices=[33, 13]", "time.step=0.03333333333333333", "solver.substeps=3"};
  const Outcome outcome = watch_for_intersections(
      example("twist", GetParam() == Backend::cpu ? coarser : Overrides{}), GetParam());
  EXPECT_THAT(outcome.warnings, IsEmpty());

  // Without self-collision it does intersect, so the check has something to find.
  Overrides ghostly = coarser;
  ghostly.emplace_back("solver.self_contact=false");
  const Outcome crossed = finish(example("twist", ghostly), GetParam());
  EXPECT_GT(count_intersections(crossed.vectors("/positions"), crossed.vectors("/elements")), 0);
}

TEST_P(Collisions, TheStackNeverIntersectsAndLiesAThicknessApart) {
  const Overrides coarser{"body.0.vertices=[15, 15]", "body.1.vertices=[13, 13]", "body.2.vertices=[11, 11]",
                          "body.3.vertices=[9, 9]", "time.duration=0.6"};
  EXPECT_THAT(watch_for_intersections(example("stack", GetParam() == Backend::cpu ? coarser : Overrides{}),
                                      GetParam())
                  .warnings,
              IsEmpty());

  Overrides pile{"collider.0={shape = 'plane'}", "time.duration=0.4"};
  for (int i = 1; i < 6; ++i) {
    pile.push_back(fmt::format(
        "body.{}={{origin = [0, {}, 0], size = [0.1, 0.1], vertices = [5, 5], material = 'cotton'}}", i,
        0.01 * i));
  }
  const Outcome flat = watch_for_intersections(scene_of("cloth", resting_patch, pile), GetParam());
  EXPECT_NEAR(flat.vectors("/positions").back().y, 0.0055, 0.0004);
}

TEST_P(Collisions, NothingTunnelsHoweverFastOrHoweverFewTheIterations) {
  for (const char* limit : {"solver.max_newton_iterations=50", "solver.max_newton_iterations=2"}) {
    // Half a metre in a substep, against a sheet that is held around its rim.
    const Overrides shot{
        limit,
        "forces.gravity=[0, 0, 0]",
        "time.duration=0.04",
        "body.0.origin=[0, 0, 0]",
        "material.0.youngs_modulus=1e8",
        bullet,
        "pin.0={shape = 'vertices', vertices = [0, 1, 2, 3, 4, 5, 9, 10, 14, 15, 19, 20, 21, 22, 23, 24]}"};
    const Outcome outcome = watch_for_intersections(scene_of("cloth", resting_patch, shot), GetParam());
    EXPECT_GT(outcome.vectors("/positions").back().y, -0.05) << limit;
  }
}

TEST_P(Collisions, AMovingMeshCarriesWhatLiesOnIt) {
  const ScratchFolder folder;
  Scene scene = scene_of("cloth", resting_patch,
                         {"collider.0={shape = 'mesh', file = '', units = 'mm', moves = [[1, 0.2, 0.1, 0]], "
                          "turns = [[1, 30]], axis = [0, 1, 0]}"});
  scene.set("collider.0.file",
            folder.write("tray.obj", "v -300 0 -300\nv -300 0 300\nv 300 0 300\nv 300 0 -300\nf 1 2 3 4\n"));
  const Outcome outcome = finish(scene, GetParam());

  // It slips while the tray jerks into motion, and from then on goes with it.
  const auto now = outcome.vectors("/positions");
  const auto velocities = outcome.vectors("/velocities");
  for (std::size_t i = 0; i < now.size(); ++i) {
    EXPECT_NEAR(now[i].y, 0.1005, 1e-4);
    EXPECT_LT(length(velocities[i] - Vec3d{0.2, 0.1, 0} - cross({0, pi / 6, 0}, now[i] - Vec3d{0.2, 0, 0})),
              2e-4);
  }
  EXPECT_THAT(outcome.warnings, IsEmpty());
}

TEST_P(Collisions, APinThatIsDrivenThroughAColliderStopsTheRun) {
  const Overrides driven{slab, "body.0.vertices=[3, 3]",
                         "pin.0={shape = 'vertices', vertices = [4], moves = [[1, 0, -0.1, 0]]}"};
  EXPECT_THAT([&] { finish(scene_of("cloth", resting_patch, driven), GetParam()); },
              ::testing::ThrowsMessage<RunError>(HasSubstr("jammed")));
}

TEST_P(Collisions, ARunRepeatsExactly) {
  warpglass::Run run(
      example("stack", {"body.0.vertices=[15, 15]", "body.1.vertices=[9, 9]", "body.2.vertices=[9, 9]",
                        "body.3.vertices=[9, 9]", "time.duration=0.25"}),
      GetParam());
  const auto positions = [&] {
    run.rewind();
    run.advance_to();
    return Outcome{run.simulation().results()}.dataset("/positions");
  };
  EXPECT_TRUE(positions() == positions());
}

}  // namespace
}  // namespace warpglass::test
