#include "tests/support/fields.hpp"

namespace warpglass::test {
namespace {

using ::testing::Each;
using ::testing::IsEmpty;
using ::testing::Lt;

constexpr std::array wave_frequencies{2e9, 3e9, 4e9};

constexpr auto periodic_cell = R"(
grid = {size = [0.004, 0.001, 0.1], cell = 0.001, boundary = "periodic", boundary_z = "absorbing"}
material = [{name = "m", permittivity = 4, conductivity = 0.05}]
object = [{shape = "box", min = [-9, -9, 0.0003], max = [9, 9, 0.0203], material = "m"}]
source = [{kind = "plane_wave", band = [2e9, 4e9]}]
monitor = [{kind = "line", name = "r", from = [0.002, 0, -0.02], to = [0.002, 0, -0.02], points = 1, field = "scattered", frequencies = [2e9, 3e9, 4e9]},
           {kind = "line", name = "t", from = [0, 0, 0.04], to = [0, 0, 0.04], points = 1, frequencies = [2e9, 3e9, 4e9]}]
)";

std::string at_angle(double degrees, bool is_te) {
  const double sine = std::sin(degrees * pi / 180);
  const double cosine = std::cos(degrees * pi / 180);
  return fmt::format("source.0={{direction = [{}, 0, {}], polarization = [{}, {}, {}]}}", sine, cosine,
                     is_te ? 0 : cosine, is_te ? 1 : 0, is_te ? 0 : -sine);
}

BACKEND_SUITE(FdtdWaves);

TEST_P(FdtdWaves, ObliqueSlabsReflectAndTransmitAsAirySays) {
  // A piece of the same material changes nothing, but it is no flat layer, so it calls for Bloch walls.
  const std::string piece =
      "object.1={shape = 'box', min = [0, -9, 0.005], max = [0.001, 9, 0.01], material = 'm'}";
  for (const Overrides& walls :
       {Overrides{}, Overrides{piece}, Overrides{piece, "grid={cell = 0, resolution = 30}"},
        Overrides{"grid.boundary_x=absorbing"}}) {
    for (const auto& [degrees, is_te] : {std::pair{30.0, true}, {60.0, true}, {60.0, false}, {75.0, false}}) {
      Overrides changes = walls;
      changes.push_back(at_angle(degrees, is_te));
      SCOPED_TRACE(fmt::format("{}", fmt::join(changes, " ")));
      const Outcome outcome = finish(scene_of("fdtd", periodic_cell, changes), GetParam());
      EXPECT_THAT(outcome.warnings, IsEmpty());
      for (std::size_t i = 0; i < wave_frequencies.size(); ++i) {
        const double frequency = wave_frequencies.at(i);
        const auto theory = airy(4.0 + loss_of(0.05, frequency), 0.02, frequency, degrees * pi / 180, is_te);
        EXPECT_NEAR(outcome.column("r", "e_abs")[i], std::abs(theory.reflected), 0.01);
        EXPECT_NEAR(outcome.column("t", "e_abs")[i], std::abs(theory.transmitted), 0.01);
      }
    }
  }
}

TEST_P(FdtdWaves, AHalfSpaceAtSixtyDegreesReflectsAsFresnelSays) {
  for (const char* walls : {"grid.boundary_x=periodic", "grid.boundary_x=absorbing"}) {
    const Outcome outcome =
        finish(scene_of("fdtd", periodic_cell,
                        {walls, at_angle(60, true), "material.0.conductivity=0", "object.0.max=[9, 9, 9]"}),
               GetParam());
    EXPECT_THAT(outcome.warnings, IsEmpty());
    const double inside = std::sqrt(4 - 0.75);
    EXPECT_THAT(outcome.column("r", "e_abs"),
                Each(::testing::DoubleNear((inside - 0.5) / (inside + 0.5), 0.005)));
  }
}

TEST_P(FdtdWaves, AGridOfStripsBetweenBlochWallsHasMarcuvitzsReactance) {
  const Outcome outcome = finish(
      scene_of("fdtd", periodic_cell,
               {"grid={size = [0.008, 0.001, 0.1], cell = 0}", at_angle(50, true),
                "object=[{shape = 'plate', min = [0.001, -9, 0], max = [0.002, 9, 0], material = 'pec'}]"}),
      GetParam());
  EXPECT_THAT(outcome.warnings, IsEmpty());
  for (std::size_t i = 0; i < wave_frequencies.size(); ++i) {
    const double reactance =
        0.008 * std::cos(50 * pi / 180) * wave_frequencies.at(i) / light_speed * -std::log(std::sin(pi / 16));
    EXPECT_NEAR(outcome.column("t", "e_abs")[i] / std::abs(2 * reactance / Complex(1, 2 * reactance)), 1,
                0.03);
  }
}

TEST_P(FdtdWaves, AGroundPlaneDoublesTheFieldAQuarterWaveAboveIt) {
  const double height = 0.25 * light_speed / 3e9 / 0.8;
  const Outcome outcome = finish(scene_of("fdtd", fmt::format(R"(
grid = {{size = [0.02, 0.02, 0.05], center = [0, 0, 0.025], cell = 0.002, wall_layers = [6, 6, 0, 6, 6, 6]}}
source = [{{kind = "plane_wave", direction = [0.6, 0, -0.8], polarization = [0, 1, 0], band = [2e9, 4e9]}}]
monitor = [{{kind = "line", name = "e", from = [0, 0, 0], to = [0, 0, {}], points = 2, frequencies = [3e9]}}])",
                                                              height)),
                                 GetParam());
  EXPECT_THAT(outcome.warnings, IsEmpty());
  EXPECT_LT(outcome.column("e", "e_abs")[0], 1e-5);
  EXPECT_NEAR(outcome.column("e", "e_abs")[1], 2, 0.005);
}

TEST_P(FdtdWaves, AnEmptyGridScattersNothingInItsMonitorsOrItsLentArrays) {
  for (const char* wave :
       {"source.0={direction = [1, -2, 2], polarization = [2, 2, 1]}",
        "grid={cell = 0, lines_z = [-0.01, -0.007, -0.005, -0.004, -0.002, 0.001, 0.005, 0.01]}"}) {
    warpglass::Run run(scene_of("fdtd", R"(
grid = {size = [0.02, 0.02, 0.02], cell = 0.002, layers = 5}
source = [{kind = "plane_wave", band = [2e9, 6e9]}]
monitor = [{kind = "volume", name = "v", field = "scattered", frequencies = [2e9, 6e9]}])",
                                {wave}),
                       GetParam());
    const ArrayView lent = run.simulation().arrays().at(0);
    run.advance_to(run.progress().total_steps / 4);
    std::vector<float> values(lent.shape[0] * lent.strides[0]);
    run.queue().download(values.data(), std::get<const float*>(lent.data), values.size() * sizeof(float));
    EXPECT_THAT(values, Each(::testing::FloatNear(0, 1e-4F))) << wave;
    run.advance_to();
    EXPECT_THAT(Outcome{run.simulation().results()}.column("v", "peak_e_abs"), Each(Lt(1e-4))) << wave;
  }
}

}  // namespace
}  // namespace warpglass::test
