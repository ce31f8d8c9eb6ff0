#include <fmt/format.h>
#include <meshoptimizer.h>
#include <webp/encode.h>

#include <nlohmann/json.hpp>

#include "compute/core/capabilities/still_image.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "tests/support/models.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

/// A glTF file with a square from -1 to 1 in x and y, under a white sky, which a test adds to.
class GltfFeatures : public OnEachBackend {
 protected:
  using Json = nlohmann::json;

  GltfFeatures() {
    attributes()["POSITION"] = accessor("VEC3", {-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0});
    attributes()["NORMAL"] = accessor("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1});
    attributes()["TEXCOORD_0"] = accessor("VEC2", {0, 1, 1, 1, 0, 0, 1, 0});
  }

  Json& primitive() { return gltf["meshes"][0]["primitives"][0]; }
  Json& attributes() { return primitive()["attributes"]; }
  Json& material() { return gltf["materials"][0]; }

  template <class T>
  Json range_of(const std::vector<T>& values) {
    const Json range{{"buffer", 0}, {"byteOffset", bytes_.size()}, {"byteLength", values.size() * sizeof(T)}};
    bytes_.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    bytes_.append(3 - (bytes_.size() + 3) % 4, '\0');
    return range;
  }

  std::size_t add(const char* list, const Json& item) {
    gltf[list].push_back(item);
    return gltf[list].size() - 1;
  }

  std::size_t accessor(const std::string& type, const std::vector<float>& values) {
    const std::size_t width = type == "SCALAR" ? 1 : type.back() - '0';
    return add("accessors", {{"bufferView", add("bufferViews", range_of(values))},
                             {"componentType", 5126},
                             {"type", type},
                             {"count", values.size() / width}});
  }

  /// A texture of one row of pixels, in WebP.
  Json texture(const std::vector<Rgba>& pixels) {
    std::uint8_t* encoded = nullptr;
    const auto width = static_cast<int>(pixels.size());
    const std::size_t size = WebPEncodeLosslessRGBA(&pixels[0].r, width, 1, 4 * width, &encoded);
    const std::size_t image =
        add("images", {{"bufferView", add("bufferViews", range_of(std::vector(encoded, encoded + size)))}});
    WebPFree(encoded);
    return {{"index", add("textures", {{"extensions", {{"EXT_texture_webp", {{"source", image}}}}}})}};
  }

  std::string write() {
    const std::string name = std::to_string(++files_);
    gltf["buffers"][0] = {{"uri", name + ".bin"}, {"byteLength", bytes_.size()}};
    folder_.write(name + ".bin", bytes_);
    return folder_.write(name + ".gltf", gltf.dump());
  }

  /// The pixel that looks down the z axis from z = 5.
  Outcome look(const Overrides& overrides = {}) {
    return finish(
        scene_of(
            "raytracer",
            fmt::format(
                "image = {{width = 1, height = 1}}\ncamera = {{position = [0, 0, 5], fov_degrees = 0.001}}\n"
                "environment.radiance = [1, 1, 1]\nobject = [{{shape = 'mesh', file = '{}'}}]",
                write()),
            overrides),
        GetParam());
  }

  double depth(const Overrides& overrides = {}) { return look(overrides).dataset("/depth").front(); }

  Json gltf = Json::parse(R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
    "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {"KHR_materials_specular": {"specularFactor": 0}}}],
    "meshes": [{"primitives": [{"mode": 5, "material": 0}]}]})");

 private:
  ScratchFolder folder_;
  std::string bytes_;
  int files_ = 0;
};

INSTANTIATE_TEST_SUITE_P(On, GltfFeatures, ::testing::Values(Backend::cpu, Backend::cuda), backend_label);

TEST_P(GltfFeatures, MeshoptVerticesAndIndicesAreDecodedAndDamageIsRefused) {
  const auto compressed = [&](std::vector<unsigned char> data, std::size_t size, const Json& more) {
    data.resize(size);
    Json extension = range_of(data);
    extension.update(more);
    return add("bufferViews",
               {{"buffer", 1}, {"byteLength", 48}, {"extensions", {{"EXT_meshopt_compression", extension}}}});
  };
  const std::array<float, 12> corners{-1, -1, 2, 1, -1, 2, -1, 1, 2, 1, 1, 2};
  const std::array<unsigned, 6> indices{0, 1, 2, 2, 1, 3};
  std::array<float, 12> filtered{};
  meshopt_encodeFilterExp(filtered.data(), 4, 12, 16, corners.data());
  std::vector<unsigned char> data(1000);
  std::size_t size = meshopt_encodeVertexBuffer(data.data(), data.size(), filtered.data(), 4, 12);
  const std::size_t view = compressed(
      data, size, {{"mode", "ATTRIBUTES"}, {"filter", "EXPONENTIAL"}, {"count", 4}, {"byteStride", 12}});
  gltf["accessors"][0]["bufferView"] = view;
  size = meshopt_encodeIndexBuffer(data.data(), data.size(), indices.data(), indices.size());
  primitive()["mode"] = 4;
  primitive()["indices"] =
      add("accessors",
          {{"bufferView", compressed(data, size, {{"mode", "TRIANGLES"}, {"count", 6}, {"byteStride", 2}})},
           {"componentType", 5123},
           {"type", "SCALAR"},
           {"count", 6}});
  gltf["buffers"][1] = {{"byteLength", 60},
                        {"extensions", {{"EXT_meshopt_compression", {{"fallback", true}}}}}};
  EXPECT_NEAR(depth(), 3, 1e-5);

  Json& extension = gltf["bufferViews"][view]["extensions"]["EXT_meshopt_compression"];
  extension["byteLength"] = 20;
  EXPECT_THAT([&] { depth(); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("its meshopt data is damaged")));
  extension["byteStride"] = 6;
  EXPECT_THAT([&] { depth(); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("do not go together")));
}

TEST_P(GltfFeatures, TangentsOrientANormalMapEvenInAMirroredNode) {
  material()["normalTexture"] = texture({{255, 255, 255}});
  attributes()["TANGENT"] = accessor("VEC4", {0, 1, 0, -1, 0, 1, 0, -1, 0, 1, 0, -1, 0, 1, 0, -1});
  EXPECT_LT(length(look().vectors("/normal")[0] - normalized(Vec3d{1, 1, 1})), 1e-4);
  gltf["nodes"][0]["scale"] = {-1, 1, 1};
  EXPECT_LT(length(look().vectors("/normal")[0] - normalized(Vec3d{-1, 1, 1})), 1e-4);
}

TEST_P(GltfFeatures, ASecondSetOfCoordinatesAndVertexAlphaCount) {
  attributes()["TEXCOORD_1"] = accessor("VEC2", {0.75, 0, 0.75, 0, 0.75, 0, 0.75, 0});
  material()["pbrMetallicRoughness"]["baseColorTexture"] = texture({{255, 0, 0}, {0, 255, 0}});
  material()["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = 1;
  attributes()["COLOR_0"] = accessor("VEC4", {1, 1, 1, 0, 1, 1, 1, 0.5, 1, 1, 1, 0, 1, 1, 1, 0.5});
  EXPECT_LT(length(look().vectors("/radiance")[0] - Vec3d{0, 1, 0}), 1e-4);
  material()["alphaMode"] = "BLEND";
  EXPECT_NEAR(look({"render.samples=20000"}).dataset("/radiance").front(), 0.75, 0.015);
}

TEST_P(GltfFeatures, MorphTargetsAndASkinArePosedAtTheTime) {
  primitive()["targets"][0]["POSITION"] = accessor("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1});
  gltf["meshes"][0]["weights"] = {0.5};
  EXPECT_NEAR(depth(), 4.5, 1e-5);

  attributes()["JOINTS_0"] = accessor("VEC4", std::vector<float>(16));
  attributes()["WEIGHTS_0"] = accessor("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
  gltf["nodes"] =
      Json::parse(R"([{"mesh": 0, "skin": 0, "scale": [0.01, 0.01, 0.01]}, {"translation": [0, 0, 1]}])");
  gltf["skins"][0]["joints"] = {1};
  gltf["animations"][0] = Json::parse(
      R"({"name": "turn", "channels": [{"sampler": 0, "target": {"node": 1, "path": "rotation"}}]})");
  gltf["animations"][0]["samplers"][0] = {
      {"input", accessor("SCALAR", {0, 3})},
      {"output", accessor("VEC4", {0, 0, 0, 1, 0, 0.70710678F, 0, 0.70710678F})}};
  EXPECT_NEAR(depth(), 3.5, 1e-5);
  const Outcome turned = look({"render.time=1"});
  EXPECT_NEAR(turned.dataset("/depth").front(), 4 - 0.5 / std::cos(pi / 6), 1e-5);
  EXPECT_LT(length(turned.vectors("/normal")[0] - Vec3d{0.5, 0, std::cos(pi / 6)}), 1e-5);
  EXPECT_NEAR(depth({"render.time=1", "object.0.animation=none"}), 3.5, 1e-5);
  EXPECT_THROW(depth({"object.0.animation=trun"}), InputError);
}

TEST_P(GltfFeatures, InstancesArePlacedWithinTheirNode) {
  gltf["nodes"][0]["scale"] = {2, 2, 2};
  gltf["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = {
      {"TRANSLATION", accessor("VEC3", {3, 0, 2, 3, 0, 1, 0, 0, -1})},
      {"SCALE", accessor("VEC3", {1, 1, 1, 4, 1, 1, 1, 1, 1})}};
  EXPECT_NEAR(depth(), 3, 1e-5);
}

TEST_P(GltfFeatures, ItsCameraAndLightsAreUsed) {
  gltf["cameras"] = Json::parse(R"([{"type": "perspective", "perspective": {"yfov": 0.001, "znear": 0.1}}])");
  gltf["extensions"]["KHR_lights_punctual"]["lights"] =
      Json::parse(R"([{"type": "point", "color": [1, 0, 0], "intensity": 8, "range": 4},
    {"type": "directional", "color": [0, 1, 0], "intensity": 3}, {"type": "spot", "color": [0, 0, 1], "intensity": 2, "spot": {}}])");
  gltf["nodes"].push_back({{"name", "near"}, {"camera", 0}, {"translation", {0, 0, 2}}});
  for (int light = 0; light < 3; ++light) {
    gltf["nodes"].push_back(
        {{"translation", {0, 0, 2}}, {"extensions", {{"KHR_lights_punctual", {{"light", light}}}}}});
  }
  for (const char* scale : {"object.0.scale=1", "object.0.scale=0.1"}) {
    const Outcome lit = look({"environment.radiance=[0, 0, 0]", scale});
    EXPECT_LT(length(pi * lit.vectors("/radiance")[0] - Vec3d{2 * (1 - 1 / 16.0), 3, 0.5}), 1e-3);
  }
  EXPECT_EQ(look({"environment.radiance=[0, 0, 0]", "object.0.lights=false"}).vectors("/radiance")[0],
            Vec3d{});
  EXPECT_NEAR(depth({"camera.from_model=near", "object.0.scale=2"}), 4, 1e-5);
  Scene bare = load_scene(write());
  bare.type().still_image->resize(bare, 1, 1);
  EXPECT_NEAR(finish(bare, GetParam()).dataset("/depth").front(), 2, 1e-5);
  EXPECT_EQ(bare.count("light"), 0);
}

TEST_P(GltfFeatures, LayersFollowTheirTextures) {
  material()["pbrMetallicRoughness"]["baseColorFactor"] = {0, 0, 0, 1};
  material()["extensions"]["KHR_materials_clearcoat"] = {{"clearcoatFactor", 1},
                                                         {"clearcoatTexture", texture({{51, 255, 255}})}};
  EXPECT_NEAR(look({"render.samples=1000000"}).dataset("/radiance").front(), 0.2 * 0.04, 2e-4);
}

TEST_P(GltfFeatures, AVolumeHasItsAttenuationColourAtItsDistance) {
  material() =
      Json::parse(R"({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0}, "extensions": {
    "KHR_materials_ior": {"ior": 1}, "KHR_materials_transmission": {"transmissionFactor": 1},
    "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 0.5, "attenuationColor": [1, 0.8, 0.6]}}})");
  gltf["nodes"].push_back({{"mesh", 0}, {"translation", {0, 0, -1}}, {"rotation", {0, 1, 0, 0}}});
  EXPECT_LT(length(look({"object.0.scale=2"}).vectors("/radiance")[0] - Vec3d{1, 0.64, 0.36}), 1e-4);
}

}  // namespace
}  // namespace warpglass::test
