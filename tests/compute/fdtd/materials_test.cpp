#include <functional>

#include "compute/fdtd/materials/tissue_fit.hpp"
#include "tests/support/fields.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr std::array layered_frequencies{1e9, 2e9, 3e9, 4e9, 5e9};

/// A wave along z meets the material "m" between z = 0 and `end`, between periodic walls.
Outcome through_layer(const std::string& material, double end, Backend backend,
                      const Overrides& changes = {}) {
  const std::string text = fmt::format(R"(
grid = {{size = [0.00025, 0.00025, 0.06], cell = 0.00025, boundary = "periodic", boundary_z = "absorbing"}}
time = {{duration = 2e-8, stop_below = 1e-9}}
material = [{{name = "m", {}}}]
object = [{{shape = "box", min = [-1, -1, 0], max = [1, 1, {}], material = "m"}}]
source = [{{kind = "plane_wave", direction = [0, 0, 1], polarization = [1, 0, 0], band = [1e9, 5e9]}}]
monitor = [{{kind = "line", name = "back", from = [0, 0, -0.01], to = [0, 0, -0.01], points = 1, field = "scattered", frequencies = [1e9, 5e9], sweep = 5}},
           {{kind = "line", name = "on", from = [0, 0, 0.025], to = [0, 0, 0.025], points = 1, frequencies = [1e9, 5e9], sweep = 5}}])",
                                       material, end);
  return finish(scene_of("fdtd", text, changes), backend);
}

Complex after(double distance, double frequency) {
  return std::polar(1.0, -2 * pi * frequency * distance / light_speed);
}

/// Airy's formula for a slab of 20 mm, at z = 25 mm.
Complex through_slab(Complex permittivity, double frequency) {
  const Complex index = std::sqrt(permittivity);
  const Complex phase = 2 * pi * frequency * 0.02 / light_speed * index;
  return after(0.005, frequency) /
         (std::cos(phase) + Complex(0, 0.5) * (index + 1.0 / index) * std::sin(phase));
}

Complex debye_term(double rise, double time, double frequency) {
  return rise / Complex(1, 2 * pi * frequency * time);
}

BACKEND_SUITE(FdtdMaterials);

TEST_P(FdtdMaterials, HalfSpacesThatRunIntoTheLayersReflectAsFresnelSays) {
  struct HalfSpace {
    const char* keys;
    std::function<Complex(double)> permittivity_over_permeability;
  };
  const std::vector<HalfSpace> cases{
      {"permittivity = 4.9, debye = [[30, 9.2e-12], [10, 1e-10]], conductivity = 0.2",
       [](double f) {
         return 4.9 + debye_term(30, 9.2e-12, f) + debye_term(10, 1e-10, f) + loss_of(0.2, f);
       }},
      {"drude = [[3e9, 1e9]]", [](double f) { return 1.0 - 9e18 / Complex(f * f, -1e9 * f); }},
      {"permittivity = 2, lorentz = [[3, 3e9, 1e9], [1, 8e9, 2e10]]",
       [](double f) {
         return 2.0 + 3 * 9e18 / Complex(9e18 - f * f, 1e9 * f) + 64e18 / Complex(64e18 - f * f, 2e10 * f);
       }},
      {"permittivity = 2, permeability = 6, magnetic_loss = 2e4",
       [](double f) { return 2.0 / (6.0 + loss_of(2e4 / square(impedance), f)); }},
      {"permittivity = [9, 2, 3]", [](double /*f*/) { return 9.0; }},
  };
  for (const HalfSpace& each : cases) {
    const Outcome outcome = through_layer(each.keys, 1, GetParam());
    EXPECT_THAT(outcome.warnings, IsEmpty());
    double worst = 0;
    for (std::size_t i = 0; i < layered_frequencies.size(); ++i) {
      const double frequency = layered_frequencies.at(i);
      const Complex admittance = std::sqrt(each.permittivity_over_permeability(frequency));
      worst = std::max(worst, std::abs(phasor(outcome, "back", 3 * i) -
                                       (1.0 - admittance) / (1.0 + admittance) * after(0.01, frequency)));
    }
    RecordProperty(each.keys, fmt::format("{:.2g}", worst));
    EXPECT_LT(worst, 0.01) << each.keys;
  }
}

TEST_P(FdtdMaterials, RotatedBirefringentSlabTurnsThePolarizationAsTheorySays) {
  // Principal values 6 and 2, and 0.2 and 0 S/m, with the first axis 30° from x. The pole acts on both.
  const double c = std::cos(pi / 6);
  const double s = std::sin(pi / 6);
  const Outcome outcome = through_layer(
      fmt::format("permittivity = [[{0}, {2}, 0], [{2}, {1}, 0], [0, 0, 3]], conductivity = [{3}, {4}, 0, "
                  "{5}, 0, 0], debye = [[2, 5e-11]]",
                  2 + 4 * c * c, 2 + 4 * s * s, 4 * c * s, 0.2 * c * c, 0.2 * s * s, 0.2 * c * s),
      0.02, GetParam());
  double worst = 0;
  for (std::size_t i = 0; i < layered_frequencies.size(); ++i) {
    const double frequency = layered_frequencies.at(i);
    const Complex slow =
        through_slab(6.0 + loss_of(0.2, frequency) + debye_term(2, 5e-11, frequency), frequency);
    const Complex fast = through_slab(2.0 + debye_term(2, 5e-11, frequency), frequency);
    worst = std::max({worst, std::abs(phasor(outcome, "on", 3 * i) - (c * c * slow + s * s * fast)),
                      std::abs(phasor(outcome, "on", 3 * i + 1) - c * s * (slow - fast))});
  }
  RecordProperty("error", fmt::format("{:.2g}", worst));
  EXPECT_LT(worst, 0.005);
}

TEST_P(FdtdMaterials, AxisTiltedTowardTheWaveActsWithItsEffectivePermittivity) {
  // D has no part along z, so the wave sees εxx − εxz² / εzz.
  const Outcome slab = through_layer("permittivity = [5, 2, 4, 0, 1.5, 0]", 0.02, GetParam());
  const Outcome half_space =
      through_layer("permittivity = [5, 2, 4, 0, 1.5, 0]", 1, GetParam(), {"grid.size=[0.001, 0.001, 0.06]"});
  const double effective = 5 - 1.5 * 1.5 / 4;
  for (std::size_t i = 0; i < layered_frequencies.size(); ++i) {
    const double frequency = layered_frequencies.at(i);
    EXPECT_LT(std::abs(phasor(slab, "on", 3 * i) - through_slab(effective, frequency)), 0.01);
    const double reflected = (1 - std::sqrt(effective)) / (1 + std::sqrt(effective));
    EXPECT_LT(std::abs(phasor(half_space, "back", 3 * i) - reflected * after(0.01, frequency)), 0.01);
  }
}

TEST_P(FdtdMaterials, GreyMatterReflectsAsGabrielsFiguresSayAndItsSarFollows) {
  const Overrides at_900_mhz{"source.0.band=[0.5e9, 1.5e9]", "monitor.0={frequencies = [0.9e9], sweep = 0}",
                             "monitor.1={frequencies = [0.9e9], sweep = 0}",
                             "monitor.2={kind = 'sar', name = 'dose', frequencies = [0.9e9]}"};
  const Outcome outcome = through_layer("tissue = 'grey_matter', density = 1000", 1, GetParam(), at_900_mhz);
  const Complex index = std::sqrt(52.7 + loss_of(0.942, 0.9e9));
  EXPECT_LT(std::abs(phasor(outcome, "back", 0) - (1.0 - index) / (1.0 + index) * after(0.01, 0.9e9)), 0.003);
  const double at_surface = 0.5 * 0.942 * std::norm(2.0 / (1.0 + index)) / 1000;
  EXPECT_NEAR(outcome.column("dose", "peak_cell_w_kg")[0] / at_surface, 1, 0.015);
}

TEST_P(FdtdMaterials, MagneticBallScattersAsItsDielectricDualDoes) {
  constexpr auto ball = R"(
grid = {size = [0.03, 0.03, 0.03], cell = 0.001, layers = 6}
time.duration = 1.2e-9
material = [{name = "m"}]
object = [{center = [0, 0, 0], radius = 0.011, material = "m"}]
source = [{kind = "plane_wave", direction = [1, 2, 2], polarization = [2, -2, 1], band = [3e9, 11e9]}]
monitor = [{kind = "cross_section", name = "ball", frequencies = [5e9, 8e9]}])";
  const Outcome electric =
      finish(scene_of("fdtd", ball, {"material.0={permittivity = 3, conductivity = 0.3}"}), GetParam());
  const Outcome magnetic = finish(
      scene_of("fdtd", ball,
               {fmt::format("material.0={{permeability = 3, magnetic_loss = {}}}", 0.3 * square(impedance))}),
      GetParam());
  for (const char* column : {"scattering_m2", "absorption_m2"}) {
    EXPECT_LT(relative_rms(magnetic.column("ball", column), electric.column("ball", column)), 0.02) << column;
  }
}

TEST_P(FdtdMaterials, ALossTangentHoldsOverTheBand) {
  const Outcome outcome = through_layer("permittivity = 4, loss_tangent = 0.02", 0.02, GetParam());
  for (std::size_t i = 0; i < layered_frequencies.size(); ++i) {
    // Causality makes the permittivity fall as a small power of the frequency, from its value in mid-band.
    const double frequency = layered_frequencies.at(i);
    const Complex permittivity = 4 * std::pow(frequency / 3e9, -2 * 0.02 / pi) * Complex(1, -0.02);
    EXPECT_LT(std::abs(phasor(outcome, "on", 3 * i) - through_slab(permittivity, frequency)), 0.002);
  }
}

TEST_P(FdtdMaterials, FullTensorsStayStableAtAnyContrastAndInsideTheLayers) {
  constexpr auto crystal = R"(
grid = {size = [0.008, 0.008, 0.008], cell = 0.001, layers = 4}
time.duration = 1e-8
material = [{name = "m", permittivity = [30, 25, 20, 20, 15, 12]}]
object = [{center = [0.002, 0.001, 0], radius = 0.0045, material = "m"}]
source = [{position = [0.001, 0, 0], polarization = [1, 2, 3], band = [10e9, 50e9]}])";
  for (const char* change : {"grid.boundary=pec", "grid.boundary=absorbing", "grid.background=m"}) {
    const std::vector<double> energy =
        finish(scene_of("fdtd", crystal, {change}), GetParam()).dataset("/_energy/energy_j");
    const auto half = energy.begin() + std::ssize(energy) / 2;
    EXPECT_LT(*std::max_element(half, energy.end()),
              1.2 * *std::max_element(half - std::ssize(energy) / 4, half))
        << change;
  }
}

TEST(FdtdTissues, HaveGabrielsValues) {
  // The values are from the IFAC's tables of the same model.
  const std::vector<std::tuple<const char*, double, double, double>> published{
      {"grey_matter", 0.9e9, 52.7, 0.942}, {"muscle", 0.9e9, 55.0, 0.943},
      {"skin_dry", 2.45e9, 38.0, 1.464},   {"fat", 2.45e9, 5.28, 0.1045},
      {"blood", 0.9e9, 61.4, 1.538},       {"bone_cortical", 1.8e9, 11.8, 0.275}};
  for (const auto& [name, frequency, permittivity, conductivity] : published) {
    const Complex found = fdtd::find_tissue(name)->permittivity_at(frequency);
    EXPECT_NEAR(found.real() / permittivity, 1, 0.002) << name;
    EXPECT_NEAR(found.imag() / loss_of(conductivity, frequency).imag(), 1, 0.002) << name;
  }
}

TEST(FdtdTissues, OfTheItisDatabaseHaveItsValues) {
  // The values are from version 5.0 of the IT'IS database, at 2.45 GHz.
  const std::vector<std::tuple<const char*, double, double>> published{{"Fat", 10.82, 0.268},
                                                                       {"Brain (Grey Matter)", 48.91, 1.808},
                                                                       {"Skin", 38.01, 1.464},
                                                                       {"Bone Marrow (Red)", 10.31, 0.4588}};
  for (const auto& [name, permittivity, conductivity] : published) {
    const Complex found = fdtd::find_tissue(name)->permittivity_at(2.45e9);
    EXPECT_NEAR(found.real() / permittivity, 1, 0.002) << name;
    EXPECT_NEAR(found.imag() / loss_of(conductivity, 2.45e9).imag(), 1, 0.002) << name;
  }
}

TEST(FdtdTissues, AreFittedPassivelyBetweenTheFittedFrequenciesToo) {
  std::vector<const fdtd::Tissue*> all;
  for (const fdtd::Tissue& tissue : fdtd::gabriel_tissues()) {
    all.push_back(&tissue);
  }
  for (const auto& [low, high, max_poles] :
       {std::tuple{0.9e9, 0.9e9, 0U}, {0.5e9, 1.5e9, 3U}, {0.3e9, 6e9, 4U}, {1e7, 1e10, 8U}}) {
    for (const fdtd::TissueFit& fit : fdtd::fit_tissues(all, low, high, 0.005)) {
      EXPECT_LE(fit.material.debye.size(), max_poles) << low;
      EXPECT_GE(fit.material.permittivity.diagonal.x, 1);
      for (int i = 0; i <= 47; ++i) {
        const double frequency = low * std::pow(high / low, i / 47.0);
        const Complex exact = fit.tissue->permittivity_at(frequency);
        EXPECT_LT(std::abs(fit.material.permittivity_at(0, frequency) / exact - 1.0), 0.0055)
            << fit.tissue->name << frequency;
      }
    }
  }
}

TEST(FdtdMaterialKeys, ThatCannotWorkAreRefused) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"permittivity = [1, 2]", "or 3 for x, y and z"},
      {"permittivity = [2, 2, 2, 1.5, 0, 0]", "principal value below 1"},
      {"conductivity = [[1, 0.5, 0], [0.2, 1, 0], [0, 0, 1]]", "must be symmetric"},
      {"permeability = [2, 2, 2, 0, 0, 0]", "material.0.permeability: expected"},
      {"debye = [[3, 0]]", "a relaxation time above 0"},
      {"lorentz = [[3, 1e9]]", "expected rows of 3 numbers"},
      {"tissue = 'gray_matter'", "grey_matter"},
  };
  for (const auto& [keys, message] : cases) {
    EXPECT_THAT(refusal("fdtd", fmt::format("material = [{{name = 'm', {}}}]", keys)), HasSubstr(message));
  }
  EXPECT_THAT(refusal("fdtd", "object = [{material = 'quartz'}]"),
              ::testing::AllOf(HasSubstr("quartz"), ::testing::Not(HasSubstr("Did you mean"))));
}

}  // namespace
}  // namespace warpglass::test
