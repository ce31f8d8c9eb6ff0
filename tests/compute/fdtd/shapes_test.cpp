#include "tests/support/fields.hpp"
#include "tests/support/files.hpp"
#include "tests/support/layouts.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// What some objects scatter to a probe.
std::vector<double> echo_of(const std::string& objects, Backend backend) {
  return finish(scene_of("fdtd", R"(
grid = {size = [0.03, 0.03, 0.02], cell = 0.001, layers = 5}
time.duration = 5e-10
material = [{name = "m", permittivity = 6}]
source = [{position = [-0.012, 0.001, 0.005], polarization = [1, 2, 1], band = [5e9, 15e9]}]
monitor = [{name = "p", position = [0.012, -0.003, -0.004]}]
object = [)" + objects + "]"),
                backend)
      .column("p", "ey");
}

BACKEND_SUITE(Shapes);

TEST_P(Shapes, APolygonWithAHoleIsTheBoxesThatItStandsFor) {
  for (const auto& [material, top] : {std::pair{"m", 0.002}, {"pec", 0.0023}, {"copper", 0.0}}) {
    const std::string polygon = fmt::format(
        R"({{shape = "polygon", heights = [0, {}], material = "{}", points = [
              [-0.0083, -0.0061], [-0.0083, 0.0072], [0.0064, 0.0072], [0.0064, -0.0061]], holes = [
              [-0.0042, -0.0033], [0.0021, -0.0033], [0.0021, 0.0036], [-0.0042, 0.0036]]}})",
        top, material);
    const std::string boxes = fmt::format(
        R"({{shape = "{2}", min = [-0.0083, -0.0061, 0], max = [-0.0042, 0.0072, {0}], material = "{1}"}},
           {{shape = "{2}", min = [0.0021, -0.0061, 0], max = [0.0064, 0.0072, {0}], material = "{1}"}},
           {{shape = "{2}", min = [-0.0083, -0.0061, 0], max = [0.0064, -0.0033, {0}], material = "{1}"}},
           {{shape = "{2}", min = [-0.0083, 0.0036, 0], max = [0.0064, 0.0072, {0}], material = "{1}"}})",
        top, material, top > 0 ? "box" : "plate");
    EXPECT_LT(relative_rms(echo_of(polygon, GetParam()), echo_of(boxes, GetParam())), 0.003) << material;
  }
}

TEST_P(Shapes, AnArrayIsItsCopies) {
  const auto ball = [](double x, double y, const char* more) {
    return fmt::format("{{center = [{}, {}, 0], radius = 0.002, material = 'pec'{}}},", x, y, more);
  };
  EXPECT_LT(relative_rms(echo_of(ball(-0.005, -0.003, ", repeat = [[2, 0.0063, 0, 0], [2, 0.001, 0.005, 0]]"),
                                 GetParam()),
                         echo_of(ball(-0.005, -0.003, "") + ball(0.0013, -0.003, "") +
                                     ball(-0.004, 0.002, "") + ball(0.0023, 0.002, ""),
                                 GetParam())),
            1e-4);
}

TEST_P(Shapes, AQuarterTurnSwapsAShapesSides) {
  const auto expect_same = [](const std::string& turned, const std::string& drawn) {
    EXPECT_LT(relative_rms(echo_of("{rotate = [0, 0, 90], " + turned + "}", GetParam()),
                           echo_of("{" + drawn + "}", GetParam())),
              1e-3)
        << turned;
  };
  expect_same("shape = 'box', min = [-0.0073, -0.002, 0], max = [0.0073, 0.002, 0.003], material = 'm'",
              "shape = 'box', min = [-0.002, -0.0073, 0], max = [0.002, 0.0073, 0.003], material = 'm'");
  expect_same("shape = 'plate', min = [-0.007, -0.002, 0], max = [0.007, 0.002, 0], material = 'pec'",
              "shape = 'plate', min = [-0.002, -0.007, 0], max = [0.002, 0.007, 0], material = 'pec'");
  expect_same(
      "shape = 'cylinder', from = [-0.007, 0, 0], to = [0.007, 0, 0], radius = 0.0022, material = 'm'",
      "shape = 'cylinder', from = [0, -0.007, 0], to = [0, 0.007, 0], radius = 0.0022, material = 'm'");
}

TEST_P(Shapes, ATurnedCavityKeepsItsFrequency) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.14, 0.14, 0.14], cell = 0.0025, boundary = "pec"}
object = [{shape = "box", min = [-1, -1, -1], max = [1, 1, 1], material = "pec"},
          {shape = "box", min = [-0.05, -0.04, -0.025], max = [0.05, 0.04, 0.025], rotate = [20, 35, 50], material = "vacuum"}]
source = [{position = [0.003, 0.007, 0.002], polarization = [0, 0, 1], band = [2e9, 2.8e9]}]
monitor = [{kind = "resonance", name = "ring", position = [-0.011, 0.001, -0.003]}]
)"),
                                 GetParam());
  EXPECT_NEAR(outcome.column("ring", "frequency_hz").at(0) / (light_speed / 2 * std::hypot(10, 12.5)), 1,
              0.003);
}

TEST_P(Shapes, ALayoutsLayerIsItsPolygons) {
  const ScratchFolder folder;
  GdsWriter layout(1e-6);
  layout.cell("top").boundary(4, {-8300, -6100, 6400, -6100, 0, 7200}).boundary(5, {0, 0, 9000, 0, 0, 9000});
  const std::string common = "heights = [0, 0.0023], material = 'm'}";
  EXPECT_LT(
      relative_rms(
          echo_of("{shape = 'gds', layer = [4, 0], file = '" + folder.write("a.gds", layout.bytes()) + "', " +
                      common,
                  GetParam()),
          echo_of(
              "{shape = 'polygon', points = [[-0.0083, -0.0061], [0.0064, -0.0061], [0, 0.0072]], " + common,
              GetParam())),
      1e-4);
}

TEST(ShapeScenes, RefuseWhatCannotBeDrawn) {
  const auto message = [](const std::string& keys) {
    return refusal("fdtd",
                   "source = [{position = [0, 0, 0.01], band = [1e9, 2e9]}]\nobject = [{" + keys + "}]");
  };
  EXPECT_THAT(
      message("shape = 'polygon', points = [[0, 0], [0.01, 0.01]], heights = [0, 0], material = 'pec'"),
      HasSubstr("object.0.points"));
  EXPECT_THAT(message("shape = 'polygon', points = [[0, 0], [0.01, 0], [0, 0.01]], heights = [0, 0], "
                      "material = 'muscle'"),
              HasSubstr("only metal can have no thickness"));
  EXPECT_THAT(
      message(
          "center = [0, 0, 0], radius = 0.001, material = 'pec', repeat = [[1e5, 1, 0, 0], [1e5, 0, 1, 0]]"),
      AllOf(HasSubstr("object.0.repeat"), HasSubstr("may have")));
}

}  // namespace
}  // namespace warpglass::test
