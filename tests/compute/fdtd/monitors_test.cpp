#include "compute/fdtd/monitors/cube_average.hpp"
#include "tests/support/fields.hpp"

namespace warpglass::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr auto half_wave_dipole = R"(
grid = {size = [0.06, 0.06, 0.213], cell = 0.003}
time = {duration = 4e-8, stop_below = 1e-7}
object = [{shape = "wire", from = [0, 0, -0.0765], to = [0, 0, 0.0765], material = "pec"}]
source = [{kind = "port", from = [0, 0, -0.0015], to = [0, 0, 0.0015], resistance = 73, band = [0.4e9, 1.6e9]}]
monitor = [{kind = "port", name = "feed", frequencies = [0.7e9, 1.2e9], sweep = 6},
           {kind = "far_field", name = "far", frequencies = [0.9e9], angle_step = 15}]
)";

constexpr auto layered_ball = R"(
grid = {size = [0.048, 0.048, 0.048], cell = 0.0015, layers = 8}
time = {duration = 2e-8, stop_below = 1e-7}
object = [{center = [0, 0.001, 0], radius = 0.018, material = "skin_dry"}, {center = [0, 0, 0], radius = 0.014, material = "fat"},
          {shape = "box", min = [-0.006, -0.006, -0.006], max = [0.006, 0.009, 0.003], material = "muscle"}]
source = [{kind = "plane_wave", direction = [2, 1, 2], polarization = [1, 0, -1], band = [1e9, 3e9]}]
monitor = [{kind = "sar", name = "dose", frequencies = [1.2e9, 2.45e9]},
           {kind = "flux", name = "out", min = [-0.021, -0.021, -0.021], max = [0.021, 0.021, 0.021], frequencies = [1.2e9, 2.45e9]}]
)";

BACKEND_SUITE(FdtdMonitors);

TEST_P(FdtdMonitors, HalfWaveDipoleMatchesOpenEmsAndRadiatesWhatItAccepts) {
  // The values are from openEMS 0.0.35, with the same wire, port and cells.
  const std::array<Complex, 6> open_ems{{{33.05, -184.55},
                                         {48.40, -92.51},
                                         {70.15, -5.89},
                                         {101.76, 80.07},
                                         {149.14, 168.89},
                                         {222.65, 262.06}}};
  const Outcome outcome = finish(scene_of("fdtd", half_wave_dipole), GetParam());
  EXPECT_THAT(outcome.warnings, IsEmpty());
  for (std::size_t i = 0; i < open_ems.size(); ++i) {
    const Complex found(outcome.column("feed", "resistance_ohm")[i],
                        outcome.column("feed", "reactance_ohm")[i]);
    const Complex reflection(outcome.column("feed", "s11_real")[i], outcome.column("feed", "s11_imag")[i]);
    EXPECT_LT(std::abs(found / open_ems.at(i) - 1.0), 0.02) << found;
    EXPECT_LT(std::abs(reflection - (open_ems.at(i) - 73.0) / (open_ems.at(i) + 73.0)), 0.01);
  }
  EXPECT_NEAR(outcome.column("far.summary", "efficiency")[0], 1, 0.005);
  EXPECT_NEAR(outcome.column("far.summary", "peak_gain_dbi")[0], 2.15, 0.05);
  EXPECT_THAT(outcome.results.texts.at(0).text, HasSubstr("\n# Hz S RI R 73\n700000000 "));
}

TEST_P(FdtdMonitors, ShortDipolesHaveHertzsFarFieldAndPower) {
  constexpr auto radiator = R"(
grid = {size = [0.03, 0.03, 0.03], cell = 0.001, center = [0.01, 0, 0]}
time.duration = 1.2e-9
source = [{position = [0.012, 0, 0.0005], polarization = [0, 0, 1], amplitude = 0.002, band = [2e9, 10e9]}]
monitor = [{kind = "far_field", name = "far", frequencies = [5e9], angle_step = 30}])";
  const double wavenumber = 2 * pi * 5e9 / light_speed;
  const Outcome outcome = finish(scene_of("fdtd", radiator), GetParam());
  const std::vector<double> thetas = outcome.column("far", "theta_deg");
  for (std::size_t i = 0; i < thetas.size(); ++i) {
    const double theta = thetas[i] * pi / 180;
    const double ahead = 0.012 * std::sin(theta) * std::cos(outcome.column("far", "phi_deg")[i] * pi / 180) +
                         0.0005 * std::cos(theta);
    const Complex found(outcome.column("far", "e_theta_real")[i], outcome.column("far", "e_theta_imag")[i]);
    const double size = impedance * wavenumber * 0.002 / (4 * pi);
    EXPECT_LT(std::abs(found / size - std::sin(theta) * Complex(0, 1) * std::polar(1.0, wavenumber * ahead)),
              0.01)
        << i;
  }
  const double watts = impedance * square(wavenumber * 0.002) / (12 * pi);
  EXPECT_NEAR(outcome.column("far.summary", "radiated_w")[0] / watts, 1, 0.005);

  const Outcome magnetic =
      finish(scene_of("fdtd", radiator,
                      {"source.0.kind=magnetic_dipole", "source.0.position=[0.0125, 0.0005, 0]",
                       "source.0.amplitude=0.002"}),
             GetParam());
  EXPECT_NEAR(magnetic.column("far.summary", "radiated_w")[0] * square(impedance) / watts, 1, 0.005);
}

TEST_P(FdtdMonitors, PortsOnAParallelPlateLineSeeItsImpedance) {
  // Two plates 2 mm apart and 3 mm wide, between periodic walls. The line runs both ways into the PML.
  const double line = impedance * 2 / 3;
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.003, 0.002, 0.06], cell = 0.001, boundary_x = "periodic", boundary_y = "pec", layers = 20}
time.duration = 6e-9
source = [{kind = "port", from = [-0.0015, 0.001, 0], to = [0.0005, -0.001, 0], axis = "y", resistance = 50, band = [0.5e9, 2e9]},
          {kind = "port", from = [-0.0015, 0.001, 0.02], to = [0.0005, -0.001, 0.02], axis = "y", resistance = 1e6, amplitude = 0, band = [0.5e9, 2e9]}]
monitor = [{kind = "port", name = "a", frequencies = [1e9]}, {kind = "port", name = "b", port = 2, frequencies = [1e9]},
           {kind = "flux", name = "on", min = [-1, -1, 0.01], max = [1, 1, 0.01], frequencies = [1e9]}])"),
                                 GetParam());
  EXPECT_NEAR(outcome.column("a", "resistance_ohm")[0] / (line / 2), 1, 0.002);
  // The millimetre of line that the port fills is left out, and its capacitance with it.
  const double left_out = 2 * pi * 1e9 * 0.001 / (light_speed * line);
  EXPECT_NEAR(outcome.column("a", "reactance_ohm")[0], square(line / 2) * left_out, 0.05);
  const Complex voltage = line / 2 / (line / 2 + 50) * std::polar(1.0, -2 * pi * 1e9 * 0.02 / light_speed);
  EXPECT_LT(std::abs(Complex(outcome.column("b", "voltage_real")[0], outcome.column("b", "voltage_imag")[0]) -
                     voltage),
            0.003);
  EXPECT_NEAR(outcome.column("b", "s21_db")[0], 20 * std::log10(2 * std::abs(voltage) * std::sqrt(50 / 1e6)),
              0.03);
  EXPECT_NEAR(outcome.column("on", "power_w")[0] / outcome.column("a", "power_w")[0], 0.5, 0.002);
}

TEST_P(FdtdMonitors, SarAddsUpToTheFluxThatEnters) {
  const Outcome outcome = finish(scene_of("fdtd", layered_ball), GetParam());
  for (std::size_t i = 0; i < 2; ++i) {
    const double absorbed =
        outcome.column("dose", "whole_body_w_kg")[i] * outcome.column("dose", "mass_kg")[i];
    const double error = -absorbed / outcome.column("out", "power_w")[i] - 1;
    RecordProperty(fmt::format("error{}", i), fmt::format("{:.2g}", error));
    EXPECT_NEAR(error, 0, 0.01);
    EXPECT_GT(outcome.column("dose", "peak_1g_w_kg")[i], outcome.column("dose", "peak_10g_w_kg")[i]);
  }
  EXPECT_THAT(outcome.results.texts.at(0).text,
              HasSubstr(",muscle,0.0017658,"));  // 12 × 15 × 9 mm of 1090 kg/m³
}

TEST_P(FdtdMonitors, PlanesAndVolumesHoldAWavesPhasorWhetherPulsedOrSteady) {
  constexpr auto empty = R"(
grid = {size = [0.008, 0.006, 0.010], cell = 0.001, layers = 4}
time.duration = 1.4e-9
source = [{kind = "plane_wave", direction = [0, 0.6, 0.8], polarization = [1, 0, 0], amplitude = 3, band = [5e9, 15e9]}]
monitor = [{kind = "volume", name = "v", stride = 2, frequencies = [9e9]}, {kind = "plane", name = "p", offset = 0.002, frequencies = [9e9]}])";
  const auto wave = [](double y, double z) {
    return std::polar(3.0, -2 * pi * 9e9 * (0.6 * y + 0.8 * z) / light_speed);
  };
  for (const Overrides& changes :
       {Overrides{}, Overrides{"source.0.waveform=steady", "source.0.frequency=9e9"}}) {
    const Outcome outcome = finish(scene_of("fdtd", empty, changes), GetParam());
    EXPECT_LT(std::abs(phasor(outcome, "v", std::size_t{3} * ((1 * 4 + 3) * 6 + 1)) - wave(0.003, -0.003)),
              0.003);
    EXPECT_LT(std::abs(phasor(outcome, "p", std::size_t{3} * (2 * 7 + 1)) - wave(-0.002, 0.002)), 0.003);
    EXPECT_NEAR(outcome.dataset("/v/h_abs")[40] * impedance / 3, 1, 0.005);
  }
}

TEST(FdtdCubes, AverageAnExponentialFallAsCalculusDoes) {
  constexpr int side = 40;
  constexpr double depth = 8;
  std::vector<float> kilograms(std::size_t{side} * side * side, 1e-6F);
  std::vector<float> watts(kilograms.size());
  for (std::size_t i = 0; i < watts.size(); ++i) {
    const auto z = static_cast<double>(i % side);
    // The block's edges, where cubes hang out into the air, stay cold.
    const auto is_inner = [](std::size_t place) { return place >= 6 && place < side - 6; };
    const double heat = is_inner(i / side % side) && is_inner(i / side / side) ? 1e-6 : 0;
    watts[i] = static_cast<float>(heat * depth * (std::exp(-z / depth) - std::exp(-(z + 1) / depth)));
  }
  const auto queue = Queue::create(Backend::cpu);
  fdtd::CubeAverager averager(*queue, {side, side, side}, kilograms.data());
  averager.set_power(watts.data());

  // The hottest cube of 1 g is flush with the surface. That of 10 g overhangs an edge, as gprMax 4.0.2 finds.
  EXPECT_NEAR(averager.peak(1e-3).sar, depth / 10 * (1 - std::exp(-10 / depth)), 1e-4);
  EXPECT_NEAR(averager.peak(1e-2).sar, 0.36797, 1e-4);
  EXPECT_TRUE(std::isnan(averager.peak(0.065).sar));
}

TEST(FdtdCubes, OfAFlatPhantomHardlyDependOnTheCells) {
  const auto peak = [](const char* cell) {
    return finish(scene_of("fdtd", R"(
grid.size = [0.06, 0.06, 0.07]
material = [{name = "t", permittivity = 40, conductivity = 1.8, density = 1000}]
object = [{shape = "box", min = [-0.024, -0.024, -0.024], max = [0.024, 0.024, 0.01], material = "t"}]
source = [{position = [0, 0, 0.02], polarization = [1, 0, 0], band = [1.5e9, 3.5e9]}]
monitor = [{kind = "sar", name = "s", frequencies = [2.45e9]}])",
                           {cell}),
                  Backend::cpu)
        .column("s", "peak_10g_w_kg")
        .at(0);
  };
  // The phantom's top is half way between nodes of the 2 mm cells, and on those of the 1 mm cells.
  const double fine = peak("grid.cell=0.001");
  EXPECT_NEAR(peak("grid.cell=0.002") / fine, 1, 0.05);
  EXPECT_NEAR(peak("grid.cell=0") / fine, 1, 0.03);
}

TEST(FdtdCubes, SpreadAHotCellOverExactlyTheirMass) {
  std::vector<float> kilograms(std::size_t{20} * 20 * 20, 8e-6F);
  std::vector<float> watts(kilograms.size());
  watts[(9 * 20 + 10) * 20 + 11] = 2;
  for (std::size_t i = 0; i < kilograms.size(); i += 3) {
    kilograms[i] = 1.5e-5F;
  }
  const auto queue = Queue::create(Backend::cpu);
  fdtd::CubeAverager averager(*queue, {20, 20, 20}, kilograms.data());
  averager.set_power(watts.data());
  EXPECT_NEAR(averager.peak(1e-3).sar / 2000, 1, 1e-4);
}

TEST(FdtdMonitorKeys, TooManyProbesAreNamedAsSuch) {
  std::string probes;
  for (int i = 0; i < 2000; ++i) {
    probes += fmt::format("[[monitor]]\nname = 'p{}'\nposition = [0, 0, 0]\n", i);
  }
  EXPECT_THAT(refusal("fdtd", probes), HasSubstr("monitor: there are too many probes"));
}

TEST(FdtdMonitorKeys, ThatCannotWorkAreRefusedOrWarnedOf) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"monitor.0.port=2", "there is no port 2"},
      {"monitor.0.sweep=1", "a sweep has 2 or more points"},
      {"monitor.0.name=far.summary", "also writes"},
      {"monitor.0.kind=sar", "SAR needs a tissue"},
      {"source.0.to=[0, 0, -0.001]", "must span a cell or more"},
      {"source.0.to=[0.006, 0, 0.0015]", "say which axis"},
      {"source.0.resistance=0", "resistance, which is 0"},
      {"source.0.waveform=steady", "a steady source holds only"},
      {"grid.boundary_x=pec", "a far field needs"},
      {"scan.traces=3", "cannot stop early"},
  };
  for (const auto& [change, message] : cases) {
    EXPECT_THAT(refusal("fdtd", half_wave_dipole, {change}), HasSubstr(message));
  }
  const Overrides unsettled{"grid={size = [0.009, 0.009, 0.213], boundary = 'pec'}",
                            "time={duration = 1.2e-8, stop_below = 0}",
                            "source.0.waveform=steady",
                            "source.0.frequency=0.93e9",
                            "source.0.resistance=1",
                            "monitor=[{kind = 'port', name = 'feed', frequencies = [0.93e9]}]"};
  EXPECT_THAT(finish(scene_of("fdtd", half_wave_dipole, unsettled), Backend::cpu).warnings,
              Contains(HasSubstr("had not reached its steady state")));
}

}  // namespace
}  // namespace warpglass::test
