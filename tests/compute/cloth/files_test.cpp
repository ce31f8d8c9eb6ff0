#include <fmt/format.h>

#include <cstring>
#include <sstream>

#include "compute/core/capabilities/playback.hpp"
#include "compute/io/mesh/mesh.hpp"
#include "tests/support/cloths.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr auto body_from_file = R"(
time = {step = 0.01, duration = 0.05}
material = [{name = "stuff"}]
body = [{shape = "mesh", file = "", material = "stuff"}]
pin = [{shape = "vertices", vertices = [0]}]
)";

constexpr auto four_corners = "v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\n";

class BodyFiles : public ::testing::Test {
 protected:
  Scene scene_with(const std::string& name, const std::string& text, const Overrides& overrides = {}) const {
    Scene scene = scene_of("cloth", body_from_file, overrides);
    scene.set("body.0.file", folder.write(name, text));
    return scene;
  }

  /// The warnings, or the refusal.
  std::string said_of(const std::string& text, const char* extension = ".obj") {
    try {
      return fmt::format(
          "{}",
          fmt::join(finish(scene_with(std::to_string(++files) + extension, text), Backend::cpu).warnings,
                    "\n"));
    } catch (const InputError& error) {
      return error.what();
    }
  }

  ScratchFolder folder;
  int files = 0;
};

TEST_F(BodyFiles, QuadsSeamsAndUnusedVerticesKeepTheirOrderAndUvsThroughToTheExports) {
  const std::string split = std::string(four_corners) +
                            "v 9 9 9\nv 1 0 0\nv 1 0 1\nv 2 0 1\nv 2 0 0\nvt 0 0\nvt 0.25 1\nvt 1 1\n" +
                            "f 1/1 2/2 3/3 4/1\nf -1/3 -2/2 -3/1 -4/2\n";
  warpglass::Run run(scene_with("split.obj", split), Backend::cpu);
  run.advance_to();
  const Outcome outcome{run.simulation().results(), run.warnings()};
  const auto now = outcome.vectors("/positions");
  const std::string joined = std::string(four_corners) + "v 2 0 1\nv 2 0 0\nvt 0 0\nvt 0.25 1\nvt 1 1\n" +
                             "f 1/1 2/2 3/3 4/1\nf 6/3 5/2 3/1 4/2\n";
  const auto whole = finish(scene_with("whole.obj", joined), Backend::cpu).vectors("/positions");
  EXPECT_THAT(now, ElementsAre(whole[0], whole[1], whole[2], whole[3], Vec3d{9, 9, 9}, whole[3], whole[2],
                               whole[4], whole[5]));
  EXPECT_THAT(outcome.warnings, ::testing::IsEmpty());

  const auto written = [&](const char* format, std::size_t index) {
    std::ostringstream out;
    run.capability<Replayable>()->animation(format, "a&b").at(index).write(out);
    return out.str();
  };
  // OBJ and PC2 leave out the unused vertex.
  const Mesh given = read_simulation_mesh(folder / "split.obj");
  const Mesh last = read_simulation_mesh(folder.write("last.obj", written("obj", 5)));
  EXPECT_TRUE(last.uvs == given.uvs && last.triangle_uvs == given.triangle_uvs);
  ASSERT_EQ(last.vertices.size(), 8);
  for (int corner = 0; corner < 12; ++corner) {
    const int vertex = given.triangles.at(corner / 3)[corner % 3];
    ASSERT_EQ(last.triangles.at(corner / 3)[corner % 3], vertex < 4 ? vertex : vertex - 1);
  }
  EXPECT_LT(length(last.vertices.at(7) - now[8]), 1e-8);

  // PC2: a header of 32 bytes, and then floats, frame by frame.
  const std::string cache = written("pc2", 0);
  ASSERT_EQ(cache.size(), 32 + 6 * 8 * 12);
  EXPECT_EQ(cache.substr(0, 20), std::string("POINTCACHE2\0\1\0\0\0\10\0\0\0", 20));
  EXPECT_EQ(cache.substr(20, 12), std::string("\0\0\0\0\0\0\x80\x3f\6\0\0\0", 12));
  Vec3 corner;
  std::memcpy(&corner, cache.data() + cache.size() - sizeof(corner), sizeof(corner));
  EXPECT_LT(length(corner.as<double>() - now[8]), 1e-6);
  EXPECT_THAT(written("pvd", 0), HasSubstr(R"(timestep="0.05" part="0" file="a&#38;b-0005.vtu")"));
  EXPECT_THAT(written("pvd", 1), HasSubstr(R"(NumberOfPoints="9" NumberOfCells="4")"));
}

TEST(SolidExports, HoldTheSurfacesVerticesAloneAsBlenderImportsThem) {
  warpglass::Run run(scene_of("cloth", R"(
time = {step = 0.01, duration = 0.02}
material = [{name = "stuff"}]
body = [{shape = "block", size = [0.1, 0.1, 0.1], vertices = [4, 4, 4], material = "stuff"}]
)"),
                     Backend::cpu);
  run.advance_to();
  std::ostringstream cache;
  std::ostringstream mesh;
  run.capability<Replayable>()->animation("pc2", "a").at(0).write(cache);
  run.capability<Replayable>()->animation("pc2", "a").at(1).write(mesh);

  constexpr std::size_t on_surface = 4 * 4 * 4 - 2 * 2 * 2;
  const ScratchFolder folder;
  const Mesh first = read_simulation_mesh(folder.write("a.obj", mesh.str()));
  ASSERT_EQ(first.vertices.size(), on_surface);
  ASSERT_EQ(cache.str().size(), 32 + 3 * on_surface * sizeof(Vec3));
  for (std::size_t i = 0; i < on_surface; ++i) {
    Vec3 cached;
    std::memcpy(&cached, cache.str().data() + 32 + i * sizeof(cached), sizeof(cached));
    EXPECT_LT(length(cached.as<double>() - first.vertices[i]), 1e-6) << i;
  }
}

TEST_F(BodyFiles, APlyKeepsItsDoublesAndItsCornersUvs) {
  const Mesh mesh = read_simulation_mesh(
      folder.write("a.PLY",
                   "ply\nformat ascii 1.0\nelement vertex 4\nproperty double x\nproperty double y\nproperty "
                   "double z\nelement face 1\n"
                   "property list uchar int vertex_indices\nproperty list uchar float texcoord\nend_header\n"
                   "0 0 0\n0 0 1\n1.000000001 0 1\n1 0 0\n4 3 2 1 0 8 0 0 0 1 1 1 0.5 0\n"));
  EXPECT_EQ(mesh.vertices.at(2).x, 1.000000001);
  ASSERT_EQ(mesh.triangles.size(), 2);
  for (int corner = 0; corner < 6; ++corner) {
    EXPECT_EQ(mesh.triangle_uvs.at(corner / 3)[corner % 3], 3 - mesh.triangles[corner / 3][corner % 3]);
  }
  EXPECT_EQ(mesh.uvs.at(3)[0], 0.5);
}

TEST_F(BodyFiles, GmshAndTetgenGiveOneSolid) {
  const std::string nodes = "1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n";
  folder.write("a.node", "# by hand\n4 3 0 0\n" + nodes);
  const auto raw = [](auto... values) {
    return (std::string(reinterpret_cast<const char*>(&values), sizeof(values)) + ...);
  };
  const std::vector<std::pair<std::string, std::string>> all{
      {"a.ele", "1 4 0\n1 1 2 3 4\n"},
      {"b.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n" + nodes +
                    "$EndNodes\n$Elements\n2\n1 2 2 0 1 1 2 3\n2 4 2 0 1 1 2 3 4\n$EndElements\n"},
      {"c.msh",
       "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n2 4 7 30\n0 1 0 1\n30\n0 0 0\n3 1 0 3\n7\n8\n9\n1 0 "
       "0\n0 1 0\n0 0 1\n$EndNodes\n"
       "$Elements\n1 1 1 1\n3 1 4 1\n1 30 7 8 9\n$EndElements\n"},
      {"d.msh", "$MeshFormat\n2.2 1 8\n" + raw(1) + "\n$EndMeshFormat\n$Nodes\n4\n" +
                    raw(1, 0.0, 0.0, 0.0, 2, 1.0, 0.0, 0.0, 3, 0.0, 1.0, 0.0, 4, 0.0, 0.0, 1.0) +
                    "\n$EndNodes\n$Elements\n1\n" + raw(4, 1, 0, 1, 1, 2, 3, 4) + "\n$EndElements\n"}};
  for (const auto& [name, text] : all) {
    const Outcome outcome = finish(scene_with(name, text), Backend::cpu);
    EXPECT_THAT(outcome.dataset("/elements"), ElementsAre(0, 1, 2, 3)) << name;
    EXPECT_THAT(outcome.dataset("/rest_positions"), ElementsAre(0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1)) << name;
    for (std::size_t size = 0; size + 14 < text.size() && name != "a.ele"; ++size) {
      EXPECT_THROW(read_simulation_mesh(folder.write("cut.msh", text.substr(0, size))), InputError)
          << name << size;
    }
  }
}

TEST_F(BodyFiles, FlawsWorkOrNameTheirElement) {
  const std::string square = std::string(four_corners) + "f 1 2 3\nf 1 3 4\n";
  EXPECT_THAT(said_of(square + "f 3 2 1\n"), HasSubstr(".obj:7: face 3 repeats another"));
  EXPECT_THAT(said_of(square + "v 0 0 0\nf 1 5 2\n"), HasSubstr(":8: face 3 has two corners at one place"));
  EXPECT_THAT(said_of(square + "v 0.5 1 0.5\nf 1 3 5\n"),
              HasSubstr(":8: face 3 shares an edge with two or more others"));
  EXPECT_THAT(said_of(square + "v -0.001 0 0.5\nf 1 5 2\n"),
              ::testing::EndsWith(
                  ":8: face 3 is a sliver, which slows the solver and shortens an explicit time step"));
  EXPECT_THAT(said_of(square + "v 0 0 0.5\nf 1 5 2\n"), HasSubstr(":8: face 3 is flat"));
  EXPECT_THAT(said_of(square + "f 1 2 9\n"), HasSubstr(":7: a face names vertex 9, and the file has 4"));
  EXPECT_THAT(said_of("v 0 nan 0\n"), HasSubstr(":1: a coordinate must be finite"));
  EXPECT_THAT(said_of("v 0,5 0 0\n"), HasSubstr("the decimal mark is a point"));

  const std::string gmsh =
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 "
      "1\n$EndNodes\n$Elements\n1\n";
  EXPECT_THAT(said_of(gmsh + "17 4 0 1 3 2 4\n$EndElements\n", ".msh"),
              ::testing::EndsWith(":13: tetrahedron 17 is inside out, and has been turned"));
  EXPECT_THAT(said_of(gmsh + "17 5 0 1 2 3 4 1 2 3 4\n$EndElements\n", ".msh"),
              HasSubstr(":13: element 17 is a hexahedron"));
  EXPECT_THAT(said_of("999999999999 3 0 0\n", ".node"), HasSubstr(":1: it is cut short"));
}

TEST_F(BodyFiles, MillimetresAreSuspectedAndCanBeNamed) {
  const std::string large = "v 0 0 0\nv 0 0 500\nv 500 0 0\nf 1 2 3\n";
  EXPECT_THAT(
      said_of(large),
      HasSubstr("500 m across. If its file is in centimetres or millimetres, set units = \"cm\" for 5 m"));
  const Outcome outcome = finish(scene_with("mm.obj", large, {"body.0.units=mm"}), Backend::cpu);
  EXPECT_EQ(outcome.vectors("/rest_positions").at(1), (Vec3d{0, 0, 0.5}));
  EXPECT_THAT(outcome.warnings, ::testing::IsEmpty());
}

}  // namespace
}  // namespace warpglass::test
