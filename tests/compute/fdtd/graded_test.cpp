#include <random>

#include "compute/fdtd/scene/model.hpp"
#include "tests/support/fields.hpp"

namespace warpglass::test {
namespace {

using ::testing::Contains;
using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// A line 2.4 mm wide on 0.254 mm of laminate, with no grid and no duration.
std::string microstrip(double length, double resistance) {
  return fmt::format(R"(
material = [{{name = "laminate", permittivity = 3.66, loss_tangent = 0.0037}}]
object = [{{shape = "box", min = [-0.006, -{1}, 0], max = [0.006, {1}, 0.000254], material = "laminate"}},
          {{shape = "box", min = [-0.006, -{1}, -0.000035], max = [0.006, {1}, 0], material = "copper"}},
          {{shape = "box", min = [-0.0012, -{0}, 0.000254], max = [0.0012, {0}, 0.000289], material = "copper"}}]
source = [{{kind = "port", from = [-0.0012, -{0}, 0], to = [0.0012, -{0}, 0.000254], axis = "z", resistance = {2}, band = [0.5e9, 5e9]}},
          {{kind = "port", from = [-0.0012, {0}, 0], to = [0.0012, {0}, 0.000254], axis = "z", resistance = {2}, band = [0.5e9, 5e9], amplitude = 0}}]
monitor = [{{kind = "port", name = "in", frequencies = [0.5e9, 5e9], sweep = 451}},
           {{kind = "port", name = "out", port = 2, frequencies = [0.5e9, 5e9], sweep = 451}}])",
                     0.5 * length, 0.5 * length + 0.002, resistance);
}

std::vector<double> lines_of(const fdtd::FieldModel& model, int axis) {
  std::vector<double> lines(model.grid.cells[axis] + 1);
  for (std::size_t node = 0; node < lines.size(); ++node) {
    lines[node] = model.lines[axis].position(static_cast<double>(node));
  }
  return lines;
}

BACKEND_SUITE(FdtdGraded);

// Hammerstad and Jensen give this line 16.71 Ω and an effective permittivity of 3.200.
TEST_P(FdtdGraded, AMicrostripAsItIsDrawnHasItsImpedanceItsSpeedAndItsLosses) {
  const auto of_length = [&](double length, const Overrides& changes) {
    return finish(scene_of("fdtd", microstrip(length, 16.7), changes), GetParam());
  };
  // Two lengths give the line's own propagation constant, without the fringing at its ends.
  constexpr std::size_t at = 230;
  constexpr double frequency = 2.8e9;
  const auto propagation = [&](const Outcome& longer, const Outcome& shorter) {
    const auto through = [](const Outcome& line) {
      const Complex s21(line.column("out", "s21_real")[at], line.column("out", "s21_imag")[at]);
      return std::polar(std::sqrt(-line.column("out", "power_w")[at] / line.column("in", "power_w")[at]),
                        std::arg(s21));
    };
    return std::log(through(shorter) / through(longer)) / 0.015;
  };
  const Outcome longer = of_length(0.03, {});
  EXPECT_THAT(longer.warnings, IsEmpty());
  const Complex both = propagation(longer, of_length(0.015, {}));
  const Overrides perfect{"object.1.material=pec", "object.2.material=pec"};
  const double of_laminate = propagation(of_length(0.03, perfect), of_length(0.015, perfect)).real();

  const double wavenumber = 2 * pi * frequency / light_speed;
  const double index = std::sqrt(3.2);
  EXPECT_NEAR(both.imag() / (wavenumber * index), 1, 0.015);
  EXPECT_NEAR(of_laminate / (wavenumber * 3.66 * 2.2 * 0.0037 / (2 * index * 2.66)), 1, 0.1);
  const double crowding = std::exp(-1.2 * std::pow(16.71 * index / impedance, 0.7));
  EXPECT_NEAR(
      (both.real() - of_laminate) / (surface_resistance(5.813e7, frequency) * crowding / (16.71 * 0.0024)), 1,
      0.1);

  // A quarter of a wave turns its load R into Z² / R.
  EXPECT_NEAR(std::sqrt(16.7 * longer.column("in", "resistance_ohm")[90]) / 16.71, 1, 0.03);
}

TEST_P(FdtdGraded, ADipolesFieldAndFarFieldAreHertzs) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
refine = [{min = [0.005, -0.004, 0.001], max = [0.009, 0, 0.003], cell = 0.0006}]
source = [{position = [0.003, 0, 0], polarization = [0, 0, 1], amplitude = 0.002, band = [2e9, 6e9]}]
monitor = [{kind = "far_field", name = "far", frequencies = [4e9], angle_step = 30},
           {kind = "flux", name = "out", min = [-0.01, -0.01, -0.01], max = [0.02, 0.01, 0.01], frequencies = [4e9]},
           {kind = "line", name = "e", from = [0.023, 0, 0], to = [0.033, 0, 0], points = 3, frequencies = [4e9]}])"),
                                 GetParam());
  EXPECT_THAT(outcome.warnings, IsEmpty());
  const double wavenumber = 2 * pi * 4e9 / light_speed;
  const double watts = impedance * square(wavenumber * 0.002) / (12 * pi);
  EXPECT_NEAR(outcome.column("far.summary", "radiated_w")[0] / watts, 1, 0.01);
  EXPECT_NEAR(outcome.column("out", "power_w")[0] / watts, 1, 0.01);
  EXPECT_NEAR(outcome.column("far.summary", "peak_directivity_dbi")[0], 10 * std::log10(1.5), 0.05);
  for (std::size_t i = 0; i < 3; ++i) {
    const double distance = 0.02 + 0.005 * static_cast<double>(i);
    const Complex ikr(0, wavenumber * distance);
    const Complex theory =
        -impedance * 0.002 / (4 * pi * square(distance)) * (ikr + 1.0 + 1.0 / ikr) * std::exp(-ikr);
    EXPECT_LT(std::abs(phasor(outcome, "e", 3 * i + 2) / theory - 1.0), 0.02) << distance;
  }
}

TEST_P(FdtdGraded, ALossyBallHasMiesCrossSectionsAndItsSarAddsUp) {
  for (const char* grid : {"grid.resolution=16", "grid={cell = 0.003, stretch = [1, 0.8, 1.2]}"}) {
    const Outcome outcome = finish(scene_of("fdtd", R"(
material = [{name = "resin", permittivity = 4, conductivity = 0.05, density = 1000}]
object = [{center = [0, 0, 0], radius = 0.05, material = "resin"}]
source = [{kind = "plane_wave", direction = [1, -2, 2], polarization = [2, 2, 1], band = [0.5e9, 2.5e9]}]
monitor = [{kind = "cross_section", name = "ball", frequencies = [1e9, 2.5e9]}, {kind = "sar", name = "dose", frequencies = [1e9]}])",
                                            {grid}),
                                   GetParam());
    EXPECT_LT(relative_rms(outcome.column("ball", "scattering_m2"), {0.00686589, 0.020484}), 0.02) << grid;
    EXPECT_LT(relative_rms(outcome.column("ball", "absorption_m2"), {0.00548488, 0.00898935}), 0.02) << grid;
    EXPECT_NEAR(outcome.column("dose", "absorbed_w")[0] / (0.00548488 / (2 * impedance)), 1, 0.02) << grid;
    EXPECT_NEAR(outcome.column("dose", "mass_kg")[0] / (4000 * pi / 3 * 0.05 * 0.05 * 0.05), 1, 0.01) << grid;
    EXPECT_GT(outcome.column("dose", "peak_10g_w_kg")[0], outcome.column("dose", "whole_body_w_kg")[0]);
    EXPECT_EQ(outcome.results.volumes.at(0).is_regular(), std::string_view(grid).starts_with("grid={"));
  }
}

TEST_P(FdtdGraded, ARotatedCrystalKeepsItsEnergy) {
  const std::vector<double> energy = finish(scene_of("fdtd", R"(
grid = {size = [0.008, 0.008, 0.008], boundary = "pec", resolution = 5}
refine = [{min = [0, 0, 0], max = [0, 0, 0], cell = 0.0001}]
time.duration = 1e-9
material = [{name = "m", permittivity = [30, 25, 20, 20, 15, 12]}]
object = [{center = [0.002, 0.001, 0], radius = 0.0045, material = "m"}]
source = [{position = [0.001, 0, 0], polarization = [1, 2, 3], band = [5e9, 20e9]}])"),
                                            GetParam())
                                         .dataset("/_energy/energy_j");
  const auto late = energy.end() - std::ssize(energy) / 4;
  EXPECT_LT(*std::max_element(late, energy.end()), 1.2 * *std::max_element(energy.begin(), late));
}

TEST(FdtdMesher, PutsLinesOnFacesAndPortsAndNoneAcrossThinCopper) {
  const fdtd::FieldModel model = fdtd::read_model(scene_of("fdtd", microstrip(0.03, 50)));
  for (const auto& [axis, position] :
       {std::pair{0, -0.0012}, {0, 0.0012}, {0, 0.006}, {1, 0.015}, {2, 0.0}, {2, 0.000254}}) {
    EXPECT_THAT(lines_of(model, axis), Contains(DoubleNear(position, 1e-12)));
  }
  EXPECT_GT(model.grid.cell, 2 * 35e-6);
  EXPECT_LE(model.lines[2].width(static_cast<int>(model.lines[2].place(1e-4))), 0.000254 / 2.9);
}

TEST(FdtdMesher, GradesSmoothlyAndMakesNoSliverOfFacesThatNearlyMeet) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::uniform_real_distribution<double> spread(-0.03, 0.03);
  for (int model_number = 0; model_number < 20; ++model_number) {
    std::string text =
        "material = [{name = 'a', permittivity = 4}]\nsource = [{kind = 'plane_wave', band = [1e9, 5e9]}]\n";
    double last = 0;
    for (int box = 0; box < 6; ++box) {
      const Vec3d low{box % 2 == 0 ? spread(random) : last + 1e-4 * spread(random), spread(random),
                      spread(random)};
      last = low.x;
      text +=
          fmt::format("[[object]]\nshape = 'box'\nmaterial = 'a'\nmin = [{}, {}, {}]\nmax = [{}, {}, {}]\n",
                      low.x, low.y, low.z, low.x + 0.01, low.y + 0.02, low.z + 0.015);
    }
    const fdtd::FieldModel model = fdtd::read_model(scene_of("fdtd", text));
    const double in_material = light_speed / 5e9 / 2 / 20;
    EXPECT_GT(model.grid.cell, 0.3 * in_material) << text;
    for (int axis = 0; axis < 3; ++axis) {
      for (int cell = 1; cell < model.grid.cells[axis]; ++cell) {
        EXPECT_LT(std::abs(std::log(model.lines[axis].width(cell) / model.lines[axis].width(cell - 1))),
                  std::log(2.0))
            << text;
        EXPECT_LT(model.lines[axis].width(cell), 1.05 * 2 * in_material);
      }
    }
  }
}

TEST(FdtdMesher, KeepsTheUsersLinesAndUniformCells) {
  const auto model_with = [](const Overrides& changes) {
    return fdtd::read_model(
        scene_of("fdtd", "source = [{position = [0, 0, 0], band = [1e9, 5e9]}]", changes));
  };
  const std::vector<double> own =
      lines_of(model_with({"grid={lines_y = [0.004, -0.003, 0, 0.001], boundary_y = 'pec'}"}), 1);
  EXPECT_EQ(own, (std::vector{-0.003, 0.0, 0.001, 0.004}));
  EXPECT_TRUE(model_with({"grid.cell=0.002"}).lines.is_cubic());
  const fdtd::FieldModel refined =
      model_with({"refine=[{min = [0.002, 0, 0], max = [0.004, 0, 0], cell = 1e-4}]"});
  EXPECT_LT(refined.lines[0].width(static_cast<int>(refined.lines[0].place(0.003))), 1.04e-4);
}

TEST(FdtdMesher, RefusesWhatItCannotMesh) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"object.0={min = [-1e4, -1e4, 0], max = [1e4, 1e4, 0.000254]}",
       "no side may have more than 40000 cells"},
      {"grid.lines_x=[0.001]", "grid.lines_x: give two lines or more"},
      {"grid.stretch=[1, 1, 2]", "this multiplies grid.cell"},
      {"solver.convention=gprmax_4", "need uniform cells"},
      {"object.0={shape = 'plate', min = [0, 0, 0.01], max = [0.01, 0.01, 0.01]}", "a plate is"},
      {"source.0.band=[3e14, 6e14]", "declare it with a Drude pole"},
  };
  for (const auto& [change, message] : cases) {
    EXPECT_THAT(refusal("fdtd", microstrip(0.03, 50), {change}), HasSubstr(message));
  }
}

}  // namespace
}  // namespace warpglass::test
