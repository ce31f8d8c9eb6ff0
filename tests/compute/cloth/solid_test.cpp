#include <fmt/format.h>

#include <random>

#include "compute/cloth/physics/solid.hpp"
#include "tests/support/cloths.hpp"

namespace warpglass::test {
namespace {

constexpr auto clamped_beam = R"(
time = {step = 1.0, duration = 3.0}
solver = {substeps = 1, tolerance = 1e-3}
forces.damping = 0
material = [{name = "plastic", density = 1000, youngs_modulus = 1e8, poisson_ratio = 0}]
body = [{shape = "block", origin = [0, 0, 0], size = [0.4, 0.04, 0.01], material = "plastic"}]
pin = [{min = [-1, -1, -1], max = [0, 1, 1]}]
)";

Vec3d beam_tip(const Outcome& outcome) {
  return mean_displacement(outcome, [](Vec3d at) { return at.x > 0.3999; });
}

std::string cells_deep(int cells) {
  return fmt::format("body.0.vertices=[{}, {}, {}]", 10 * cells + 1, cells + 1, cells / 4 + 1);
}

TEST(SolidLaws, ForcesAndStiffnessMatchFiniteDifferencesEvenInsideOut) {
  const cloth::Tetrahedron rest{{0, 1, 2, 3}, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, 1};
  std::mt19937 random(5);
  for (int trial = 0; trial < 60; ++trial) {
    const cloth::ElementMaterial element_material{
        .law = static_cast<cloth::SolidLaw>(trial % 2), .mu = 1, .lambda = 2};
    const bool is_inverted = trial % 3 == 0;
    std::array corners{Vec3d{}, Vec3d{0, 1.1, 0}, Vec3d{0, 0, 1.1}, Vec3d{is_inverted ? -0.5 : 1.1, 0, 0}};
    std::uniform_real_distribution jitter(-0.02, 0.02);
    for (Vec3d& corner : corners) {
      corner += {jitter(random), jitter(random), jitter(random)};
    }
    for (int i = 0; i < 12; ++i) {
      constexpr double h = 5e-3;
      const auto moved = [&](double by) {
        auto x = corners;
        x.at(i / 3)[i % 3] += by;
        return cloth::SolidElement(rest, element_material, x.data());
      };
      EXPECT_NEAR(moved(0).force(i / 3)[i % 3], (moved(-h).energy() - moved(h).energy()) / (2 * h), 1e-3);
      // Under stretch the Hessian is positive definite, so its projection changes nothing.
      const int other = (i / 3 + 1) % 4;
      const Vec3 column = moved(0).stiffness(other, i / 3) * unit_vector<float>(i % 3);
      EXPECT_TRUE(is_inverted ||
                  length(column - (moved(-h).force(other) - moved(h).force(other)) / (2 * h)) < 2e-3)
          << trial;
    }
  }
}

BACKEND_SUITE(Solids);

TEST_P(Solids, BeamsSagConvergesToBeamTheory) {
  // Timoshenko's beam: bending, and shear with a factor of 5/6.
  const double load = 1000 * 9.81;
  const double sag =
      12 * load * std::pow(0.4, 4) / (8 * 1e8 * square(0.04)) + load * square(0.4) / (2 * 5e7 * 5 / 6);
  for (const char* law : {"material.0.solid_law=neo_hookean", "material.0.solid_law=corotational"}) {
    const auto share = [&](int cells) {
      return -beam_tip(finish(scene_of("cloth", clamped_beam, {law, cells_deep(cells)}), GetParam())).y / sag;
    };
    // Linear elements are too stiff, by the square of their size.
    const double coarse = 1 / share(4);
    const double fine = 1 / share(8);
    EXPECT_NEAR(std::log2((coarse - 1) / (fine - 1)), 2, 0.25);
    EXPECT_NEAR(fine + (fine - coarse) / 3, 1, 0.01);
  }
}

TEST_P(Solids, BeamsFirstFrequencyConvergesToBeamTheory) {
  // The Euler–Bernoulli frequency, less 0.6% for shear and rotary inertia.
  const double frequency =
      0.994 * square(1.8751) / (2 * pi * square(0.4)) * std::sqrt(1e8 * square(0.04) / 12 / 1000);
  const auto share = [&](int cells) {
    constexpr double step = 0.002;
    std::vector<double> drops;
    watch(scene_of("cloth", clamped_beam,
                   {cells_deep(cells), "time.step=0.002", "time.duration=0.11", "solver.integrator=bdf2",
                    "solver.tolerance=0.01"}),
          GetParam(), [&](const Outcome& frame) { drops.push_back(-beam_tip(frame).y); });
    const double level = 0.5 * *std::max_element(drops.begin(), drops.end());
    std::vector<double> rises;
    for (std::size_t i = 1; i < drops.size(); ++i) {
      if (drops[i - 1] < level && drops[i] >= level) {
        rises.push_back(step * (static_cast<double>(i) - (drops[i] - level) / (drops[i] - drops[i - 1])));
      }
    }
    return 1 / (rises.at(1) - rises.at(0)) / frequency;
  };
  const double coarse = share(4);
  const double fine = share(8);
  EXPECT_LT(std::abs(fine - 1), (coarse - 1) / 2.5);
  EXPECT_NEAR(fine, 1, 0.015);
}

TEST_P(Solids, RecoverFromBeingFlatOrInsideOut) {
  for (const char* law : {"material.0.solid_law=neo_hookean", "material.0.solid_law=corotational"}) {
    for (const char* start : {"body.0.stretch=[1, 0, 1]", "body.0.stretch=[1, -0.5, 1]"}) {
      Scene scene = scene_of(
          "cloth", clamped_beam,
          {law, start, "body.0.size=[0.1, 0.1, 0.1]", "body.0.vertices=[4, 4, 4]",
           "material.0.youngs_modulus=1e5", "material.0.poisson_ratio=0.3", "forces.gravity=[0, 0, 0]",
           "forces.damping=20", "time.step=0.01", "time.duration=0.5", "solver.self_contact=false"});
      scene.remove("pin", 0);
      const Outcome outcome = finish(scene, GetParam());
      // A mirror image would have a strain of 2.
      EXPECT_THAT(outcome.dataset("/strain"), ::testing::Each(::testing::Lt(0.01))) << law << start;
    }
  }
}

}  // namespace
}  // namespace warpglass::test
