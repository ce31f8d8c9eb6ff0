#include <fmt/format.h>

#include "tests/support/cloths.hpp"

namespace warpglass::test {
namespace {

constexpr auto loose_patch = R"(
time = {step = 0.01, duration = 0.3}
forces = {gravity = [0, 0, 0], damping = 0}
material = [{name = "rubber", density = 1000, thickness = 0.002, youngs_modulus = 1e5}]
body = [{origin = [0, 0, 0], size = [0.2, 0.2], vertices = [7, 7], material = "rubber"}]
)";

constexpr std::array integrator_names{"symplectic_euler", "verlet", "implicit_euler", "bdf2"};

/// The linear and the angular momentum.
std::pair<Vec3d, Vec3d> momenta(const Outcome& outcome) {
  const auto masses = outcome.dataset("/masses");
  const auto places = outcome.vectors("/positions");
  const auto velocities = outcome.vectors("/velocities");
  std::pair<Vec3d, Vec3d> sums;
  for (std::size_t i = 0; i < masses.size(); ++i) {
    sums.first += masses[i] * velocities[i];
    sums.second += masses[i] * cross(places[i], velocities[i]);
  }
  return sums;
}

constexpr auto loose_block =
    "body.1={shape = 'block', origin = [0.07, 0.06, 0.07], size = [0.05, 0.05, "
    "0.05], vertices = [3, 3, 3], material = 'rubber'}";

BACKEND_SUITE(Integrators);

TEST_P(Integrators, FreeFlightConservesMomentumEvenThroughACollision) {
  for (const std::string name : integrator_names) {
    const Scene scene = scene_of("cloth", loose_patch,
                                 {"solver.integrator=" + name, "time.duration=0.15",
                                  "body.0.velocity=[0.3, 1, 0]", "body.0.spin=[3, 5, 2]", loose_block});
    std::optional<std::pair<Vec3d, Vec3d>> start;
    const Outcome outcome =
        watch(scene, GetParam(), [&](const Outcome& frame) { start = start.value_or(momenta(frame)); });
    EXPECT_LT(length(momenta(outcome).first - start->first), 1e-6 * length(start->first)) << name;
    EXPECT_LT(length(momenta(outcome).second - start->second), 0.02 * length(start->second)) << name;
    EXPECT_GT(mean_displacement(outcome, [](Vec3d at) { return at.y > 0.05; }).y, 0.01) << name;
  }
}

TEST_P(Integrators, ExplicitOnesKeepTheEnergyAndBdf2LosesLessThanImplicitEuler) {
  std::map<std::string, double> kept;
  for (const std::string name : integrator_names) {
    // A swinging, stretching and bending patch, so this also holds the forces to the energy.
    const Overrides swing{"solver.integrator=" + name,
                          name == "verlet" ? "solver.substeps=40" : "solver.substeps=10",
                          "forces.gravity=[0, -9.81, 0]", "pin.0={min = [-1, -1, -1], max = [0.04, 1, 0.1]}",
                          "time.duration=0.2"};
    const Outcome outcome = finish(scene_of("cloth", loose_patch, swing), GetParam());
    kept[name] =
        total_energy(outcome).back() / std::abs(outcome.dataset("/history/gravitational_energy").back());
  }
  EXPECT_NEAR(kept["verlet"], 0, 2e-4);
  EXPECT_NEAR(kept["symplectic_euler"], 0, 0.01);
  EXPECT_LT(kept["implicit_euler"], -0.005);
  EXPECT_LT(std::abs(kept["bdf2"]), -kept["implicit_euler"] / 3);
}

TEST_P(Integrators, HaveTheirOrders) {
  for (const auto& [name, order] :
       {std::pair{"symplectic_euler", 1}, {"verlet", 2}, {"implicit_euler", 1}, {"bdf2", 2}}) {
    const auto error = [&, name = name](int substeps) {
      const Overrides fall{std::string("solver.integrator=") + name,
                           fmt::format("solver.substeps={}", substeps),
                           "forces.gravity=[0, -10, 0]",
                           "forces.damping=5",
                           "material.0.youngs_modulus=10",
                           "body.0.vertices=[2, 2]"};
      return finish(scene_of("cloth", loose_patch, fall), GetParam()).vectors("/positions").front().y +
             2 * (0.3 - (1 - std::exp(-1.5)) / 5);
    };
    EXPECT_NEAR(std::log2(error(2) / error(4)), order, 0.1) << name;
  }
}

TEST_P(Integrators, AnExplicitOneStatesItsStableStepAndDividesTheStep) {
  const warpglass::Run run(scene_of("cloth", loose_patch, {"solver.integrator=verlet", "solver.substeps=1"}),
                           GetParam());
  std::map<std::string, double> stated;
  for (const Attribute& attribute : run.simulation().results().attributes) {
    const auto* count = std::get_if<std::int64_t>(&attribute.value);
    stated[attribute.name] =
        count != nullptr ? static_cast<double>(*count) : std::get<double>(attribute.value);
  }
  // The CFL condition, with a wave speed of 10 m/s.
  const double crossing = 0.2 / 6 / 10;
  EXPECT_THAT(stated["stable_step"], ::testing::AllOf(::testing::Lt(crossing), ::testing::Gt(crossing / 4)));
  EXPECT_EQ(stated["substeps"], std::ceil(0.01 / stated["stable_step"]));
  EXPECT_THAT(run.snapshot(8, 8).notes.caption, ::testing::HasSubstr("stable time step"));
}

BACKEND_SUITE(Loads);

TEST_P(Loads, AirGivesATerminalSpeedAndLift) {
  const Overrides fall{"forces.gravity=[0, -9.81, 0]", "forces.still_air=true", "material.0.density=100",
                       "time.duration=1"};
  const double terminal = std::sqrt(2 * 100 * 0.002 * 9.81 / (1.2 * 1.28));
  EXPECT_NEAR(
      -finish(scene_of("cloth", loose_patch, fall), GetParam()).vectors("/velocities").front().y / terminal,
      1, 1e-3);

  // The sheet is too heavy to gain speed, and its leading edge is raised by 30°.
  const Overrides held{"forces.wind=[10, 0, 0]",    "forces.drag=1",          "forces.lift=2",
                       "body.0.rotate=[0, 0, -30]", "material.0.density=1e6", "time.duration=0.05"};
  const Vec3d force = momenta(finish(scene_of("cloth", loose_patch, held), GetParam())).first / 0.05;
  const double pressing = 0.5 * 1.2 * 100 * 0.04 * std::sin(pi / 6);
  EXPECT_LT(length(force - pressing * Vec3d{1, 2 * std::cos(pi / 6), 0}), 2e-3 * pressing);
}

TEST_P(Loads, PinsFollowTheirKeyframes) {
  const Overrides moving{
      "pin.0={shape = 'vertices', vertices = [6], moves = [[0.1, 0, 0.05, 0], [0.5, 0, 0.05, 0.2]], turns = "
      "[[0.2, 90]], axis = [0, 1, 0], pivot = [0.1, 0, 0]}"};
  const Outcome outcome = finish(scene_of("cloth", loose_patch, moving), GetParam());
  EXPECT_LT(length(outcome.vectors("/positions")[6] - Vec3d{0.1, 0.05, 0}), 1e-12);
  EXPECT_LT(length(outcome.vectors("/velocities")[6] - Vec3d{0, 0, 0.5}), 1e-6);
  EXPECT_THAT(refusal("cloth", loose_patch, {"pin.0={moves = [[1, 0, 0, 0], [1, 1, 0, 0]]}"}),
              ::testing::HasSubstr("pin.0.moves: row 2: the times must rise"));
}

}  // namespace
}  // namespace warpglass::test
