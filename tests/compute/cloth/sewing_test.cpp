#include <fmt/format.h>

#include <numeric>

#include "tests/support/cloths.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr auto hung_from_file = R"(
time.duration = 0.4
forces.damping = 10
material = [{name = "c", bending_rigidity = [8e-6, 8e-6]}]
body = [{shape = "mesh", file = "", material = "c"}]
pin = [{min = [-1, 1.19, -1], max = [1, 2, 1]}]
)";

/// An upright quad from y = 1 to 1.2, and two more side by side that end `gap` under it. Vertices 0 and 1 are
/// the first's lower corners, and 7 to 9 the others' upper ones.
std::string two_panels(double gap) {
  return fmt::format(
      "v 0 1 0\nv .2 1 0\nv .2 1.2 0\nv 0 1.2 0\nv 0 {0} 0\nv .1 {0} 0\nv .2 {0} 0\n"
      "v 0 {1} 0\nv .1 {1} 0\nv .2 {1} 0\nf 1 2 3 4\nf 5 6 9 8\nf 6 7 10 9\n",
      0.8 - gap, 1 - gap);
}

Scene hung_scene(const ScratchFolder& folder, const std::string& obj, const Overrides& changes = {}) {
  Scene scene = scene_of("cloth", hung_from_file, changes);
  scene.set("body.0.file", folder.write(fmt::format("{}.obj", folder.names().size()), obj));
  return scene;
}

double total_mass(const Outcome& outcome) {
  const std::vector<double> masses = outcome.dataset("/masses");
  return std::accumulate(masses.begin(), masses.end(), 0.0);
}

BACKEND_SUITE(Sewing);

TEST_P(Sewing, LinesStitchRecordsAndSeamsEachHoldAPanel) {
  const ScratchFolder folder;
  for (const Scene& scene :
       {hung_scene(folder, two_panels(0.01) + "l 1 8\nl -1 2\nl 1 2 3\n"),
        hung_scene(folder, two_panels(0.01) + "stitch 7 0 1 0\nstitch 8 0 1 0.5\nstitch 9 0 1 1\nseam 3\n"),
        hung_scene(folder, two_panels(0.01), {"seam.0={vertices = [0, 1], to_vertices = [7, 9]}"}),
        hung_scene(folder, two_panels(0.01) + "l 1 8\nl 2 10\n", {"solver.integrator=verlet"})}) {
    const Outcome outcome = watch_for_intersections(scene, GetParam());
    const auto places = outcome.vectors("/positions");
    for (const int vertex : {7, 8, 9}) {
      EXPECT_NEAR(places[vertex].y, 1, 0.002);
    }
    EXPECT_THAT(outcome.warnings, IsEmpty());
  }
}

TEST_P(Sewing, ASeamThatRoundingLeftOpenIsWeldedAndItsJunctionsStitched) {
  const ScratchFolder folder;
  const auto places =
      finish(hung_scene(folder, two_panels(1e-5), {"forces.gravity=[0, -9.81, 3]"}), GetParam())
          .vectors("/positions");
  EXPECT_EQ(places[7], places[0]);
  EXPECT_EQ(places[9], places[1]);
  EXPECT_LT(length(places[8] - 0.5 * (places[0] + places[1])), 0.001);
}

TEST_P(Sewing, TakesItsTimeAndLeavesOutGravityMeanwhile) {
  const ScratchFolder folder;
  const auto height_at = [&](double time, bool is_pinned) {
    Scene scene = hung_scene(folder, two_panels(0.1) + "l 1 8\nl 2 10\n",
                             {"sewing.time=0.4", "forces.damping=0", fmt::format("time.duration={}", time)});
    if (!is_pinned) {
      scene.remove("pin", 0);
    }
    const auto places = finish(scene, GetParam()).vectors("/positions");
    return is_pinned ? places[7].y : 0.5 * (places[0].y + places[7].y);
  };
  EXPECT_NEAR(height_at(0.2, true), 0.95, 0.001);
  // Two equal masses meet half way.
  EXPECT_NEAR(height_at(0.4, false), 0.95, 0.001);
}

TEST_P(Sewing, AStripBendsAcrossASeamAsBeamTheorySays) {
  // A cantilever of 0.1 m sags by w L⁴ / 8 D. The meshes on the two sides of its seam do not match.
  const Outcome outcome = finish(scene_of("cloth", R"(
time = {step = 0.05, duration = 1.0}
solver.substeps = 1
forces.damping = 20
material = [{name = "card", poisson_ratio = 0, bending_rigidity = [0.01, 0.01], youngs_modulus = 1e9, thickness = 1e-4, density = 2000}]
body = [{name = "root", origin = [-0.002, 0, 0], size = [0.032, 0.008], vertices = [17, 5], material = "card"},
        {name = "tip", origin = [0.04, 0, 0], size = [0.07, 0.008], vertices = [36, 4], material = "card"}]
seam = [{body = "root", vertices = [16, 84], to_body = "tip", to_vertices = [0, 108]}]
pin = [{min = [-1, -1, -1], max = [1e-9, 1, 1]}])"),
                                 GetParam());
  EXPECT_NEAR(-outcome.vectors("/positions").back().y / (0.2 * 9.81 * std::pow(0.1, 4) / (8 * 0.01)), 1,
              0.02);
}

TEST_P(Sewing, AMeshTakesTheRestShapeOfItsPatternMirroredOrNot) {
  const ScratchFolder folder;
  for (const char* pattern :
       {"vt 0 0\nvt 20 0\nvt 20 20\nvt 0 20\n", "vt 20 0\nvt 0 0\nvt 0 20\nvt 20 20\n"}) {
    Scene scene = hung_scene(
        folder,
        fmt::format("v 0 0 0\nv 40 0 0\nv 40 0 20\nv 0 0 20\n{}f 1/1 2/2 3/3\nf 1/1 4/4 3/3\n", pattern),
        {"body.0.rest=pattern", "body.0.units=cm", "material.0.strain_limit=0.05"});
    scene.remove("pin", 0);
    const Outcome outcome = finish(scene, GetParam());
    const auto places = outcome.vectors("/positions");
    EXPECT_NEAR(total_mass(outcome), 0.2 * 0.04, 1e-8);
    EXPECT_NEAR(length(places[1] - places[0]), 0.2, 1e-4);
    EXPECT_NEAR(length(places[3] - places[0]), 0.2, 1e-4);
    EXPECT_LT(std::ranges::max(outcome.dataset("/history/top_speed")), 3);
    EXPECT_THAT(outcome.warnings, IsEmpty());
  }
}

TEST_P(Sewing, TheDressStaysOnItsWalkingFigureAndNeverIntersects) {
  const bool is_coarse = GetParam() == Backend::cpu;
  Overrides changes{is_coarse ? "time.duration=1.7" : "time.duration=3", "time.step=0.05"};
  for (int body = 0; is_coarse && body < 2; ++body) {
    changes.push_back(fmt::format("body.{}.spacing=0.04", body));
  }
  const Outcome outcome = watch_for_intersections(example("dress", changes), GetParam());
  const Vec3d shoulder = outcome.vectors("/positions")[4];
  EXPECT_NEAR(shoulder.y, 1.41, 0.05);
  EXPECT_NEAR(shoulder.z, 0.36 + 0.95 * (outcome.dataset("/history/time").back() - 1.6), 0.1);
  EXPECT_THAT(outcome.warnings, IsEmpty());
}

TEST(Panels, FillTheirOutlineWithWellShapedTriangles) {
  // A rectangle of 0.12 m² with a dart of 0.004 m², drawn both ways round.
  for (const char* outline :
       {"[[0, 0], [0.4, 0], [0.4, 0.3], [0.23, 0.3], [0.2, 0.1], [0.19, 0.3], [0, 0.3]]",
        "[[0, 0], [0, 0.3], [0.19, 0.3], [0.2, 0.1], [0.23, 0.3], [0.4, 0.3], [0.4, 0]]"}) {
    const Outcome outcome = finish(scene_of("cloth", fmt::format(R"(
time = {{step = 0.001, duration = 0.001}}
material = [{{name = "c"}}]
body = [{{shape = "panel", outline = {}, spacing = 0.013, material = "c"}}])",
                                                                 outline)),
                                   Backend::cpu);
    const auto rest = outcome.vectors("/rest_positions");
    EXPECT_NEAR(total_mass(outcome), 0.2 * 0.116, 1e-7);
    EXPECT_EQ(rest[0], Vec3d{});
    for (const Vec3d triangle : outcome.vectors("/elements")) {
      const auto [a, b, c] = triangle.as<int>();
      const double longest =
          std::max({length(rest[b] - rest[a]), length(rest[c] - rest[b]), length(rest[a] - rest[c])});
      EXPECT_LT(longest, 2 * 0.013);
      EXPECT_GT(cross(rest[b] - rest[a], rest[c] - rest[a]).z / square(longest), 0.25);
    }
  }
}

TEST(SewingInput, ThatIsWrongNamesItsPlace) {
  const ScratchFolder folder;
  const auto refused = [&](const std::string& obj, const Overrides& changes = {}) -> std::string {
    try {
      finish(hung_scene(folder, obj, changes), Backend::cpu);
      return "accepted";
    } catch (const InputError& error) {
      return error.what();
    }
  };
  const std::string panels = two_panels(0.01);
  EXPECT_THAT(refused(panels + "l 1 11\n"),
              HasSubstr(".obj:14: a stitch or a line must name vertices of the 10"));
  EXPECT_THAT(refused(panels + "stitch 7 0 1\n"), HasSubstr(".obj:14: a stitch ends in a fraction"));
  EXPECT_THAT(refused(panels, {"seam.0={vertices = [0, 1], to_vertices = [7]}"}),
              HasSubstr("seam.0.to_vertices: each is sewn"));
  EXPECT_THAT(refused(panels, {"seam.0={vertices = [10], to_vertices = [7]}"}),
              HasSubstr("there is no vertex 10"));
  EXPECT_THAT(refused(panels, {"body.0.rest=pattern"}), HasSubstr("only a shell with texture coordinates"));
  const std::string tiny = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1000 0\nvt 0 1000\nf 1/1 2/2 3/3\n";
  EXPECT_THAT(refused(tiny, {"body.0.rest=pattern"}), HasSubstr("0.001 times the size of its pattern"));
  EXPECT_EQ(refused(tiny, {"body.0.rest=pattern", "body.0.pattern_scale=auto"}), "accepted");
  EXPECT_THAT(refusal("cloth",
                      "material = [{name = 'c'}]\nbody = [{shape = 'panel', material = 'c', outline = [[0, "
                      "0], [1, 1], [1, 0], [0, 2]]}]"),
              HasSubstr("the edge from corner 0"));
}

}  // namespace
}  // namespace warpglass::test
