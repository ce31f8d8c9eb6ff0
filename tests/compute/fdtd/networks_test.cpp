#include "compute/fdtd/monitors/harmonic_inversion.hpp"
#include "compute/io/data/touchstone.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Lt;
using ::testing::SizeIs;

/// Parallel plates between magnetic walls, which make an exact TEM line.
constexpr auto plate_line = R"(
grid = {size = [0.004, 0.001, 0.03], boundary_x = "pmc", boundary_y = "pec"}
)";
constexpr double plate_impedance = impedance / 4;

/// A sheet of lumped parts across the line, or in a gap of its own.
std::string shunt(const std::string& parts) {
  return "element = [{from = [-0.002, -0.0005, 0], to = [0.002, 0.0005, 0], axis = 'y', " + parts + "}]\n";
}

Complex reflection_of_shunt(Complex load) {
  return -plate_impedance / (plate_impedance + 2.0 * load);
}

/// The impedance of three parts in series or in parallel. An impedance of 0 stands for a missing part.
Complex combined(const std::array<Complex, 3>& parts, bool in_series) {
  Complex sum;
  for (const Complex own : parts) {
    sum += in_series || own == 0.0 ? own : 1.0 / own;
  }
  return in_series ? sum : 1.0 / sum;
}

BACKEND_SUITE(Networks);

TEST_P(Networks, ASeriesRlcResonatesAtItsFrequency) {
  const Outcome outcome =
      finish(scene_of("fdtd", plate_line + shunt("resistance = 5, inductance = 1e-8, capacitance = 4e-13") +
                                  facing_ports(0.01, 2e9, 3e9, 1001) + "reference_planes = 0.01"),
             GetParam());
  const std::vector<double> passed = outcome.column("net", "s21_db");
  const double notch =
      outcome.column("net", "frequency_hz")[std::ranges::min_element(passed) - passed.begin()];
  EXPECT_NEAR(notch * 2 * pi * std::sqrt(1e-8 * 4e-13), 1, 0.005);
  EXPECT_LT(s_error(outcome, "s11",
                    [](double f) {
                      return reflection_of_shunt({5, 2 * pi * f * 1e-8 - 1 / (2 * pi * f * 4e-13)});
                    }),
            0.01);
}

TEST_P(Networks, EachSetOfPartsHasItsImpedance) {
  for (int parts = 1; parts < 16; ++parts) {
    const double resistance = (parts & 1) != 0 ? 60 : 0;
    const double inductance = (parts & 2) != 0 ? 3e-9 : 0;
    const double capacitance = (parts & 4) != 0 ? 1e-12 : 0;
    const bool in_series = parts < 8;
    if (parts == 8) {
      continue;
    }
    const std::string keys =
        fmt::format("resistance = {}, inductance = {}, capacitance = {}, connection = '{}'", resistance,
                    inductance, capacitance, in_series ? "series" : "parallel");
    const Outcome outcome = finish(
        scene_of("fdtd", plate_line + shunt(keys) + facing_ports(0.01, 1e9, 5e9) + "reference_planes = 0.01"),
        GetParam());
    const auto theory = [&](double frequency) {
      const Complex s(0, 2 * pi * frequency);
      return reflection_of_shunt(
          combined({resistance, s * inductance, capacitance > 0 ? 1.0 / (s * capacitance) : 0}, in_series));
    };
    EXPECT_LT(s_error(outcome, "s11", theory), 0.01) << keys;
  }
}

TEST_P(Networks, LumpedAndModePortsMakeOneMatrix) {
  const Outcome outcome = finish(scene_of("fdtd", std::string(plate_line) + R"(
source = [{kind = "mode", min = [-1, -1, -0.01], max = [1, 1, -0.01], direction = [0, 0, 1], band = [1e9, 3e9]},
          {kind = "mode", min = [-1, -1, 0.01], max = [1, 1, 0.01], direction = [0, 0, -1], band = [1e9, 3e9]},
          {kind = "port", from = [-0.002, -0.0005, 0], to = [0.002, 0.0005, 0], axis = "y", resistance = 30, band = [1e9, 3e9]}]
monitor = [{kind = "network", name = "net", frequencies = [1e9, 2e9, 3e9], reference_planes = 0.01}]
)"),
                                 GetParam());
  const double reflected = reflection_of_shunt(30).real();
  EXPECT_LT(s_error(outcome, "s11", [&](double) { return reflected; }), 0.01);
  EXPECT_LT(s_error(outcome, "s33", [](double) { return (plate_impedance - 60) / (plate_impedance + 60); }),
            0.02);
  for (const Complex coupled : s_parameter(outcome, "s31")) {
    EXPECT_NEAR(std::abs(coupled), (1 + reflected) * std::sqrt(plate_impedance / 30), 0.01);
  }
  EXPECT_THAT(outcome.column("net", "reciprocity_error"), Each(Lt(0.01)));
  EXPECT_THAT(outcome.column("net", "largest_gain"), Each(DoubleNear(1, 0.01)));

  ASSERT_THAT(outcome.results.texts, SizeIs(1));
  EXPECT_EQ(outcome.results.texts[0].file_name, "net.s3p");
  const ScratchFolder folder;
  const Network stored = read_touchstone(folder.write("net.s3p", outcome.results.texts[0].text));
  EXPECT_NEAR(std::abs(stored.s(1, 2, 0) - s_parameter(outcome, "s31")[1]), 0, 1e-7);
}

TEST_P(Networks, LumpedPortsSeeTheLineBetweenThem) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.004, 0.001, 0.03], cell = 0.00025, boundary = "pmc", boundary_y = "pec"}
source = [{kind = "port", from = [-0.002, -0.0005, -0.015], to = [0.002, 0.0005, -0.015], axis = "y", band = [1e9, 3e9]},
          {kind = "port", from = [-0.002, -0.0005, 0.015], to = [0.002, 0.0005, 0.015], axis = "y", band = [1e9, 3e9]}]
monitor = [{kind = "network", name = "net", frequencies = [1e9, 3e9], sweep = 9}]
)"),
                                 GetParam());
  const auto theory = [](double f) {
    return airy(square(50 / plate_impedance), 0.03 * plate_impedance / 50, f);
  };
  EXPECT_LT(s_error(outcome, "s11", [&](double f) { return theory(f).reflected; }), 0.01);
  EXPECT_LT(s_error(outcome, "s21", [&](double f) { return theory(f).transmitted; }), 0.01);
  EXPECT_THAT(outcome.results.texts.at(0).text, HasSubstr("# Hz S RI R 50"));
}

constexpr auto lossy_cavity = R"(
grid = {size = [0.1, 0.08, 0.06], boundary = "pec"}
material = [{name = "fill", permittivity = 2.25, conductivity = 2e-4}]
object = [{shape = "box", min = [-1, -1, -1], max = [1, 1, 1], material = "fill"}]
source = [{position = [0.013, 0.017, 0.007], polarization = [1, 1, 1], band = [1.4e9, 2.2e9]}]
monitor = [{kind = "resonance", name = "ring", position = [-0.021, 0.011, -0.013]}]
)";

TEST(HarmonicInversion, FindsFastAndSlowModesInRecordsOfAnyLength) {
  const std::vector<fdtd::ResonantMode> modes{
      {0.11, 1e-5, 0.3}, {0.16, 0.03, 1}, {0.2, 2e-3, 0.05}, {0.41, 0, 5}};
  for (const int length : {60, 200, 201, 1500, 20'000}) {
    std::vector<double> signal(length);
    for (int n = 0; n < length; ++n) {
      for (const fdtd::ResonantMode& mode : modes) {
        signal[n] += mode.amplitude * std::exp(-mode.decay * n) * std::cos(2 * pi * mode.frequency * n + 1);
      }
    }
    const std::vector<fdtd::ResonantMode> found = fdtd::invert_harmonics(signal, 1, {0.1, 0.24});
    ASSERT_THAT(found, SizeIs(3)) << length;
    for (std::size_t i = 0; i < found.size(); ++i) {
      EXPECT_NEAR(found[i].frequency, modes[i].frequency, 1e-6) << length;
      EXPECT_NEAR(found[i].decay / modes[i].decay, 1, 1e-3) << length;
      EXPECT_NEAR(found[i].amplitude / modes[i].amplitude, 1, 0.05) << length;
    }
  }
}

BACKEND_SUITE(Resonances);

TEST_P(Resonances, ALossyCavityHasItsModesAndTheirQ) {
  const Outcome outcome = finish(scene_of("fdtd", lossy_cavity), GetParam());
  const auto mode = [](double a, double b) { return light_speed / 3 * std::hypot(1 / a, 1 / b); };
  const std::array expected{mode(0.1, 0.08), mode(0.1, 0.06), mode(0.08, 0.06)};
  const std::vector<double> frequencies = outcome.column("ring", "frequency_hz");
  ASSERT_THAT(frequencies, SizeIs(3));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_NEAR(frequencies[i] / expected.at(i), 1, 0.002);
    EXPECT_NEAR(outcome.column("ring", "q")[i] * -loss_of(2e-4, expected.at(i)).imag() / 2.25, 1, 0.01);
  }
  // The lowest mode takes 200 ns to fall to 1/e.
  EXPECT_LT(outcome.dataset("/_energy/time_s").back(), 5e-8);
  EXPECT_THAT(outcome.warnings, IsEmpty());
}

TEST_P(Resonances, ACopperCubeHasItsWallsQ) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.034, 0.034, 0.034], boundary = "pec"}
object = [{shape = "box", min = [-1, -1, -1], max = [1, 1, 1], material = "copper"},
          {shape = "box", min = [-0.015, -0.015, -0.015], max = [0.015, 0.015, 0.015], material = "vacuum"}]
source = [{position = [0.001, 0.002, 0], polarization = [0, 0, 1], band = [6e9, 8e9]}]
monitor = [{kind = "resonance", name = "ring", position = [-0.004, 0.003, 0.002]}]
)"),
                                 GetParam());
  const double frequency = light_speed / (0.03 * std::sqrt(2.0));
  ASSERT_THAT(outcome.column("ring", "q"), SizeIs(1));
  EXPECT_NEAR(outcome.column("ring", "q")[0] * surface_resistance(5.8e7, frequency) / impedance /
                  (std::sqrt(2.0) * pi / 6),
              1, 0.03);
}

TEST_P(Resonances, MagneticWallsMakeTheDualCavity) {
  const Outcome outcome = finish(scene_of("fdtd", lossy_cavity, {"grid.boundary=pmc"}), GetParam());
  EXPECT_NEAR(outcome.column("ring", "frequency_hz").at(0) / (light_speed / 3 * std::hypot(10, 12.5)), 1,
              0.002);
}

}  // namespace
}  // namespace warpglass::test
