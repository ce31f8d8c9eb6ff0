#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <fmt/format.h>

#include "compute/core/capabilities/still_image.hpp"
#include "compute/io/image/picture_file.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "tests/support/models.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr auto one_square = R"("nodes": [{"mesh": 0}], "materials": [{}])";

class ModelFiles : public ::testing::Test {
 protected:
  /// Reads bytes from a new file each time, since files are cached.
  std::shared_ptr<const Model> read(const std::string& extension, const std::string& bytes) {
    return read_model_file(folder.write(fmt::format("model{}.{}", ++files_, extension), bytes));
  }

  std::string validation_error(const std::string& extension, const std::string& bytes) {
    try {
      read(extension, bytes);
      return "accepted";
    } catch (const InputError& error) {
      return error.what();
    }
  }

  static double area_of(const Model& model) {
    double sum = 0;
    for (const ModelPart& part : model.parts) {
      const ModelMesh& mesh = model.meshes[part.mesh];
      for (const Vec3i corners : mesh.triangles) {
        const auto at = [&](int corner) {
          return part.placement.point(mesh.vertices[corners[corner]].position.as<double>());
        };
        sum += 0.5 * length(cross(at(1) - at(0), at(2) - at(0)));
      }
    }
    return sum;
  }

  ScratchFolder folder;

 private:
  int files_ = 0;
};

TEST_F(ModelFiles, EveryFormatGivesTheSameOctahedron) {
  ModelMesh mesh = ball_mesh(1);
  mesh.vertices.front().position.x = std::bit_cast<float>(0x0aU);  // its first byte is a line feed
  std::string obj = "\xef\xbb\xbf# made by hand\r\n";
  std::string stl = "SOLID ball\n";
  for (const Vec3i corners : mesh.triangles) {
    stl += "FACET NORMAL 0 0 0\nOUTER LOOP\n";
    for (int corner = 0; corner < 3; ++corner) {
      const Vec3 at = mesh.vertices[corners[corner]].position;
      obj += fmt::format("  V\t{:f} {:f} {:f} 1.0\r\n", at.x, at.y, at.z);
      stl += fmt::format("VERTEX {:E} {:E} {:E}\n", at.x, at.y, at.z);
    }
    obj += "\r\nf -3 -2 \\\r\n -1 # a face\r\n";
    stl += "ENDLOOP\nENDFACET\n";
  }
  for (const auto& [extension, bytes] : {std::pair{"OBJ", obj},
                                         {"ply", binary_ply(mesh)},
                                         {"ply", binary_ply(mesh, std::endian::big)},
                                         {"stl", binary_stl(mesh)},
                                         {"stl", stl + "ENDSOLID"}}) {
    const auto model = read(extension, bytes);
    EXPECT_NEAR(area_of(*model), 4 * std::sqrt(3), 1e-6) << extension;
    EXPECT_THAT(model->notes, IsEmpty()) << extension;
  }
}

TEST_F(ModelFiles, AConcavePolygonKeepsItsAreaAndDegenerateFacesAreListed) {
  const auto obj = read("obj",
                        "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nv nan 0 0\nf 1 2 3 4 5 6\nf 1 "
                        "1 2\nf 1 2 7\nl 1 2\n");
  EXPECT_DOUBLE_EQ(area_of(*obj), 3);
  EXPECT_THAT(obj->notes,
              ElementsAre(HasSubstr("lines"), HasSubstr("degenerate"), HasSubstr("not a number")));
  const auto ply =
      read("ply",
           "ply\r\nformat ascii 1.0\r\nelement vertex 6\r\nproperty double x\r\nproperty double "
           "y\r\nproperty double z\r\n"
           "element face 1\r\nproperty list uchar int vertex_index\r\nend_header\r\n"
           "2 1 1e9\r\n1 1 1e9\r\n1 2 1e9\r\n0 2 1e9\r\n0 0 1e9\r\n2 0 1e9\r\n6 0 1 2 3 4 5\r\n");
  EXPECT_DOUBLE_EQ(area_of(*ply), 3);
  EXPECT_EQ(ply->bounds().low.z, 1e9);
}

TEST_F(ModelFiles, MissingNormalsAreMadeWithTheCreasesKept) {
  const auto cube = read("obj", cube_obj);
  EXPECT_EQ(cube->meshes.front().vertices.size(), 24);
  for (const ModelVertex& vertex : cube->meshes.front().vertices) {
    EXPECT_EQ(max_component(absolute(vertex.normal)), 1);
  }
}

TEST_F(ModelFiles, AFileThatIsCutAnywhereIsRefusedByName) {
  const ModelMesh mesh = ball_mesh(1);
  const std::string stl =
      "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 "
      "0\nendloop\nendfacet\nendsolid";
  for (const auto& [extension, bytes] : {std::pair{"ply", binary_ply(mesh)},
                                         {"stl", binary_stl(mesh)},
                                         {"stl", stl},
                                         {"glb", square_glb(one_square)}}) {
    for (std::size_t kept = 0; kept + 5 < bytes.size(); kept += 3) {
      EXPECT_THAT(validation_error(extension, bytes.substr(0, kept)),
                  HasSubstr(std::string(".") + extension + ":"))
          << kept;
    }
  }
}

TEST_F(ModelFiles, AFileThatContradictsItselfIsRefusedWithThePlace) {
  const auto glb_with = [](const std::string& from, const std::string& to) {
    std::string bytes = square_glb(one_square);
    return bytes.replace(bytes.find(from), from.size(), to);
  };
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
      "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n";
  const std::vector<std::array<std::string, 3>> cases{
      {"obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", ".obj:4: a face names vertex 9, and the file has 3"},
      {"obj", "v 0 0 0\nv 1 0 0\nf 1 2 -3\n", ".obj:3: \"-3\" does not name a vertex"},
      {"obj", "v 0 0 0\nv 1 0", ".obj:2: a vertex needs three numbers"},
      {"obj", "v 0 0 0\nv 1 0 0\n", "it has no faces"},
      {"obj", "v 0,5 0 0\n", "decimal mark"},
      {"ply", ply + "3 0 1 3\n", ".ply:13: face 1 of 1: it names vertex 3"},
      {"ply", ply + "3 0 1 2\n3 0 1 2\n", "more data than its header declares"},
      {"ply", "ply\nformat ascii 1.0\nelement vertex 2000000000\nproperty float x\nend_header\n",
       "cut short"},
      {"glb", glb_with(R"("count": 4, "type": "VEC3")", R"("count": 9, "type": "VEC3")"),
       "accessor 0 is empty, or runs past"},
      {"glb", glb_with(std::string("\2\0\3\0", 4), std::string("\2\0\4\0", 4)),
       "mesh 0: a triangle names vertex 4"},
      {"glb", glb_with(R"("material": 0)", R"("material": 7)"), "item 7 of its materials"},
      {"glb",
       square_glb(
           R"("materials": [{}], "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0, "children": [0]}])"),
       "its own ancestor"},
      {"gltf", R"({"asset": {"version": "2.0"}, "buffers": [{"uri": "gone.bin", "byteLength": 4}]})",
       "gone.bin is missing"},
      {"gltf", R"({"asset": {"version": 1}})", "only version 2"},
      {"glb", std::string("glTF\1\0\0\0\xff\0\0\0", 12), "only version 2"},
      {"gltf", std::string(100'000, '['), "nested"},
      {"fbx", "", "must end in"}};
  for (const auto& [extension, bytes, message] : cases) {
    EXPECT_THAT(validation_error(extension, bytes), HasSubstr(message));
  }
}

TEST_F(ModelFiles, WhatIsMissingIsListedAndFoundOnceItArrives) {
  const std::string path =
      folder.write("shed.obj", "mtllib my paint.mtl\nusemtl old wood\n" + std::string(cube_obj));
  EXPECT_THAT(read_model_file(path)->notes, ElementsAre("the material file my paint.mtl is missing"));
  folder.write("my paint.mtl", "newmtl old wood\nKd 0.25\nmap_Kd -s 2 2 1 wood.jpg\nbump wood.png\n");
  const auto model = read_model_file(path);
  EXPECT_THAT(model->notes, ElementsAre("the texture wood.jpg is missing", HasSubstr("bump")));
  EXPECT_EQ(model->materials.front().color, (Vec3{0.25F, 0.25F, 0.25F}));
}

TEST_F(ModelFiles, ADracoMeshIsDecodedAndACutOneIsRefused) {
  const ModelMesh octahedron = ball_mesh(1);
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(8);
  const int positions = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  for (draco::FaceIndex face(0); face < 8; ++face) {
    const auto corner = [&](int k) {
      return &octahedron.vertices[octahedron.triangles[face.value()][k]].position;
    };
    builder.SetAttributeValuesForFace(positions, face, corner(0), corner(1), corner(2));
  }
  draco::EncoderBuffer encoded;
  ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &encoded).ok());
  folder.write("draco.bin", std::string(encoded.data(), encoded.size()));

  const auto gltf = [](std::size_t bytes) {
    return fmt::format(
        R"({{"asset": {{"version": "2.0"}}, "extensionsRequired": ["KHR_draco_mesh_compression"],
      "buffers": [{{"uri": "draco.bin", "byteLength": {0}}}], "bufferViews": [{{"buffer": 0, "byteLength": {0}}}],
      "accessors": [{{"componentType": 5126, "type": "VEC3", "count": 6}},
                    {{"componentType": 5123, "type": "SCALAR", "count": 24}}],
      "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "indices": 1, "extensions":
        {{"KHR_draco_mesh_compression": {{"bufferView": 0, "attributes": {{"POSITION": 0}}}}}}}}]}}],
      "nodes": [{{"mesh": 0}}], "scenes": [{{"nodes": [0]}}]}})",
        bytes);
  };
  EXPECT_NEAR(area_of(*read("gltf", gltf(encoded.size()))), 4 * std::sqrt(3), 1e-6);
  EXPECT_THAT(validation_error("gltf", gltf(encoded.size() / 2)),
              AllOf(HasSubstr(".gltf"), HasSubstr("mesh 0: its Draco data cannot be decoded")));
}

TEST_F(ModelFiles, GltfNodesNestAndShareTheirMesh) {
  const auto model = read(
      "glb",
      square_glb(
          R"("materials": [{}], "extensionsUsed": ["KHR_materials_iridescence"], "scenes": [{"nodes": [0]}], "nodes": [
{"translation": [1e7, 0, 0], "rotation": [0, 0, 0.7071067811865476, 0.7071067811865476], "children": [1, 2]},
{"mesh": 0, "scale": [3, 1, 1]}, {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5.25, 0, 2, 1]}])"));
  EXPECT_EQ(model->meshes.size(), 1);
  EXPECT_LT(length(model->bounds().low - Vec3d{1e7 - 1, -3, 0}) +
                length(model->bounds().high - Vec3d{1e7 + 1, 6.25, 2}),
            1e-6);
  EXPECT_THAT(model->notes, ElementsAre("ignored the extension KHR_materials_iridescence"));
}

TEST_F(ModelFiles, APanoramaInRadiancesFormatHasItsValuesAndACutOneIsRefused) {
  const std::string bytes =
      "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x40\x20\x83\x40\x40\x40\x80";
  EXPECT_THAT(read_linear_picture(folder.write("sky.hdr", bytes)).pixels,
              ElementsAre(Vec3{4, 2, 1}, Vec3{0.25F, 0.25F, 0.25F}));
  const std::string cut = folder.write("cut.hdr", bytes.substr(0, bytes.size() - 3));
  EXPECT_THAT(refusal("raytracer", fmt::format("environment = {{kind = 'image', file = '{}'}}", cut)),
              AllOf(HasSubstr("cut.hdr"), HasSubstr("cut short")));
}

struct ModelLooks : OnEachBackend {
  /// The square fills two by two pixels.
  Outcome look_at(const std::string& name, const std::string& bytes, const Overrides& overrides = {}) const {
    return finish(scene_of("raytracer",
                           fmt::format(R"(image = {{width = 2, height = 2}}
camera = {{position = [0, 0, 1], look_at = [0, 0, 0], fov_degrees = 90}}
environment.radiance = [1, 1, 1]
object = [{{shape = "mesh", file = '{}'}}])",
                                       folder.write(name, bytes)),
                           overrides),
                  GetParam());
  }

  static void expect_colors(const std::vector<Vec3d>& actual, const std::vector<Vec3d>& expected) {
    for (std::size_t i = 0; i < expected.size(); ++i) {
      EXPECT_LT(length(actual.at(i) - expected[i]), 2e-3) << "pixel " << i;
    }
  }

  ScratchFolder folder;
};

INSTANTIATE_TEST_SUITE_P(On, ModelLooks, ::testing::Values(Backend::cpu, Backend::cuda), backend_label);

TEST_P(ModelLooks, AnObjsTextureIsUprightAndFoundDespiteItsWindowsPath) {
  write_quarters_png(folder, "maps/quarters.png");
  folder.write("Paint.mtl", "newmtl paint\r\nKd 0.5 1 1\r\nmap_Kd C:\\Users\\me\\Maps\\QUARTERS.PNG\r\n");
  const Outcome outcome = look_at("square.obj",
                                  "mtllib .\\paint.MTL\nusemtl paint\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 "
                                  "0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n");
  expect_colors(outcome.vectors("/radiance"), {{0.5, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0.5, 1, 1}});
  EXPECT_THAT(outcome.warnings, IsEmpty());
}

TEST_P(ModelLooks, GltfTexturesColourGlowCutAndTiltTheSurface) {
  write_quarters_png(folder, "the quarters.png");
  auto with = [&, count = 0](const std::string& material, const Overrides& overrides = {}) mutable {
    return look_at(
        fmt::format("{}.glb", ++count),
        square_glb(
            R"("nodes": [{"mesh": 0}], "images": [{"uri": "the%20quarters.png"}], "textures": [{"source": 0}], "materials": [{)" +
            material + "}]"),
        overrides);
  };
  const Outcome masked =
      with(R"("alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}})");
  expect_colors(masked.vectors("/albedo"), {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {}});
  EXPECT_TRUE(std::isinf(masked.dataset("/depth").back()));

  const Overrides dark{"environment.radiance=[0, 0, 0]"};
  expect_colors(
      with(
          R"("emissiveFactor": [1, 1, 0.5], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
"emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0]}}})",
          dark)
          .vectors("/radiance"),
      {{0, 4, 0}, {4, 0, 0}, {4, 4, 2}, {0, 0, 2}});
  // Blue alone is (-1, -1, 1), and white (1, 1, 1).
  const std::vector<Vec3d> normals = with(R"("normalTexture": {"index": 0})").vectors("/normal");
  expect_colors({normals[2], normals[3]}, {normalized(Vec3d{-1, -1, 1}), normalized(Vec3d{1, 1, 1})});
  const Outcome veiled = with(
      R"("alphaMode": "BLEND", "extensions": {"KHR_materials_unlit": {}}, "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 0.25]})",
      {"render.samples=20000"});
  EXPECT_NEAR(veiled.dataset("/radiance").front(), 0.75, 0.015);
}

TEST_P(ModelLooks, VertexColoursAreBlendedAndPointsBecomeSpheres) {
  const auto ply = [](int faces) {
    return fmt::format(
        "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float "
        "z\nproperty uchar red\n"
        "property uchar green\nproperty uchar blue\nelement face {}\nproperty list uchar int "
        "vertex_indices\nend_header\n"
        "-.5 -.5 0 255 0 0\n.5 -.5 0 0 188 0\n.5 .5 0 0 188 0\n-.5 .5 0 255 0 0\n{}",
        faces, faces > 0 ? "4 0 1 2 3\n" : "");
  };
  expect_colors(look_at("square.ply", ply(1), {"object.0.scale=2"}).vectors("/albedo"),
                {{0.75, 0.25 * 0.503, 0}, {0.25, 0.75 * 0.503, 0}});
  const Outcome cloud = look_at("cloud.ply", ply(0), {"object.0.point_radius=0.25"});
  expect_colors(cloud.vectors("/albedo"), {{1, 0, 0}, {0, 0.503, 0}});
  EXPECT_NEAR(cloud.dataset("/depth").front(), std::sqrt(1.5) - 0.25, 1e-5);
}

TEST_P(ModelLooks, ABareModelOfAnySizeAndPlaceIsFramedAndLit) {
  for (const auto& [size, place] : {std::pair{1e-4F, 0.0F}, {1.0F, 1e5F}, {1e9F, 0.0F}}) {
    ModelMesh ball = ball_mesh(4);
    for (ModelVertex& vertex : ball.vertices) {
      vertex.position = size * vertex.position + Vec3{place, 0, 0};
    }
    Scene scene = load_scene(folder.write(fmt::format("{}.STL", size), binary_stl(ball)));
    scene.type().still_image->resize(scene, 32, 18);
    const Outcome outcome = finish(scene, GetParam());
    const std::vector<double> depths = outcome.dataset("/depth");
    EXPECT_TRUE(
        std::all_of(depths.begin(), depths.begin() + 32, [](double depth) { return std::isinf(depth); }));
    EXPECT_GT(std::count_if(depths.begin(), depths.end(), [](double depth) { return std::isfinite(depth); }),
              60);
    EXPECT_THAT(outcome.vectors("/radiance")[9 * 32 + 16].y, AllOf(::testing::Gt(0.3), ::testing::Lt(1)));
  }
}

}  // namespace
}  // namespace warpglass::test
