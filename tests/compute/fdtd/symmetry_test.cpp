#include "tests/support/fields.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// A dipole antenna along z between two lossy balls, which is symmetric in all three planes.
constexpr auto mirrored_antenna = R"(
grid = {size = [0.064, 0.04, 0.056], cell = 0.002, layers = 6}
time.duration = 2e-9
material = [{name = "a", permittivity = 4, conductivity = 0.3, debye = [[9, 2e-11]], density = 1000}]
object = [{center = [0.0143, 0, 0], radius = 0.00875, material = "a"}, {center = [-0.0143, 0, 0], radius = 0.00875, material = "a"},
          {shape = "wire", from = [0, 0, -0.018], to = [0, 0, 0.018], material = "pec"}]
source = [{kind = "port", from = [0, 0, -0.002], to = [0, 0, 0.002], band = [2e9, 6e9]}]
monitor = [{name = "p", position = [-0.009, -0.005, -0.011]},
           {kind = "port", name = "feed", frequencies = [3e9, 5e9]},
           {kind = "sar", name = "dose", frequencies = [3e9]},
           {kind = "flux", name = "out", min = [-0.026, -0.012, -0.022], max = [0.028, 0.014, 0.024], frequencies = [3e9]},
           {kind = "far_field", name = "far", frequencies = [3e9], angle_step = 35},
           {kind = "volume", name = "v", frequencies = [5e9], stride = 3},
           {kind = "snapshot", name = "s", time = 6e-10, stride = 2}]
)";

constexpr auto mirrored_ball = R"(
grid = {size = [0.04, 0.04, 0.04], cell = 0.002, layers = 6}
time.duration = 1.5e-9
object = [{center = [0, 0, 0.001], radius = 0.00937, material = "pec"}]
source = [{kind = "plane_wave", band = [2e9, 8e9]}]
monitor = [{kind = "cross_section", name = "c", frequencies = [3e9, 7e9]},
           {kind = "line", name = "l", from = [-0.018, -0.017, -0.012], to = [0.016, -0.011, 0.014], frequencies = [5e9]}]
)";

void expect_same_column(const Outcome& folded, const Outcome& whole, const std::string& table,
                        const std::string& column) {
  EXPECT_LT(relative_rms(folded.column(table, column), whole.column(table, column)), 1e-3)
      << table << " " << column;
}

BACKEND_SUITE(Symmetry);

TEST_P(Symmetry, AnyOfAnAntennasPlanesLeaveItsResults) {
  const Outcome whole = finish(scene_of("fdtd", mirrored_antenna), GetParam());
  for (const Overrides& planes : std::vector<Overrides>{
           {"grid.symmetry_x=magnetic"},
           {"grid.symmetry_z=electric"},
           {"grid.symmetry_x=magnetic", "grid.symmetry_y=magnetic", "grid.symmetry_z=electric"}}) {
    SCOPED_TRACE(::testing::PrintToString(planes));
    const Outcome folded = finish(scene_of("fdtd", mirrored_antenna, planes), GetParam());
    for (const auto& [table, column] : {std::pair{"p", "ex"},
                                        {"p", "hy"},
                                        {"feed", "resistance_ohm"},
                                        {"feed", "reactance_ohm"},
                                        {"dose", "absorbed_w"},
                                        {"dose", "peak_1g_w_kg"},
                                        {"out", "power_w"},
                                        {"far", "e_theta_real"},
                                        {"far", "e_phi_imag"}}) {
      expect_same_column(folded, whole, table, column);
    }
    for (const char* path : {"/v/e_real", "/v/h_imag", "/s/e", "/s/h", "/dose/sar"}) {
      EXPECT_LT(relative_rms(folded.dataset(path), whole.dataset(path)), 1e-3) << path;
    }
    // The whole grid's sum has the nodes of its low faces, and not of its high ones.
    EXPECT_LT(relative_rms(folded.dataset("/_energy/energy_j"), whole.dataset("/_energy/energy_j")), 0.01);
  }
}

TEST_P(Symmetry, AQuarterOfABallScattersAsTheWhole) {
  const Outcome whole = finish(scene_of("fdtd", mirrored_ball), GetParam());
  const Outcome folded = finish(
      scene_of("fdtd", mirrored_ball, {"grid.symmetry_x=electric", "grid.symmetry_y=magnetic"}), GetParam());
  expect_same_column(folded, whole, "c", "scattering_m2");
  expect_same_column(folded, whole, "c", "backscatter_m2");
  EXPECT_LT(relative_rms(folded.dataset("/l/e_real"), whole.dataset("/l/e_real")), 1e-3);
}

TEST(SymmetryPlanes, CutTheMemoryByAboutEight) {
  const auto bytes = [](Overrides changes) {
    changes.emplace_back("grid.size=[0.4, 0.4, 0.4]");
    const Scene scene = scene_of(
        "fdtd",
        "grid.cell = 0.002\nsource = [{position = [0, 0, 0], polarization = [0, 0, 1], band = [2e9, 6e9]}]",
        changes);
    return scene.type().footprint(scene).working_bytes;
  };
  EXPECT_NEAR(
      bytes({}) / bytes({"grid.symmetry_x=magnetic", "grid.symmetry_y=magnetic", "grid.symmetry_z=electric"}),
      8, 1);
}

TEST(SymmetryPlanes, AreRefusedWhereTheModelBreaksThem) {
  EXPECT_THAT(refusal("fdtd", mirrored_antenna, {"grid.symmetry_x=electric"}),
              AllOf(HasSubstr("source.0"), HasSubstr("no mirror image")));
  EXPECT_THAT(refusal("fdtd", mirrored_antenna, {"grid.symmetry_x=magnetic", "object.1.radius=0.007"}),
              AllOf(HasSubstr("object.0"), HasSubstr("no mirror image")));
  EXPECT_THAT(refusal("fdtd", mirrored_ball, {"grid.symmetry_z=magnetic"}), HasSubstr("no mirror image"));
}

}  // namespace
}  // namespace warpglass::test
