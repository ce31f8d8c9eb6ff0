#include <numeric>
#include "tests/support/fields.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Lt;

constexpr double wr90_width = 0.02286;
constexpr double wr90_height = 0.01016;
constexpr auto wr90 =
    "grid = {size = [0.02286, 0.01016, 0.05], boundary = 'pec', boundary_z = 'absorbing'}\n";

/// The propagation constant of WR-90's TE mode with `m` half waves across its width and `n` across its
/// height.
double wr90_beta(double frequency, double permittivity = 1, int m = 1, int n = 0) {
  return std::sqrt(permittivity * square(2 * pi * frequency / light_speed) - square(m * pi / wr90_width) -
                   square(n * pi / wr90_height));
}

/// The effective index of a symmetric slab's lowest mode, by bisection.
double slab_index(double core, double cladding, double thickness, double frequency, bool is_te) {
  std::array range{cladding, core};
  for (int i = 0; i < 60; ++i) {
    const double index = std::midpoint(range[0], range[1]);
    const double inside = std::sqrt(square(core) - square(index));
    const double outside =
        std::sqrt(square(index) - square(cladding)) * (is_te ? 1 : square(core / cladding));
    range.at(pi * frequency / light_speed * thickness * inside > std::atan(outside / inside) ? 0 : 1) = index;
  }
  return range[0];
}

BACKEND_SUITE(ModePorts);

TEST_P(ModePorts, APlugInAGuideScattersAsALineSection) {
  constexpr double thickness = 0.0123;
  const Outcome outcome = finish(scene_of("fdtd", std::string(wr90) + R"(
material = [{name = "plastic", permittivity = 2.55}]
object = [{shape = "box", min = [-1, -1, -0.00615], max = [1, 1, 0.00615], material = "plastic"}]
)" + facing_ports(0.02, 8.2e9, 12.4e9, 22) + "reference_planes = 0.01385"),
                                 GetParam());
  const auto theory = [](double frequency) {
    const double inside = wr90_beta(frequency, 2.55);
    const double ratio = inside / wr90_beta(frequency);
    const Complex half_sine(0, 0.5 * std::sin(inside * thickness));
    const Complex through = 1.0 / (std::cos(inside * thickness) + (ratio + 1 / ratio) * half_sine);
    return SlabResponse{(1 / ratio - ratio) * half_sine * through, through};
  };
  const std::vector<double> frequencies = outcome.column("net", "frequency_hz");
  for (std::size_t i = 0; i < frequencies.size(); ++i) {
    EXPECT_NEAR(std::abs(s_parameter(outcome, "s11")[i]), std::abs(theory(frequencies[i]).reflected), 0.01);
    EXPECT_NEAR(std::abs(s_parameter(outcome, "s21")[i]), std::abs(theory(frequencies[i]).transmitted), 0.01);
  }
  EXPECT_LT(s_error(outcome, "s22", [&](double f) { return theory(f).reflected; }), 0.02);
  EXPECT_LT(s_error(outcome, "s12", [&](double f) { return theory(f).transmitted; }), 0.02);
  EXPECT_THAT(outcome.column("net", "reciprocity_error"), Each(Lt(1e-3)));
  EXPECT_THAT(outcome.column("net", "largest_gain"), Each(DoubleNear(1, 2e-3)));
  EXPECT_THAT(outcome.warnings, IsEmpty());
}

TEST_P(ModePorts, LaunchOneWattOneWayIntoAnEmptyGuide) {
  const Outcome outcome = finish(scene_of("fdtd", wr90 + facing_ports(0.015, 8.2e9, 12.4e9) + R"(
[[monitor]]
kind = "flux"
name = "behind"
min = [-1, -1, -0.02]
max = [1, 1, -0.02]
frequencies = [8.2e9, 10e9, 12.4e9]
[[monitor]]
kind = "flux"
name = "ahead"
min = [-1, -1, 0]
max = [1, 1, 0]
frequencies = [8.2e9, 10e9, 12.4e9]
)"),
                                 GetParam());
  EXPECT_THAT(outcome.column("net", "s11_db"), Each(Lt(-50)));
  EXPECT_THAT(outcome.column("net", "s21_db"), Each(DoubleNear(0, 0.02)));
  EXPECT_THAT(outcome.column("behind", "power_w"), Each(DoubleNear(0, 1e-5)));
  EXPECT_THAT(outcome.column("ahead", "power_w"), Each(DoubleNear(1, 0.01)));
  const double index = wr90_beta(8.2e9) * light_speed / (2 * pi * 8.2e9);
  EXPECT_NEAR(outcome.column("net", "effective_index_1")[0], index, 0.002);
  EXPECT_NEAR(outcome.column("net", "impedance_1")[0] * index / impedance, 1, 0.003);
}

TEST_P(ModePorts, ACopperGuideLosesAsItsSurfaceResistanceSays) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.0254, 0.0127, 0.11], boundary = "pec", boundary_z = "absorbing"}
object = [{shape = "box", min = [-1, -1, -1], max = [1, 1, 1], material = "copper"},
          {shape = "box", min = [-0.01143, -0.00508, -1], max = [0.01143, 0.00508, 1], material = "vacuum"}]
)" + facing_ports(0.05, 8.2e9, 12.4e9)),
                                 GetParam());
  const std::vector<double> frequencies = outcome.column("net", "frequency_hz");
  for (std::size_t i = 0; i < frequencies.size(); ++i) {
    const double ratio = square(light_speed / (2 * wr90_width * frequencies[i]));
    const double attenuation = surface_resistance(5.8e7, frequencies[i]) *
                               (1 + 2 * wr90_height / wr90_width * ratio) /
                               (impedance * wr90_height * std::sqrt(1 - ratio));
    EXPECT_NEAR(-std::log(std::abs(s_parameter(outcome, "s21")[i])) / (0.1 * attenuation), 1, 0.05) << i;
  }
}

TEST_P(ModePorts, HigherModesTravelApart) {
  const Outcome outcome = finish(scene_of("fdtd", std::string(wr90) + R"(
source = [{kind = "mode", mode = 2, min = [-1, -1, -0.01], max = [1, 1, -0.01], direction = [0, 0, 1], band = [18e9, 20e9]},
          {kind = "mode", mode = 2, min = [-1, -1, 0.01], max = [1, 1, 0.01], direction = [0, 0, -1], band = [18e9, 20e9]},
          {kind = "mode", mode = 3, min = [-1, -1, 0.01], max = [1, 1, 0.01], direction = [0, 0, -1], band = [18e9, 20e9]}]
monitor = [{kind = "network", name = "net", frequencies = [18e9, 20e9]}]
)",
                                          {"grid.size=[0.02286, 0.01016, 0.024]"}),
                                 GetParam());
  EXPECT_LT(s_error(outcome, "s21", [](double f) { return std::polar(1.0, -0.02 * wr90_beta(f, 1, 2)); }),
            0.03);
  EXPECT_THAT(outcome.column("net", "s31_db"), Each(Lt(-60)));
  EXPECT_NEAR(outcome.column("net", "effective_index_3")[1],
              wr90_beta(20e9, 1, 0, 1) * light_speed / (2 * pi * 20e9), 0.003);
}

TEST_P(ModePorts, ACoaxialLineHasItsImpedanceAndCanBeRenormalised) {
  const std::string coax = R"(
grid = {size = [0.008, 0.008, 0.03], boundary = "pec", boundary_z = "absorbing"}
material = [{name = "ptfe", permittivity = 2.1}]
object = [{shape = "box", min = [-1, -1, -1], max = [1, 1, 1], material = "pec"},
          {shape = "cylinder", from = [0, 0, -1], to = [0, 0, 1], radius = 0.0035, material = "ptfe"},
          {shape = "cylinder", from = [0, 0, -1], to = [0, 0, 1], radius = 0.001, material = "pec"}]
)" + facing_ports(0.01, 1e9, 8e9);
  const double own = impedance / (2 * pi * std::sqrt(2.1)) * std::log(3.5);
  const Outcome plain = finish(scene_of("fdtd", coax), GetParam());
  EXPECT_THAT(plain.column("net", "impedance_1"), Each(DoubleNear(own, 0.015 * own)));
  EXPECT_THAT(plain.column("net", "effective_index_2"), Each(DoubleNear(std::sqrt(2.1), 0.005)));
  EXPECT_THAT(plain.column("net", "s11_db"), Each(Lt(-50)));

  const auto theory = [&](double f) { return airy(square(25 / own), 0.02 * std::sqrt(2.1) * own / 25, f); };
  const Outcome other = finish(scene_of("fdtd", coax + "impedance = 25"), GetParam());
  EXPECT_LT(s_error(other, "s11", [&](double f) { return theory(f).reflected; }), 0.02);
  EXPECT_LT(s_error(other, "s21", [&](double f) { return theory(f).transmitted; }), 0.02);
}

TEST_P(ModePorts, AMicrostripHasHammerstadAndJensensImpedance) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.02, 0.008, 0.016], center = [0, 0.004, 0], wall_layers = [-1, 0, -1, -1, -1, -1]}
material = [{name = "board", permittivity = 2.2}]
object = [{shape = "box", min = [-1, 0, -1], max = [1, 0.000794, 1], material = "board"},
          {shape = "plate", min = [-0.0012065, 0.000794, -0.005], max = [0.0012065, 0.000794, 0.005], material = "pec"}]
)" + facing_ports(0.005, 1e9, 10e9)),
                                 GetParam());
  // Their static formulas, for a strip 3.039 times as wide as it is high.
  EXPECT_NEAR(outcome.column("net", "impedance_1")[0], 50.48, 0.5);
  EXPECT_NEAR(square(outcome.column("net", "effective_index_1")[0]), 1.880, 0.019);
  EXPECT_THAT(outcome.column("net", "s11_db"), Each(Lt(-40)));
  EXPECT_THAT(outcome.column("net", "s21_db"), Each(DoubleNear(0, 0.05)));
}

TEST_P(ModePorts, ACoplanarLineHasItsConformalMapsImpedance) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.012, 0.012, 0.006], boundary = "pec", boundary_z = "absorbing"}
material = [{name = "board", permittivity = 4}]
object = [{shape = "box", min = [-1, -1, -1], max = [1, 0, 1], material = "board"},
          {shape = "plate", min = [-0.0005, 0, -1], max = [0.0005, 0, 1], material = "pec"},
          {shape = "plate", min = [0.0008, 0, -1], max = [1, 0, 1], material = "pec"},
          {shape = "plate", min = [-1, 0, -1], max = [-0.0008, 0, 1], material = "pec"}]
)" + facing_ports(0.002, 2e9, 6e9)),
                                 GetParam());
  constexpr double modulus = 0.5 / 0.8;
  const double own = impedance / (4 * std::sqrt(2.5)) * std::comp_ellint_1(std::sqrt(1 - square(modulus))) /
                     std::comp_ellint_1(modulus);
  EXPECT_NEAR(outcome.column("net", "impedance_1")[0] / own, 1, 0.02);
  EXPECT_NEAR(outcome.column("net", "effective_index_1")[0] / std::sqrt(2.5), 1, 0.01);
  EXPECT_THAT(outcome.column("net", "s11_db"), Each(Lt(-50)));
}

TEST_P(ModePorts, ASlabGuideSolvesItsEquation) {
  for (const bool is_te : {true, false}) {
    const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [2e-8, 3e-6, 1e-6], lines_x = [-1e-8, 1e-8], boundary_x = "periodic"}
material = [{name = "core", permittivity = 12.0826}, {name = "oxide", permittivity = 2.0851}]
object = [{shape = "box", min = [-1, -1, -1], max = [1, 1, 1], material = "oxide"},
          {shape = "box", min = [-1, -1.1e-7, -1], max = [1, 1.1e-7, 1], material = "core"}]
)" + facing_ports(3e-7, 187e12, 200e12),
                                            {is_te ? "source.0.mode=1" : "source.0.mode=2",
                                             is_te ? "source.1.mode=1" : "source.1.mode=2"}),
                                   GetParam());
    const std::vector<double> frequencies = outcome.column("net", "frequency_hz");
    for (std::size_t i = 0; i < frequencies.size(); ++i) {
      EXPECT_NEAR(outcome.column("net", "effective_index_1")[i],
                  slab_index(3.476, 1.444, 2.2e-7, frequencies[i], is_te), 0.002);
    }
    EXPECT_THAT(outcome.column("net", "s21_db"), Each(DoubleNear(0, 0.02)));
  }
}

TEST_P(ModePorts, ASiliconStripPassesItsMode) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [2e-6, 1.7e-6, 5e-7], resolution = 28, symmetry_x = "electric", symmetry_y = "magnetic"}
object = [{shape = "box", min = [-1, -1, -1], max = [1, 1, 1], material = "silica"},
          {shape = "box", min = [-2.5e-7, -1.1e-7, -1], max = [2.5e-7, 1.1e-7, 1], material = "silicon"}]
)" + facing_ports(2e-7, 186.83e12, 200e12)),
                                 GetParam());
  // MPB at 1550 nm, with 200 pixels in a micrometre. The error falls as the square of the cells.
  EXPECT_NEAR(outcome.column("net", "effective_index_1")[2], 2.4450, 0.005);
  EXPECT_THAT(outcome.column("net", "s21_db"), Each(DoubleNear(0, 0.02)));
  EXPECT_THAT(outcome.column("net", "s11_db"), Each(Lt(-50)));
}

TEST(ModePortScenes, SayWhyAPortCannotWork) {
  const auto message = [](const Overrides& changes) -> std::string {
    try {
      finish(scene_of("fdtd", wr90 + facing_ports(0.02, 8.2e9, 12.4e9), changes), Backend::cpu);
      return "accepted";
    } catch (const InputError& error) {
      return error.what();
    }
  };
  EXPECT_THAT(message({"source.0.mode=2"}),
              AllOf(HasSubstr("source.0.mode"), HasSubstr("mode 2 does not travel")));
  EXPECT_THAT(message({"source.0.band=[6e9, 12.4e9]"}), HasSubstr("cut off below about 6.5"));
  EXPECT_THAT(message({"source.0.direction=[1, 0, 0]"}),
              HasSubstr("along the axis that its box is flat along"));
  EXPECT_THAT(message({"grid.boundary_z=pec"}), HasSubstr("must be absorbing"));
  EXPECT_THAT(message({"monitor.0.ports=[1, 3]"}), HasSubstr("there is no port 3"));
}

}  // namespace
}  // namespace warpglass::test
