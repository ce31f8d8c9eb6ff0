#include "tests/support/fields.hpp"

namespace warpglass::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr auto cavity = R"(
grid = {size = [0.10, 0.08, 0.06], cell = 0.002, boundary = "pec", background = "plastic"}
time.duration = 4e-8
material = [{name = "plastic", permittivity = 2.25}]
source = [{kind = "dipole", position = [0.012, -0.008, 0.005], polarization = [0, 0, 1], band = [1e9, 2e9]}]
monitor = [{kind = "probe", name = "ring", position = [-0.018, 0.01, -0.007]}]
)";

constexpr auto tissue_sphere = R"(
grid = {size = [0.13, 0.13, 0.13], cell = 0.002}
time.duration = 1.5e-8
material = [{name = "brain", permittivity = 45.8, conductivity = 0.77}]
object = [{center = [0, 0, 0], radius = 0.05, material = "brain"}]
source = [{kind = "plane_wave", direction = [0, 0, 1], polarization = [1, 0, 0], band = [0.5e9, 1.5e9]}]
monitor = [{kind = "line", name = "axis", from = [0, 0, -0.045], to = [0, 0, 0.045], points = 19, frequencies = [0.9e9]}]
)";

/// Every feature at once, on sides that are not multiples of the vector width.
constexpr auto mixture = R"(
grid = {size = [0.021, 0.018, 0.023], cell = 0.001, layers = 5}
time.duration = 4e-10
view = {component = "h_abs", axis = "x", position = 0.3}
material = [{name = "a", permittivity = 4, conductivity = 0.3}]
object = [{center = [0.001, 0, 0.002], radius = 0.005, material = "a"},
          {shape = "box", min = [-0.007, -0.004, -0.006], max = [-0.002, 0.003, -0.004], material = "pec"}]
source = [{kind = "plane_wave", direction = [1, 2, 2], polarization = [2, -2, 1], band = [2e9, 15e9]},
          {position = [0.004, 0.0033, -0.008], polarization = [1, 1, 1], amplitude = 1e-8, band = [2e9, 15e9]}]
monitor = [{name = "p", position = [0.008, -0.005, 0.011]},
           {kind = "line", name = "l", from = [-0.01, 0, 0], to = [0.01, 0.005, 0], points = 9, frequencies = [5e9, 9e9]}]
)";

BACKEND_SUITE(Fdtd);

TEST_P(Fdtd, CavityRingsAtItsLowestModeAndKeepsItsEnergy) {
  const Outcome outcome = finish(scene_of("fdtd", cavity), GetParam());
  const double theory = light_speed / (2 * 1.5) * std::hypot(1 / 0.10, 1 / 0.08);
  EXPECT_NEAR(
      peak_frequency(outcome.column("ring", "time_s"), outcome.column("ring", "ez"), 1e9, 2e9) / theory, 1,
      0.002);

  const std::vector<double> energy = outcome.dataset("/_energy/energy_j");
  EXPECT_NEAR(energy.back() / energy[energy.size() / 4], 1, 1e-4);
}

TEST_P(Fdtd, TissueSphereMatchesMiesSeries) {
  const std::vector<double> exact{0.287033, 0.312601, 0.320372, 0.288624, 0.252111, 0.304182, 0.437662,
                                  0.56068,  0.61048,  0.560113, 0.418029, 0.234891, 0.170941, 0.290142,
                                  0.378099, 0.377686, 0.296339, 0.17714,  0.119199};
  const Outcome outcome = finish(scene_of("fdtd", tissue_sphere), GetParam());
  EXPECT_LT(relative_rms(outcome.column("axis", "e_abs"), exact), 0.02);
  EXPECT_THAT(outcome.warnings, IsEmpty());
}

TEST_P(Fdtd, CrossSectionsOfALossyBallMatchMiesSeriesFromAnOddAngle) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.12, 0.12, 0.12], cell = 0.0025}
time.duration = 6e-9
material = [{name = "resin", permittivity = 4, conductivity = 0.05}]
object = [{center = [0, 0, 0], radius = 0.05, material = "resin"}]
source = [{kind = "plane_wave", direction = [1, -2, 2], polarization = [2, 2, 1], amplitude = 3, band = [0.5e9, 3e9]}]
monitor = [{kind = "cross_section", name = "ball", frequencies = [0.5e9, 1e9, 2.5e9]}])"),
                                 GetParam());
  const std::array<Vec3d, 3> exact{{{0.000535812, 0.00296538, 0.0006808},
                                    {0.00686589, 0.00548488, 0.00363255},
                                    {0.020484, 0.00898935, 0.0163806}}};
  for (std::size_t i = 0; i < exact.size(); ++i) {
    EXPECT_NEAR(outcome.column("ball", "scattering_m2")[i] / exact.at(i).x, 1, 0.02);
    EXPECT_NEAR(outcome.column("ball", "absorption_m2")[i] / exact.at(i).y, 1, 0.02);
    EXPECT_NEAR(10 * std::log10(outcome.column("ball", "backscatter_m2")[i] / exact.at(i).z), 0, 1);
  }
}

TEST_P(Fdtd, LossySlabBetweenPeriodicWallsTransmitsAsAirySays) {
  for (const auto& [axis, across] : {std::pair{0, 1}, {1, 2}, {2, 0}}) {
    const auto vector = [axis = axis](double along, double others) {
      return fmt::format("[{}, {}, {}]", axis == 0 ? along : others, axis == 1 ? along : others,
                         axis == 2 ? along : others);
    };
    const Vec3d polarization = unit_vector<double>(across);
    const Scene scene =
        scene_of("fdtd", fmt::format(R"(
grid = {{size = {}, cell = 0.0005, boundary = "periodic", boundary_{} = "absorbing"}}
time.duration = 4e-9
material = [{{name = "a", permittivity = 6, conductivity = 0.1}}]
object = [{{shape = "box", min = {}, max = {}, material = "a"}}]
source = [{{kind = "plane_wave", direction = {}, polarization = [{}, {}, {}], band = [1e9, 5e9]}}]
monitor = [{{kind = "line", name = "t", from = {}, to = {}, points = 1, frequencies = [1e9, 2e9, 3e9, 4e9]}}])",
                                     vector(0.06, 0.0015), "xyz"[axis], vector(-0.01, -1), vector(0.01, 1),
                                     vector(1, 0), polarization.x, polarization.y, polarization.z,
                                     vector(0.02, 0), vector(0.02, 0)));
    const Outcome outcome = finish(scene, GetParam());
    EXPECT_THAT(outcome.warnings, IsEmpty());
    for (int i = 0; i < 4; ++i) {
      const double wavenumber = 2 * pi * 1e9 * (i + 1) / light_speed;
      const Complex index = std::sqrt(Complex(6, -0.1 * impedance / wavenumber));
      const Complex phase = 0.02 * wavenumber * index;
      const double theory =
          1 / std::abs(std::cos(phase) + Complex(0, 0.5) * (index + 1.0 / index) * std::sin(phase));
      EXPECT_NEAR(outcome.column("t", "e_abs")[i] / theory, 1, 0.003)
          << "axis " << axis << ", " << i + 1 << " GHz";
    }
  }
}

TEST_P(Fdtd, DipoleRadiatesHertzsField) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.1, 0.04, 0.04], cell = 0.002}
time.duration = 2e-9
source = [{position = [-0.04, 0, 0.001], polarization = [0, 0, 1], amplitude = 0.002, band = [1e9, 6e9]}]
monitor = [{kind = "line", name = "e", from = [0, 0, 0.001], to = [0.04, 0, 0.001], points = 3, frequencies = [3e9]}])"),
                                 GetParam());
  const double wavenumber = 2 * pi * 3e9 / light_speed;
  for (int i = 0; i < 3; ++i) {
    const double distance = 0.04 + 0.02 * i;
    const Complex ikr(0, wavenumber * distance);
    const Complex theory =
        -impedance * 0.002 / (4 * pi * square(distance)) * (ikr + 1.0 + 1.0 / ikr) * std::exp(-ikr);
    const Complex found(outcome.dataset("/e/e_real")[3 * i + 2], outcome.dataset("/e/e_imag")[3 * i + 2]);
    EXPECT_LT(std::abs(found / theory - 1.0), 0.01) << distance;
  }
}

TEST_P(Fdtd, ProbeSeesTheIncidentWaveWithItsAmplitudeAndImpedance) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.008, 0.008, 0.008], cell = 0.001, layers = 4, background = "oil"}
time.duration = 2e-9
material = [{name = "oil", permittivity = 4}]
source = [{kind = "plane_wave", direction = [0, 0, 1], polarization = [1, 0, 0], amplitude = 5, band = [1e9, 4e9]}]
monitor = [{name = "p", position = [0.001, 0.0013, 0.002]}])"),
                                 GetParam());
  std::vector<double> e = outcome.column("p", "ex");
  EXPECT_NEAR(*std::max_element(e.begin(), e.end()), 5, 0.01);
  for (double& value : e) {
    value /= impedance / 2;
  }
  EXPECT_LT(relative_rms(outcome.column("p", "hy"), e), 0.003);
}

TEST_P(Fdtd, SteadyWaveInsideAWeakBallHasRayleighsField) {
  // A ball far smaller than the wavelength holds 3 / (ε + 2) of the field outside.
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.03, 0.03, 0.03], cell = 0.001}
time.duration = 8e-9
material = [{name = "a", permittivity = 1.3}]
object = [{center = [0, 0, 0], radius = 0.008, material = "a"}]
source = [{kind = "plane_wave", waveform = "steady", frequency = 1e9, amplitude = 2}]
monitor = [{name = "p", position = [0, 0, 0]}])"),
                                 GetParam());
  const std::vector<double> e = outcome.column("p", "ex");
  const auto last_period = static_cast<std::ptrdiff_t>(e.size() / 8);
  EXPECT_NEAR(*std::max_element(e.end() - last_period, e.end()) / (2 * 3 / 3.3), 1, 0.01);
}

TEST_P(Fdtd, TheErrorAgainstMiesSeriesFallsAsTheCellShrinks) {
  constexpr auto ball = R"(
grid = {size = [0.16, 0.16, 0.16], layers = 6}
time = {duration = 1e-8, stop_below = 1e-7}
material = [{name = "resin", permittivity = 4, conductivity = 0.05}]
object = [{center = [0, 0, 0], radius = 0.05, material = "resin"}]
source = [{kind = "plane_wave", band = [0.5e9, 3e9]}]
monitor = [{kind = "cross_section", name = "ball", frequencies = [1.5e9, 2e9, 2.5e9, 3e9]}])";
  const auto error_with = [&](const char* cell) {
    return relative_rms(finish(scene_of("fdtd", ball, {cell}), GetParam()).column("ball", "scattering_m2"),
                        {0.0203325, 0.0255171, 0.020484, 0.0135239});
  };
  EXPECT_LT(error_with("grid.cell=0.004"), 0.5 * error_with("grid.cell=0.008"));
}

TEST_P(Fdtd, PeriodicWallsAreInvisible) {
  constexpr auto ring = R"(
grid = {size = [0.011, 0.010, 0.009], cell = 0.001, boundary = "periodic"}
time.duration = 3e-10
source = [{position = [0, 0, 0], polarization = [1, 2, 3], band = [3e9, 30e9]}]
monitor = [{name = "p", position = [0.003, 0.002, 0.002]}])";
  const Overrides across_the_seam{"source.0.position=[0.005, 0.005, 0.004]",
                                  "monitor.0.position=[-0.003, -0.003, -0.003]"};
  EXPECT_LT(relative_rms(finish(scene_of("fdtd", ring, across_the_seam), GetParam()).column("p", "hy"),
                         finish(scene_of("fdtd", ring), GetParam()).column("p", "hy")),
            1e-4);
}

TEST_P(Fdtd, NoFieldEntersMetalAndTheLaterObjectWins) {
  const Overrides inside_metal{"monitor.0.position=[0.001, 0, 0.002]",
                               "object.1.min=[-0.002, -0.003, -0.001]", "object.1.max=[0.004, 0.003, 0.005]"};
  const Outcome outcome = finish(scene_of("fdtd", mixture, inside_metal), GetParam());
  for (const char* component : {"ex", "ey", "ez"}) {
    EXPECT_THAT(outcome.column("p", component), ::testing::Each(::testing::DoubleNear(0, 1e-5)));
  }
}

TEST_P(Fdtd, RewindingRepeatsTheRun) {
  warpglass::Run run(scene_of("fdtd", mixture), GetParam());
  run.advance_to();
  const Outcome first{run.simulation().results()};
  run.rewind();
  run.advance_to();
  const Outcome second{run.simulation().results()};
  EXPECT_EQ(second.column("p", "ez"), first.column("p", "ez"));
  EXPECT_EQ(second.column("l", "e_abs"), first.column("l", "e_abs"));
}

TEST_P(Fdtd, AnUnstableRunStopsAndSaysSo) {
  // The plastic slows light by 1.5, and raises the limit as much.

  EXPECT_THAT([&] { finish(scene_of("fdtd", cavity, {"time.courant=1.51"}), GetParam()); },
              ::testing::ThrowsMessage<RunError>(HasSubstr("diverged")));
}

TEST(FdtdOnGpu, MatchesTheCpuWithEveryKindOfWall) {
  SKIP_WITHOUT_GPU();
  for (const char* walls : {"grid.boundary=absorbing", "grid.boundary=pec", "grid.boundary=periodic"}) {
    for (const double depth : {0.023, 0.024, 0.025, 0.026, 0.035}) {
      const Scene scene =
          scene_of("fdtd", mixture, {walls, fmt::format("grid.size=[0.021, 0.018, {}]", depth)});
      const Outcome cpu = finish(scene, Backend::cpu);
      const Outcome gpu = finish(scene, Backend::cuda);
      SCOPED_TRACE(fmt::format("{}, {}", walls, depth));
      EXPECT_LT(relative_rms(gpu.column("p", "ey"), cpu.column("p", "ey")), 1e-4);
      EXPECT_LT(relative_rms(gpu.column("p", "hz"), cpu.column("p", "hz")), 1e-4);
      EXPECT_LT(relative_rms(gpu.column("l", "e_abs"), cpu.column("l", "e_abs")), 1e-4);
      EXPECT_LT(relative_rms(gpu.dataset("/_slice/values"), cpu.dataset("/_slice/values")), 1e-3);
    }
  }
}

TEST(FdtdScenes, ThatCannotWorkAreRefused) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"monitor.0.position=[0, 0.05, 0]",
       "monitor.0.position: y = 0.05 is outside the grid, which spans y from -0.04 to 0.04"},
      {"source.0.position=[1, 0, 0]", "source.0.position: x = 1 is outside the grid"},
      {"monitor.0.name=../ring", "monitor.0.name: \"../ring\" is a path"},
      {"monitor.0.name=a\\b", "is a path"},
      {"monitor.0.name=..", "is a path"},
      {"monitor.0.name=Timings", "is reserved"},
      {"grid.background=steel", "grid.background: no material is named \"steel\""},
      {"grid.cell=1", "grid.cell: 1 is larger than the grid"},
      {"source.0.band=[2e9, 1e9]", "source.0.band: expected a low frequency and then a higher one"},
      {"source.0.polarization=[0, 0, 0]", "source.0.polarization: a direction cannot be zero"},
      {"source.0.kind=plane_wave", "source.0.polarization: a wave's polarization must be perpendicular"},
      {"time.duration=1", "time.duration: this is"},
      {"monitor.0.kind=cross_section", "monitor.0.kind: a cross section needs"},
  };
  for (const auto& [change, message] : cases) {
    EXPECT_THAT(refusal("fdtd", cavity, {change}), HasSubstr(message));
  }
}

TEST(FdtdScenes, ThatAreDoubtfulWarn) {
  const auto warnings = [](const Overrides& changes) {
    return finish(scene_of("fdtd", tissue_sphere, changes), Backend::cpu).warnings;
  };
  EXPECT_THAT(warnings({"grid.cell=0.01", "time.duration=1e-9"}),
              ::testing::AllOf(Contains(HasSubstr("the shortest wavelength spans only")),
                               Contains(HasSubstr("ended before the pulse"))));
  EXPECT_THAT(warnings({"grid.cell=0.01", "material.0.conductivity=0"}),
              Contains(HasSubstr("have not converged")));
}

}  // namespace
}  // namespace warpglass::test
