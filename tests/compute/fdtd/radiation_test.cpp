#include "tests/support/fields.hpp"

namespace warpglass::test {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pointwise;

BACKEND_SUITE(OverGround);

/// A vertical current of 1 mA·m at 3 GHz, 20 mm over a surface with the given reflection of H.
template <class Reflection>
void expect_pattern_of_image(const Outcome& outcome, const Reflection& reflection) {
  const double wavenumber = 2 * pi * 3e9 / light_speed;
  const double peak = impedance * wavenumber * 1e-3 / (4 * pi);
  const std::vector<double> angles = outcome.column("far", "theta_deg");
  const std::vector<double> real = outcome.column("far", "e_theta_real");
  const std::vector<double> imaginary = outcome.column("far", "e_theta_imag");
  ASSERT_FALSE(angles.empty());
  for (std::size_t i = 0; i < angles.size(); ++i) {
    const double theta = angles[i] * pi / 180;
    const Complex direct = std::polar(1.0, wavenumber * 0.02 * std::cos(theta));
    const Complex theory =
        angles[i] > 90 ? 0 : Complex(0, peak * std::sin(theta)) * (direct + reflection(theta) / direct);
    ASSERT_NEAR(std::abs(Complex(real[i], imaginary[i]) - theory), 0, 0.03 * peak) << angles[i];
  }
}

constexpr auto dipole_over_ground = R"(
grid = {size = [0.08, 0.08, 0.06], center = [0, 0, 0.03], wall_layers = [-1, -1, 0, -1, -1, -1]}
source = [{position = [0, 0, 0.02], polarization = [0, 0, 1], band = [2e9, 4e9]}]
monitor = [{kind = "far_field", name = "far", frequencies = [3e9], angle_step = 12}]
)";

TEST_P(OverGround, ADipoleRadiatesWithItsImage) {
  const Outcome outcome = finish(scene_of("fdtd", dipole_over_ground), GetParam());
  expect_pattern_of_image(outcome, [](double) { return Complex(1); });
  const double phase = 4 * pi * 3e9 / light_speed * 0.02;
  const double directivity =
      2 / (1.0 / 3 - std::cos(phase) / square(phase) + std::sin(phase) / (phase * square(phase)));
  const Outcome fine = finish(scene_of("fdtd", dipole_over_ground, {"monitor.0.angle_step=5"}), GetParam());
  EXPECT_NEAR(std::ranges::max(fine.column("far", "directivity_dbi")), 10 * std::log10(directivity), 0.1);
}

TEST_P(OverGround, AGroundedSlabReflectsAsItsLineModel) {
  const Outcome outcome = finish(scene_of("fdtd", std::string(dipole_over_ground) + R"(
material = [{name = "board", permittivity = 4}]
object = [{shape = "box", min = [-1, -1, -1], max = [1, 1, 0], material = "board"}]
)",
                                          {"grid.center=[0, 0, 0.024]"}),
                                 GetParam());
  expect_pattern_of_image(outcome, [](double theta) {
    const double inside = std::sqrt(4 - square(std::sin(theta)));
    const Complex surface(0, inside / 4 * std::tan(2 * pi * 3e9 / light_speed * 0.006 * inside));
    return (std::cos(theta) - surface) / (std::cos(theta) + surface);
  });
}

/// A glass grating with a period of 1.6 wavelengths, half filled and half a wavelength deep, with E along its
/// lines.
constexpr auto glass_grating = R"(
grid = {size = [1.6e-6, 0, 2e-6], lines_y = [0, 2e-8], boundary = "periodic", boundary_z = "absorbing", resolution = 30}
material = [{name = "glass", permittivity = 2.25}]
object = [{shape = "box", min = [-1, -1, 0], max = [1, 1, 1], material = "glass"},
          {shape = "box", min = [-4e-7, -1, -5e-7], max = [4e-7, 1, 0], material = "glass"}]
source = [{kind = "plane_wave", polarization = [0, 1, 0], band = [270e12, 330e12]}]
monitor = [{kind = "diffraction", name = "d", frequencies = [299.792458e12]}]
)";

BACKEND_SUITE(Diffraction);

// The efficiencies are from rigorous coupled-wave analysis with 201 orders.
TEST_P(Diffraction, AGratingSplitsANormalWave) {
  const Outcome outcome = finish(scene_of("fdtd", glass_grating), GetParam());
  EXPECT_THAT(outcome.column("d", "order_x"), ElementsAre(-1, 0, 1, -2, -1, 0, 1, 2));
  EXPECT_THAT(outcome.column("d", "efficiency"),
              Pointwise(DoubleNear(0.003), {0.0008, 0.0237, 0.0008, 0.0365, 0.17, 0.5618, 0.17, 0.0365}));
  EXPECT_NEAR(outcome.column("d", "theta_deg").at(6), std::asin(1 / 2.4) * 180 / pi, 1e-3);
  EXPECT_NEAR(outcome.column("d.summary", "reflectance")[0] + outcome.column("d.summary", "transmittance")[0],
              1, 0.003);
}

TEST_P(Diffraction, AGratingSplitsAnObliqueWave) {
  const Outcome outcome =
      finish(scene_of("fdtd", glass_grating, {"source.0.direction=[0.34202014, 0, 0.93969262]"}), GetParam());
  EXPECT_THAT(outcome.column("d", "order_x"), ElementsAre(-2, -1, 0, 1, -2, -1, 0, 1));
  EXPECT_THAT(outcome.column("d", "efficiency"),
              Pointwise(DoubleNear(0.003), {0.0036, 0.0032, 0.0257, 0.0073, 0.0125, 0.2067, 0.4976, 0.2434}));
}

BACKEND_SUITE(GaussianBeam);

TEST_P(GaussianBeam, NarrowsToItsWaistAndGoesOneWay) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.81, 0.81, 0.45], center = [0, 0, -0.15], cell = 0.0075, symmetry_x = "electric", symmetry_y = "magnetic"}
source = [{kind = "beam", min = [-1, -1, -0.3], max = [1, 1, -0.3], position = [0, 0, 0], waist = 0.15, band = [2.7e9, 3.3e9]}]
monitor = [{kind = "line", name = "focus", from = [0, -0.15, 0], to = [0, 0.15, 0], points = 3, frequencies = [2.7e9, 3.3e9]},
           {kind = "line", name = "behind", from = [0, 0, -0.36], to = [0, 0, -0.34], points = 3, frequencies = [3e9]}]
)"),
                                 GetParam());
  const double rim = std::exp(-1.0);
  EXPECT_THAT(outcome.column("focus", "e_abs"), Pointwise(DoubleNear(0.015), {rim, 1.0, rim, rim, 1.0, rim}));
  EXPECT_THAT(outcome.column("behind", "e_abs"), Each(DoubleNear(0, 0.005)));
  EXPECT_THAT(outcome.warnings, IsEmpty());
}

TEST_P(GaussianBeam, ReachesItsFocusAtASlant) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [2, 0.002, 0.8], cell = 0.002, boundary_y = "periodic"}
monitor = [{kind = "line", name = "focus", from = [-0.073205, 0, 0.1], to = [0.273205, 0, -0.1], points = 3, frequencies = [3e9]}]
[[source]]
kind = "beam"
min = [-9, -1, -0.3]
max = [9, 1, -0.3]
position = [0.1, 0, 0]
direction = [1, 0, 1.7320508]
polarization = [0, 1, 0]
waist = 0.2
band = [2.7e9, 3.3e9]
)"),
                                 GetParam());
  EXPECT_THAT(outcome.column("focus", "e_abs"),
              Pointwise(DoubleNear(0.015), {std::exp(-1.0), 1.0, std::exp(-1.0)}));
}

}  // namespace
}  // namespace warpglass::test
