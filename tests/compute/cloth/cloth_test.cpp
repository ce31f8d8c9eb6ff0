#include <fmt/format.h>

#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr double gravity = 9.81;

constexpr auto sheet = R"(
time = {step = 0.001, duration = 1.0}
forces.damping = 2.0
material = [{name = "cotton", density = 400, thickness = 0.0005, youngs_modulus = 1e6, poisson_ratio = 0.3}]
body = [{origin = [0, 1, 0], size = [1, 1], vertices = [21, 21], material = "cotton"}]
)";

constexpr auto drape = R"(
time.duration = 3.0
forces.damping = 0.5
material = [{name = "cotton", density = 400, thickness = 0.0005, youngs_modulus = 1e6, poisson_ratio = 0.3}]
body = [{origin = [-0.5, 0.65, -0.5], size = [1, 1], vertices = [65, 65], material = "cotton"}]
pin = [{min = [-0.501, 0.6, -0.501], max = [-0.499, 0.7, -0.499]}]
collider = [{shape = "sphere", center = [0, 0.3, 0], radius = 0.25, friction = 0.4}, {shape = "plane", friction = 0.6}]
)";

/// The mean displacement of the last column of vertices.
Vec3d tip_displacement(const Outcome& outcome, std::size_t columns) {
  const auto now = outcome.vectors("/positions");
  const auto rest = outcome.vectors("/rest_positions");
  Vec3d sum;
  double count = 0;
  for (std::size_t i = columns - 1; i < now.size(); i += columns, ++count) {
    sum += now[i] - rest[i];
  }
  return sum / count;
}

BACKEND_SUITE(Cloth);

TEST_P(Cloth, FallsAsItsFormulaSaysAndKeepsItsShape) {
  const Outcome outcome = finish(scene_of("cloth", sheet), GetParam());
  const double speed = gravity / 2 * (1 - std::exp(-2.0));
  const double drop = gravity / 2 - speed / 2;
  const auto now = outcome.vectors("/positions");
  const auto rest = outcome.vectors("/rest_positions");
  const auto velocities = outcome.vectors("/velocities");
  ASSERT_EQ(now.size(), 441);
  for (std::size_t i = 0; i < now.size(); ++i) {
    ASSERT_LT(length(velocities[i] - Vec3d{0, -speed, 0}), 0.005 * speed);
    ASSERT_LT(length(now[i] - rest[i] - Vec3d{0, -drop, 0}), 0.005 * drop);
  }
}

TEST_P(Cloth, DrapeSettlesWithNothingInsideACollider) {
  const Outcome outcome = finish(scene_of("cloth", drape), GetParam());
  const auto positions = outcome.vectors("/positions");
  const auto corners = outcome.vectors("/elements");
  EXPECT_EQ(positions.front(), (Vec3d{-0.5, 0.65, -0.5}));
  double nearest = 1;
  for (const Vec3d triangle : corners) {
    const auto [a, b, c] = triangle.as<std::size_t>();
    for (const Vec3d point : {positions[a], positions[c], (positions[a] + positions[c]) / 2,
                              (positions[a] + positions[b] + positions[c]) / 3}) {
      ASSERT_GE(point.y, 0);
      nearest = std::min(nearest, length(point - Vec3d{0, 0.3, 0}));
    }
  }
  EXPECT_THAT(nearest, ::testing::AllOf(::testing::Ge(0.25), ::testing::Lt(0.251)));
  const auto kinetic = outcome.dataset("/history/kinetic_energy");
  EXPECT_LT(kinetic.back(), 1e-3 * *std::max_element(kinetic.begin(), kinetic.end()));
  EXPECT_THAT(outcome.warnings, IsEmpty());
}

TEST_P(Cloth, HangingStripStretchesAsHookeSays) {
  const Outcome outcome =
      finish(scene_of("cloth", sheet,
                      {"forces.gravity=[9.81, 0, 0]", "forces.damping=100", "time.step=0.01",
                       "body.0.size=[1, 0.05]", "body.0.vertices=[41, 3]",
                       "pin.0={min = [-1, 0, -1], max = [0, 2, 1]}"}),
             GetParam());
  EXPECT_NEAR(tip_displacement(outcome, 41).x / (400 * gravity / (2 * 1e6)), 1, 0.01);
}

TEST_P(Cloth, CantileverHangsAsTheElasticaSays) {
  // Weight over bending stiffness is 5.886, for which the heavy elastica's tip is at these shares of the
  // length.
  const Outcome outcome = finish(scene_of("cloth", R"(
time = {step = 0.01, duration = 0.7}
forces.damping = 28
material = [{name = "felt", density = 500, thickness = 0.001, youngs_modulus = 1e7, poisson_ratio = 0}]
body = [{origin = [-0.002, 0, 0], size = [0.102, 0.004], vertices = [103, 3], material = "felt"}]
pin = [{min = [-1, -1, -1], max = [0.0001, 1, 1]}])"),
                                 GetParam());
  EXPECT_LT(length(tip_displacement(outcome, 103) / 0.1 - Vec3d{0.808539 - 1, -0.54788, 0}), 0.02);
}

TEST_P(Cloth, SticksOrSlidesAsCoulombSays) {
  const auto speed_on_slope = [&](double slope) {
    const double normal = gravity / std::hypot(1, slope);
    const Overrides changes{"forces.damping=0",
                            fmt::format("forces.gravity=[{}, {}, 0]", slope * normal, -normal),
                            "body.0.vertices=[5, 5]",
                            "body.0.size=[0.1, 0.1]",
                            "body.0.origin=[0, 0.0008, 0]",
                            "collider.0={shape = 'plane', friction = 0.5}"};
    return finish(scene_of("cloth", sheet, changes), GetParam()).vectors("/velocities").front().x / normal;
  };
  EXPECT_LT(speed_on_slope(0.45), 1e-4);
  EXPECT_NEAR(speed_on_slope(0.8), 0.8 - 0.5, 0.01);
}

TEST_P(Cloth, SaysWhenItDivergesOrStopsShort) {
  EXPECT_THAT([&] { finish(scene_of("cloth", sheet, {"forces.gravity=[0, -1e30, 0]"}), GetParam()); },
              ::testing::ThrowsMessage<RunError>(HasSubstr("diverged")));
  EXPECT_THAT(
      finish(scene_of("cloth", drape, {"solver.max_iterations=2", "time.duration=0.1"}), GetParam()).warnings,
      Contains(HasSubstr("stopped short")));
  const Overrides hasty{"body.0.vertices=[9, 9]", "solver.max_newton_iterations=1", "solver.tolerance=1e-6",
                        "time.duration=0.3"};
  EXPECT_THAT(finish(scene_of("cloth", drape, hasty), GetParam()).warnings,
              Contains(HasSubstr("stopped short of solver.tolerance")));
}

TEST(ClothOnGpu, MatchesTheCpuInOneBlockInManyAndFromMemory) {
  SKIP_WITHOUT_GPU();
  for (const char* vertices : {"[20, 19]", "[70, 61]", "[300, 290]"}) {
    // In tension throughout, so that no buckle magnifies the rounding.
    const Scene scene = scene_of(
        "cloth", drape,
        {std::string("body.0.vertices=") + vertices, "time.duration=0.05", "solver.tolerance=1e-5",
         "pin.0.max=[0.6, 0.7, -0.499]", "collider.0.center=[0, 0.398, 0]", "material.0.poisson_ratio=0"});
    EXPECT_LT(relative_rms(finish(scene, Backend::cuda).dataset("/velocities"),
                           finish(scene, Backend::cpu).dataset("/velocities")),
              2e-3)
        << vertices;
  }
}

TEST(ClothScenes, ThatAreWrongOrDoubtfulSaySo) {
  EXPECT_THAT(refusal("cloth", ""), HasSubstr("needs at least one [[body]]"));
  EXPECT_THAT(refusal("cloth", drape, {"body.0.vertices=[1, 5]"}),
              HasSubstr("body.0.vertices: expected 2 whole numbers from 2"));
  EXPECT_THAT(refusal("cloth", drape, {"collider.1.normal=[0, 0, 0]"}),
              HasSubstr("collider.1.normal: a direction cannot be zero"));
  EXPECT_THAT(warpglass::Run(scene_of("cloth", drape, {"body.0.vertices=[3, 3]"}), Backend::cpu).warnings(),
              Contains(HasSubstr("hover")));
  const warpglass::Run run(scene_of("cloth", drape, {"pin.0.max=[-0.5005, 0.7, 0]", "collider.0.radius=0.4"}),
                           Backend::cpu);
  EXPECT_THAT(run.warnings(),
              ::testing::ElementsAre(HasSubstr("holds no vertex"), HasSubstr("starts inside this collider")));
}

}  // namespace
}  // namespace warpglass::test
