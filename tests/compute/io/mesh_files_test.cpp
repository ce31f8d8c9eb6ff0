// Every simulation reads a mesh through the same reader, so each must accept the same spellings.

#include <fmt/format.h>

#include <regex>

#include "compute/io/mesh/closed_mesh.hpp"
#include "compute/io/model/model.hpp"
#include "tests/support/models.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

constexpr auto tetrahedron_obj = R"(v 0 0 0
v 0.5 0 0
v 0 0.5 0
v 0 0 10.5
f 1 3 2
f 1 2 4
f 2 3 4
f 3 1 4
)";
constexpr double tetrahedron_volume = 0.5 * 0.5 * 10.5 / 6;

template <class PositionOf>
double enclosed_volume(const std::vector<Vec3i>& triangles, const PositionOf& position_of) {
  double sum = 0;
  for (const Vec3i corners : triangles) {
    sum += dot(position_of(corners.x), cross(position_of(corners.y), position_of(corners.z))) / 6;
  }
  return sum;
}

/// The volume that a file encloses for the field solver, the cloth and the ray tracer.
std::array<double, 3> volumes_in(const std::string& path) {
  const auto closed = read_closed_mesh(path);
  const Mesh shell = read_simulation_mesh(path);
  const auto model = read_model_file(path);
  double drawn = 0;
  for (const ModelPart& part : model->parts) {
    const ModelMesh& mesh = model->meshes[part.mesh];
    drawn += enclosed_volume(
        mesh.triangles, [&](int i) { return part.placement.point(mesh.vertices[i].position.as<double>()); });
  }
  return {enclosed_volume(closed->triangles, [&](int i) { return closed->vertices[i]; }),
          enclosed_volume(shell.triangles, [&](int i) { return shell.vertices[i]; }), drawn};
}

std::string respelled(const std::string& text, const char* pattern, const char* replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

TEST(MeshFiles, EverySimulationReadsEachSpellingOfAnObj) {
  const ScratchFolder folder;
  int count = 0;
  for (const auto& [pattern, replacement] : {std::pair{"\n", "\n  \t"},
                                             {"\n", " # a comment\n"},
                                             {"\n", "\r\n\r\n"},
                                             {"\n", "\r"},
                                             {" 0\\.5", " .5"},
                                             {" 0\\.5", " +5e-1"},
                                             {"10\\.5", "1.05D+01"},
                                             {"f 1 2", "f 1 \\\n2"},
                                             {"f 1 2 4", "f -4 -3 -1"},
                                             {"f 1 2 4", "vn nan nan nan\nf 1//1 2//1 4//1"}}) {
    const std::string text = respelled(tetrahedron_obj, pattern, replacement);
    EXPECT_THAT(volumes_in(folder.write(fmt::format("{}.OBJ", ++count), text)),
                ::testing::Each(::testing::DoubleNear(tetrahedron_volume, 1e-6)))
        << text;
  }
}

TEST(MeshFiles, EverySimulationIgnoresTheNormalsOfAnStl) {
  const ScratchFolder folder;
  const Mesh mesh = read_simulation_mesh(folder.write("clean.obj", tetrahedron_obj));
  std::string text = "solid vertex\n";
  for (const Vec3i corners : mesh.triangles) {
    text += "  FACET normal nan -1.#IND00 NaN\n    outer loop\n";
    for (int k = 0; k < 3; ++k) {
      const Vec3d point = mesh.vertices[corners[k]];
      text += fmt::format("      vertex {} {} {}\n", point.x, point.y, point.z);
    }
    text += "    endloop\n  endfacet\n";
  }
  EXPECT_THAT(volumes_in(folder.write("nan.stl", respelled(text, "10\\.5", "1.05d1") + "endsolid\n")),
              ::testing::Each(::testing::DoubleNear(tetrahedron_volume, 1e-6)));
}

TEST(MeshFiles, AMalformedNumberIsRefusedWithItsLine) {
  const ScratchFolder folder;
  int count = 0;
  for (const char* number : {"10,5", "10.5mm", "1.05x1", "--10"}) {
    const std::string path =
        folder.write(fmt::format("{}.obj", ++count), respelled(tetrahedron_obj, "10\\.5", number));
    const auto names_line = ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(path + ":4:"));
    EXPECT_THAT([&] { read_closed_mesh(path); }, names_line);
    EXPECT_THAT([&] { read_simulation_mesh(path); }, names_line);
    EXPECT_THAT([&] { read_model_file(path); }, names_line);
  }
}

/// The signed area in the x-y plane of a glTF primitive. Its buffer holds a unit square as normalized 16-bit
/// positions, in a strip's order, and then a sparse index and value that move the last corner to (1, 0.5).
double gltf_area(const ScratchFolder& folder, const std::string& primitive, const std::string& sparse) {
  const std::array<std::uint16_t, 22> words{0, 0,     0,     0, 65535, 0, 0, 0,     0,     65535, 0,
                                            0, 65535, 65535, 0, 0,     3, 0, 65535, 32768, 0,     0};
  folder.write("square.bin", {reinterpret_cast<const char*>(words.data()), sizeof(words)});
  const std::string json = R"({"asset": {"version": "2.0"}, "extensionsRequired": ["KHR_mesh_quantization"],
"buffers": [{"uri": "square.bin", "byteLength": 44}],
"bufferViews": [{"buffer": 0, "byteLength": 32, "byteStride": 8}, {"buffer": 0, "byteOffset": 32, "byteLength": 2},
  {"buffer": 0, "byteOffset": 36, "byteLength": 6}],
"accessors": [{"bufferView": 0, "componentType": 5123, "normalized": true, "count": 4, "type": "VEC3")" +
                           sparse + R"(}], "nodes": [{"mesh": 0}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, )" +
                           primitive + "}]}]}";
  const auto model = read_model_file(folder.write(fmt::format("{}.gltf", folder.names().size()), json));
  const ModelMesh& mesh = model->meshes.at(0);
  double area = 0;
  for (const Vec3i corners : mesh.triangles) {
    const Vec3 first = mesh.vertices[corners.x].position;
    area +=
        0.5 * cross(mesh.vertices[corners.y].position - first, mesh.vertices[corners.z].position - first).z;
  }
  return area;
}

TEST(MeshFiles, GltfStripsFansAndSparseQuantizedAccessorsFollowTheStandard) {
  const ScratchFolder folder;
  const std::string sparse = R"(, "sparse": {"count": 1, "indices": {"bufferView": 1, "componentType": 5123},
"values": {"bufferView": 2}})";
  EXPECT_NEAR(gltf_area(folder, R"("mode": 5)", ""), 1, 1e-6) << "a strip's triangles wind alike";
  EXPECT_NEAR(gltf_area(folder, R"("mode": 5)", sparse), 0.75, 1e-4);
  EXPECT_NEAR(gltf_area(folder, R"("mode": 6)", sparse), 0, 1e-4) << "as a fan, the second winds backwards";
}

}  // namespace
}  // namespace warpglass::test
