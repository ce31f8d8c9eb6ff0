#include "tests/support/fields.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Lt;

constexpr double copper = 5.813e7;

/// One column of cells along z, between periodic walls.
constexpr auto column = R"(
grid = {size = [0.001, 0.001, 0.06], cell = 0.001, boundary = "periodic", boundary_z = "absorbing"}
source = [{kind = "plane_wave", band = [1e9, 12e9]}]
monitor = [{kind = "line", name = "r", from = [0, 0, -0.02], to = [0, 0, -0.02], points = 1, field = "scattered", frequencies = [5e9, 10e9]},
           {kind = "flux", name = "in", min = [-1, -1, -0.01], max = [1, 1, -0.01], frequencies = [1e9, 3e9, 10e9]}]
)";

std::string layer(double low, double high, const char* material) {
  return fmt::format("object=[{{shape = 'box', min = [-1, -1, {}], max = [1, 1, {}], material = '{}'}}]", low,
                     high, material);
}

constexpr auto metal_ball = R"(
grid = {size = [0.14, 0.14, 0.14], cell = 0.004}
object = [{center = [0, 0, 0], radius = 0.05, material = "pec"}]
source = [{kind = "plane_wave", band = [0.5e9, 5e9]}]
monitor = [{kind = "cross_section", name = "ball", frequencies = [0.5e9, 5e9], sweep = 10}]
)";

/// A microstrip line of 50 Ω on cells of 0.4 mm.
constexpr auto line_on_given_cells = R"(
grid = {size = [0.0096, 0.024, 0.004], center = [0, 0, 0.002], cell = 0.0004, wall_layers = [6, 6, 0, 6, 6, 6]}
material = [{name = "board", permittivity = 2.2}]
object = [{shape = "box", min = [-1, -1, -1], max = [1, 1, 0.0008], material = "board"},
          {shape = "plate", min = [-0.0012, -0.01, 0.0008], max = [0.0012, 0.01, 0.0008], material = "pec"}]
source = [{kind = "port", from = [-0.0012, -0.01, 0], to = [0.0012, -0.01, 0.0008], axis = "z", band = [0.5e9, 8e9]},
          {kind = "port", from = [-0.0012, 0.01, 0], to = [0.0012, 0.01, 0.0008], axis = "z", band = [0.5e9, 8e9], amplitude = 0}]
monitor = [{kind = "port", name = "a", frequencies = [1e9]}, {kind = "port", name = "b", port = 2, frequencies = [1e9]}]
)";

BACKEND_SUITE(FdtdCutCells);

TEST_P(FdtdCutCells, AThinFilmReflectsAsAirySaysWhereverItLies) {
  for (const double low : {0.0, 0.0003, 0.00045, 0.00095}) {
    const Outcome outcome =
        finish(scene_of("fdtd", column,
                        {"material=[{name = 'film', permittivity = 3.5}]", layer(low, low + 1e-4, "film")}),
               GetParam());
    for (std::size_t i = 0; i < 2; ++i) {
      const double theory = std::abs(airy(3.5, 1e-4, 5e9 * static_cast<double>(i + 1)).reflected);
      EXPECT_NEAR(outcome.column("r", "e_abs")[i] / theory, 1, 0.03) << low;
    }
  }
}

TEST_P(FdtdCutCells, AFilmThinnerThanItsSkinDepthActsByItsSheetResistance) {
  // 10 nm of this has the impedance of vacuum, and reflects a third.
  const Outcome outcome =
      finish(scene_of("fdtd", column,
                      {fmt::format("material=[{{name = 'film', conductivity = {}}}]", 1e8 / impedance),
                       layer(0.0003, 0.0003 + 1e-8, "film")}),
             GetParam());
  EXPECT_NEAR(outcome.column("r", "e_abs")[0], 1.0 / 3, 0.005);
}

TEST_P(FdtdCutCells, ACopperWallOrSheetAbsorbsByItsSkinEffect) {
  for (const auto& [low, high] : {std::pair{0.0, 1.0}, {0.0003, 1.0}, {0.0003, 0.000335}}) {
    const Outcome outcome = finish(scene_of("fdtd", column, {layer(low, high, "copper")}), GetParam());
    for (std::size_t i = 0; i < 3; ++i) {
      const double resistance = surface_resistance(copper, outcome.column("in", "frequency_hz")[i]);
      const double absorbed = outcome.column("in", "power_w")[i] / (1e-6 / (2 * impedance));
      EXPECT_NEAR(absorbed / (4 * resistance / impedance), 1, 0.1) << low << " to " << high;
    }
  }
}

TEST_P(FdtdCutCells, AMetalBallScattersAsMieSaysWithAnErrorThatFallsAtSecondOrder) {
  const std::vector<double> scattering{0.00205728, 0.0168789, 0.0167332, 0.0174502, 0.0169654,
                                       0.0170418,  0.0168012, 0.0167604, 0.0166367, 0.0165748};
  const std::vector<double> backscatter{0.00496938, 0.0286393, 0.00543987, 0.0112122, 0.0103416,
                                        0.00598251, 0.0118258, 0.00501999, 0.0109946, 0.00617382};
  const Outcome outcome = finish(scene_of("fdtd", metal_ball), GetParam());
  EXPECT_THAT(outcome.warnings, IsEmpty());
  for (std::size_t i = 0; i < scattering.size(); ++i) {
    EXPECT_NEAR(outcome.column("ball", "scattering_m2")[i] / scattering[i], 1, 0.03);
    EXPECT_NEAR(10 * std::log10(outcome.column("ball", "backscatter_m2")[i] / backscatter[i]), 0, 1);
  }
  const Outcome coarse =
      finish(scene_of("fdtd", metal_ball, {"grid={cell = 0.008, size = [0, 0, 0]}"}), GetParam());
  EXPECT_LT(relative_rms(outcome.column("ball", "scattering_m2"), scattering),
            0.25 * relative_rms(coarse.column("ball", "scattering_m2"), scattering));
}

TEST_P(FdtdCutCells, ADrudeBallAbsorbsAsMieSaysWithNoFalsePeakBelowItsPlasmon) {
  // Mie's series, in nm². A plain staircase makes the third and fourth several times too high.
  const std::vector<double> absorption{122.9, 184.1, 298.8, 549.6, 1258, 4508, 18290};
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {cell = 3e-9, size = [72e-9, 72e-9, 72e-9], layers = 5}
time.tolerance = 0.01
material = [{name = "m", permittivity = 9, drude = [[2180e12, 17e12]]}]
object = [{center = [0.5e-9, 0.9e-9, 0.2e-9], radius = 25e-9, material = "m"}]
source = [{kind = "plane_wave", band = [350e12, 800e12]}]
monitor = [{kind = "cross_section", name = "ball", frequencies = [530e12, 650e12], sweep = 7}])"),
                                 GetParam());
  for (std::size_t i = 0; i < absorption.size(); ++i) {
    EXPECT_NEAR(1e18 * outcome.column("ball", "absorption_m2")[i] / absorption[i], 1, i < 5 ? 0.05 : 0.2)
        << i;
  }
}

TEST_P(FdtdCutCells, ARoundCavityRingsAtBesselsZeroWithAnErrorThatFallsAtSecondOrder) {
  const auto error_with = [&](double cell) {
    const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.12, 0.12, 0.02], boundary = "pec"}
time.duration = 4e-8
object = [{shape = "box", min = [-1, -1, -1], max = [1, 1, 1], material = "pec"},
          {shape = "cylinder", from = [0, 0, -1], to = [0, 0, 1], radius = 0.05, material = "vacuum"}]
source = [{position = [0.011, 0.007, 0], polarization = [0, 0, 1], band = [1.5e9, 3e9]}]
monitor = [{name = "p", position = [-0.01, 0.005, 0]}])",
                                            {fmt::format("grid.cell={}", cell)}),
                                   GetParam());
    const double theory = 2.4048256 * light_speed / (2 * pi * 0.05);
    return std::abs(
        peak_frequency(outcome.column("p", "time_s"), outcome.column("p", "ez"), 2.2e9, 2.4e9) / theory - 1);
  };
  const double on_five = error_with(0.005);
  EXPECT_LT(on_five, 0.003);
  EXPECT_GT(std::log2(error_with(0.01) / error_with(0.0025)) / 2, 1.8);
}

TEST_P(FdtdCutCells, SealedMetalIsOpaqueHoweverThinOrCurved) {
  for (const char* shell :
       {"{shape = 'box', min = [-0.05, -0.05, -0.05], max = [0.05, 0.05, 0.05], material = 'pec'},"
        "{shape = 'box', min = [-0.04, -0.04, -0.04], max = [0.04, 0.04, 0.04], material = 'vacuum'}",
        "{shape = 'box', min = [-0.0413, -0.0422, -0.043], max = [0.0411, 0.042, 0.044], material = "
        "'copper'},"
        "{shape = 'box', min = [-0.0412, -0.0421, -0.0429], max = [0.041, 0.0419, 0.0439], material = "
        "'vacuum'}",
        "{center = [0.001, 0, 0], radius = 0.05, material = 'pec'}, {center = [0.001, 0, 0], radius = "
        "0.0499, material = 'vacuum'}",
        "{center = [0.001, 0, 0], radius = 0.05, material = 'pec'}, {center = [0.001, 0, 0], radius = "
        "0.0435, material = 'vacuum'}"}) {
    for (const char* cell : {"grid.cell=0.005", "grid.cell=0"}) {
      const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.13, 0.13, 0.13], layers = 6}
time.duration = 5e-9
source = [{kind = "plane_wave", direction = [1, 2, 2], polarization = [2, -2, 1], band = [0.5e9, 3e9]}]
monitor = [{kind = "line", name = "in", from = [0, 0, 0], to = [0, 0, 0], points = 1, frequencies = [0.5e9, 2.65e9, 3e9]}])",
                                              {cell, fmt::format("object=[{}]", shell)}),
                                     GetParam());
      EXPECT_THAT(outcome.column("in", "e_abs"), Each(Lt(1e-5))) << shell << cell;
    }
  }
}

TEST_P(FdtdCutCells, AWireOverTheGroundHasTheImpedanceOfItsRadius) {
  // The line runs both ways into the PML, and the port's own lead adds only reactance.
  for (const auto& [radius, cell] : {std::pair{5e-5, 0.001}, {4e-4, 0.001}, {1.3e-3, 0.001}, {1e-4, 0.0}}) {
    const Outcome outcome = finish(scene_of("fdtd", fmt::format(R"(
grid = {{size = [0.06, 0.04, 0.03], center = [0, 0, 0.015], cell = {1}, wall_layers = [8, 8, 0, 8, 8, 8]}}
object = [{{shape = "wire", from = [0, -0.1, 0.005], to = [0, 0.1, 0.005], radius = {0}, material = "pec"}}]
source = [{{kind = "port", from = [0, 0, 0], to = [0, 0, 0.005], band = [0.3e9, 6e9]}}]
monitor = [{{kind = "port", name = "p", frequencies = [0.5e9]}}])",
                                                                radius, cell)),
                                   GetParam());
    const double theory = impedance / (2 * pi) * std::acosh(0.005 / radius);
    EXPECT_NEAR(2 * outcome.column("p", "resistance_ohm")[0] / theory, 1, 0.03) << radius;
  }
}

TEST_P(FdtdCutCells, ADipoleResonatesWhereItsRadiusSaysOnAnyCells) {
  // Hallén's equation with the exact kernel gives these, as its length in wavelengths.
  for (const auto& [radius, theory] : {std::pair{3e-4, 0.4745}, {5e-5, 0.4821}}) {
    for (const char* grid : {"grid.cell=0", "grid={cell = 0.006, size = [0.09, 0.09, 0.21]}"}) {
      const Outcome outcome = finish(scene_of("fdtd",
                                              fmt::format(R"(
object = [{{shape = "wire", from = [0, 0, -0.075], to = [0, 0, 0.075], radius = {}, material = "pec"}}]
source = [{{kind = "port", from = [0, 0, -0.003], to = [0, 0, 0.003], band = [0.6e9, 1.3e9]}}]
monitor = [{{kind = "port", name = "p", frequencies = [0.9e9, 1e9], sweep = 201}}])",
                                                          radius),
                                              {grid}),
                                     GetParam());
      const std::vector<double> reactance = outcome.column("p", "reactance_ohm");
      const auto at = std::ranges::lower_bound(reactance, 0.0) - reactance.begin();
      EXPECT_NEAR(outcome.column("p", "frequency_hz").at(at) * 0.15 / light_speed / theory, 1, 0.006) << grid;
    }
  }
}

TEST_P(FdtdCutCells, ACopperTraceBetweenNodesCarriesTheSignal) {
  const Outcome outcome = finish(scene_of("fdtd", line_on_given_cells,
                                          {"object.1={shape = 'box', min = [-0.0012, -0.01, 0.000762], max = "
                                           "[0.0012, 0.01, 0.000797], material = 'copper'}"}),
                                 GetParam());
  EXPECT_THAT(outcome.warnings, IsEmpty());
  EXPECT_NEAR(outcome.column("b", "s21_db")[0], 0, 0.03);
}

TEST_P(FdtdCutCells, ASheetBetweenNodesKeepsItsTrueHeight) {
  // A parallel-plate line 3 mm wide runs both ways into the PML.
  for (const double height : {0.0016, 0.0024}) {
    const Outcome outcome = finish(scene_of("fdtd", fmt::format(R"(
grid = {{size = [0.003, 0.06, 0.005], center = [0, 0, 0.0025], cell = 0.001, boundary_x = "periodic", boundary_z = "pec", layers = 20}}
material = [{{name = "board", permittivity = 4}}]
object = [{{shape = "box", min = [-1, -1, -1], max = [1, 1, {0}], material = "board"}},
          {{shape = "plate", min = [-1, -1, {0}], max = [1, 1, {0}], material = "pec"}}]
source = [{{kind = "port", from = [-0.0015, 0, 0], to = [0.0005, 0, {0}], axis = "z", band = [0.5e9, 2e9]}}]
monitor = [{{kind = "port", name = "p", frequencies = [0.5e9]}}])",
                                                                height)),
                                   GetParam());
    EXPECT_NEAR(2 * outcome.column("p", "resistance_ohm")[0] / (impedance / 2 * height / 0.003), 1, 0.005)
        << height;
  }
}

TEST_P(FdtdCutCells, NothingGrowsInAMillionStepsOnAGradedConformalGrid) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.02, 0.018, 0.016], boundary = "pec", resolution = 5}
material = [{name = "m", permittivity = 6}]
object = [{center = [0.002, 0.0013, -0.0004], radius = 0.0041, material = "pec"},
          {center = [-0.004, -0.003, 0.002], radius = 0.0043, material = "m"},
          {shape = "plate", min = [-0.006, 0.002, 0.0055], max = [0.003, 0.006, 0.0055], material = "pec"},
          {shape = "wire", from = [0.007, -0.006, -0.005], to = [0.007, -0.006, 0.005], radius = 1e-5, material = "pec"}]
source = [{position = [-0.006, 0.005, -0.004], polarization = [1, 2, 3], band = [3e9, 14e9]}]
time.duration = 2e-6)"),
                                 GetParam());
  const std::vector<double> energy = outcome.dataset("/_energy/energy_j");
  ASSERT_GT(2e-6 / time_step_of(outcome), 1e6);
  EXPECT_NEAR(energy.back() / energy[energy.size() / 10], 1, 1e-3);
}

TEST(FdtdGivenCells, RefuseWhatTheyCannotHold) {
  EXPECT_THAT(refusal("fdtd", line_on_given_cells, {"source.0.to=[0.0012, -0.01, 0.000254]"}),
              AllOf(HasSubstr("source.0.to: the port is 254 µm long"), HasSubstr("leave grid.cell out")));
  EXPECT_THAT(refusal("fdtd", line_on_given_cells,
                      {"object.1.max=[0.0012, 0, 0.0008]",
                       "object.2={shape = 'plate', min = [-0.0012, 0.00015, 0.0008], max = [0.0012, 0.01, "
                       "0.0008], material = 'pec'}"}),
              AllOf(HasSubstr("object.1"), HasSubstr("gap of 150 µm to object.2"), HasSubstr("would close")));
}

TEST(FdtdGivenCells, NameWhatIsFloatingShortedOrEmpty) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"source.0={from = [-0.0012, -0.0108, 0], to = [0.0012, -0.0108, 0.0008]}",
       "source.0.to: this end of the port touches no conductor"},
      {"object.2={shape = 'box', min = [-0.002, -0.0108, 0], max = [0.002, -0.0092, 0.0008], material = "
       "'pec'}",
       "source.0.from: metal beside this port"},
      {"source.2={position = [0.003, 0, 0], polarization = [1, 0, 0], band = [0.5e9, 8e9]}",
       "source.2.position: this source lies in metal"},
      {"object.2={center = [0.0022, 0.0002, 0.0022], radius = 0.0001, material = 'pec'}",
       "object.2.shape: this object covers nothing"},
  };
  for (const auto& [change, message] : cases) {
    const warpglass::Run run(scene_of("fdtd", line_on_given_cells, {change}), Backend::cpu);
    EXPECT_THAT(run.warnings(), Contains(HasSubstr(message)));
  }
}

TEST_P(FdtdCutCells, ADrivenPortsMonitorReportsThatPortAlone) {
  const Outcome loaded = finish(scene_of("fdtd", line_on_given_cells), GetParam());
  const Outcome both = finish(scene_of("fdtd", line_on_given_cells,
                                       {"source.1.amplitude=1",
                                        "monitor.2={kind = 'flux', name = 'across', min = [-1, 0, -1], max = "
                                        "[1, 0, 1], frequencies = [1e9]}"}),
                              GetParam());
  EXPECT_LT(both.column("a", "s11_db")[0], -25);
  EXPECT_NEAR(both.column("a", "s11_db")[0], loaded.column("a", "s11_db")[0], 0.05);
  EXPECT_NEAR(both.column("b", "s11_db")[0], loaded.column("a", "s11_db")[0], 0.05);

  // The other monitors see both ports, whose waves carry equal power through the middle.
  EXPECT_NEAR(both.column("across", "power_w")[0] / loaded.column("a", "power_w")[0], 0, 1e-3);
}

}  // namespace
}  // namespace warpglass::test
