#include <fmt/format.h>

#include "tests/support/cloths.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

/// The rate at which a vibration's energy decays, from the energies at a run's two ends.
double energy_decay_rate(const Outcome& outcome) {
  const std::vector<double> energy = total_energy(outcome);
  const std::vector<double> time = outcome.dataset("/history/time");
  const std::size_t first = energy.size() / 3;
  return std::log(energy[first] / energy.back()) / (time.back() - time[first]);
}

BACKEND_SUITE(Materials);

TEST_P(Materials, DampingDecaysAVibrationAsKelvinAndVoigtSay) {
  // A free bar of 1 m, with a wave speed of 10 m/s, rings at ω = 10 π. Its energy decays at τ ω², and the
  // third harmonic's nine times as fast.
  for (const char* integrator : {"verlet", "bdf2"}) {
    for (const char* shape : {"size = [1, 0.05], vertices = [21, 2]",
                              "shape = 'block', size = [1, 0.05, 0.05], vertices = [21, 2, 2]"}) {
      const Outcome outcome = finish(scene_of("cloth", fmt::format(R"(
time = {{step = 0.01, duration = 0.6}}
solver = {{integrator = "{}", substeps = 20, tolerance = 1e-3}}
forces = {{gravity = [0, 0, 0], damping = 0}}
material = [{{name = "m", density = 400, youngs_modulus = 4e4, poisson_ratio = 0, damping = 0.002}}]
body = [{{{}, stretch = [1.001, 1, 1], material = "m"}}])",
                                                                   integrator, shape)),
                                     GetParam());
      EXPECT_NEAR(energy_decay_rate(outcome) / (0.002 * square(10 * pi)), 1, 0.03) << integrator << shape;
    }
  }
}

TEST_P(Materials, DampingMakesABendCreepInItsRetardationTime) {
  // With so much damping, inertia does not matter, and a cantilever sags as 1 − exp(−t / τ).
  const auto sag = [&](double damping, double time) {
    return finish(scene_of("cloth", fmt::format(R"(
time = {{step = 0.01, duration = {}}}
solver.tolerance = 1e-4
forces.damping = 50
material = [{{name = "m", poisson_ratio = 0, bending_rigidity = [0.01, 0.01], damping = {}}}]
body = [{{origin = [-0.01, 0, 0], size = [0.11, 0.02], vertices = [12, 3], material = "m"}}]
pin = [{{min = [-1, -1, -1], max = [1e-9, 1, 1]}}])",
                                                time, damping)),
                  GetParam())
        .vectors("/positions")
        .back()
        .y;
  };
  EXPECT_NEAR(sag(0.5, 0.5) / sag(0, 0.5), 1 - std::exp(-1), 0.01);
}

TEST_P(Materials, DampingLeavesASpinAlone) {
  const Outcome outcome = finish(scene_of("cloth", R"(
time = {step = 0.01, duration = 0.5}
solver = {integrator = "bdf2", tolerance = 1e-4}
forces = {gravity = [0, 0, 0], damping = 0}
material = [{name = "m", damping = 0.05}]
body = [{size = [0.2, 0.2], vertices = [4, 4], spin = [0, 6, 0], material = "m"}])"),
                                 GetParam());
  const std::vector<double> kinetic = outcome.dataset("/history/kinetic_energy");
  EXPECT_NEAR(kinetic.back() / kinetic.front(), 1, 0.005);
}

TEST_P(Materials, CottonStretchesAsItsTensileTestsDid) {
  // Half way down a hanging metre, the stress is ρ g / 2. The published moduli are along the warp, the bias
  // and the weft.
  for (const auto& [degrees, modulus] : {std::pair{0, 32.559e6}, {45, 0.821e6}, {90, 12.436e6}}) {
    const auto now = finish(scene_of("cloth", fmt::format(R"(
time = {{step = 0.05, duration = 0.5}}
solver = {{substeps = 1, tolerance = 1e-4}}
forces = {{gravity = [1, 0, 0], damping = 30}}
material = [{{name = "m", kind = "cotton"}}]
body = [{{origin = [0, 0, 0], size = [1, 0.05], vertices = [41, 3], warp_degrees = {}, material = "m"}}]
pin = [{{min = [-1, -1, -1], max = [0, 1, 1]}}])",
                                                          degrees)),
                            GetParam())
                         .vectors("/positions");
    const double strain = length(now[41 + 21] - now[41 + 19]) / 0.05 - 1;
    EXPECT_NEAR(472.6 / 2 / strain / modulus, 1, 0.02) << degrees;
  }
}

TEST(StrainLimits, AreRefusedWithAnExplicitIntegrator) {
  for (const char* integrator : {"solver.integrator=verlet", "solver.integrator=symplectic_euler"}) {
    EXPECT_THAT(refusal("cloth", "material = [{name = 'm', strain_limit = 0.1}]\nbody = [{material = 'm'}]",
                        {integrator}),
                HasSubstr("material.0.strain_limit: an explicit integrator cannot hold"));
  }
}

}  // namespace
}  // namespace warpglass::test
