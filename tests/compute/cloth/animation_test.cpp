#include <fmt/format.h>

#include <sstream>

#include "compute/core/capabilities/playback.hpp"
#include "compute/io/model/animated_mesh.hpp"
#include "tests/support/cloths.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

constexpr auto patch_on_animation = R"(
time = {step = 0.02, duration = 1.0}
forces.damping = 0
material = [{name = "c", thickness = 0.001}]
body = [{origin = [0, 0.0005, 0], size = [0.1, 0.1], vertices = [5, 5], material = "c"}]
collider = [{name = "tray", shape = "mesh", file = "", frame_rate = 2}]
)";

template <class T>
std::string raw_bytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), sizeof(T) * values.size()};
}

std::string pc2_file(int points, int samples, const std::vector<Vec3>& positions) {
  return std::string("POINTCACHE2") + '\0' + raw_bytes<int>({1, points}) + raw_bytes<float>({0, 1}) +
         raw_bytes<int>({samples}) + raw_bytes(positions);
}

/// A level tray that stretches along x away from its edge at x = -1, and rises.
std::vector<Vec3> tray_at(float time) {
  return {{-1, 0.1F * time, -1},
          {-1, 0.1F * time, 1},
          {1 + 0.2F * time, 0.1F * time, 1},
          {1 + 0.2F * time, 0.1F * time, -1}};
}

std::string quads_obj(const std::vector<Vec3>& corners) {
  std::string text;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    text += fmt::format("v {} {} {}\n{}", corners[i].x, corners[i].y, corners[i].z,
                        i % 4 == 3 ? "f -4 -3 -2 -1\n" : "");
  }
  return text;
}

class Animations : public OnEachBackend {
 protected:
  Scene with_tray(const std::string& animation, const Overrides& changes = {}) const {
    Scene scene = scene_of("cloth", patch_on_animation, changes);
    scene.set("collider.0.file", folder.write("tray.obj", quads_obj(tray_at(0))));
    scene.set("collider.0.animation", animation);
    return scene;
  }

  std::string tray_cache() const {
    std::vector<Vec3> samples;
    for (const float time : {0.0F, 0.5F, 1.0F}) {
      std::ranges::copy(tray_at(time), std::back_inserter(samples));
    }
    return folder.write("tray.PC2", pc2_file(4, 3, samples));
  }

  ScratchFolder folder;
};
INSTANTIATE_TEST_SUITE_P(On, Animations, ::testing::Values(Backend::cpu, Backend::cuda), backend_label);

TEST_P(Animations, FrictionFollowsASurfaceFromACacheOrASequence) {
  folder.write("t10.obj", quads_obj(tray_at(0.5)));
  folder.write("t11.obj", quads_obj(tray_at(1)));
  for (const std::string& animation : {tray_cache(), folder.write("t9.obj", quads_obj(tray_at(0)))}) {
    const Outcome outcome = watch_for_intersections(with_tray(animation), GetParam());
    // The surface under the patch's middle, 1.05 m from the still edge, moves at 0.105 m/s.
    EXPECT_LT(length(outcome.vectors("/velocities")[12] - Vec3d{0.105, 0.1, 0}), 0.004);
    EXPECT_NEAR(outcome.vectors("/positions")[12].y, 0.1005, 1e-4);
    EXPECT_THAT(outcome.warnings, IsEmpty());
  }
}

TEST_P(Animations, WaitLoopAndMoveAsTheSceneSays) {
  const auto height = [&](const Overrides& changes) {
    return finish(with_tray(tray_cache(), changes), GetParam()).vectors("/colliders/positions")[0].y;
  };
  const std::string aside = "body.0.origin=[5, 0, 0]";
  EXPECT_NEAR(height({aside, "collider.0.delay=0.3"}), 0.07, 1e-7);
  EXPECT_NEAR(height({aside, "collider.0.frame_rate=5"}), 0.1, 1e-7);
  // The fourth sample of a loop is its first again, so 5 frames on is its third.
  EXPECT_NEAR(height({aside, "collider.0.frame_rate=5.5", "collider.0.loop=true"}), 0.05, 1e-7);
  EXPECT_NEAR(height({aside, "collider.0.moves=[[1, 0, 2, 0]]"}), 2.1, 1e-7);
}

TEST_P(Animations, APinFollowsItsPointOfTheSurface) {
  const Overrides under{"body.0.origin=[0, -0.01, 0]",
                        "pin.0={shape = 'vertices', vertices = [0], follows = 'tray'}"};
  EXPECT_LT(length(finish(with_tray(tray_cache(), under), GetParam()).vectors("/positions")[0] -
                   Vec3d{0.1, 0.09, 0}),
            1e-6);

  Scene rigid = with_tray("", under);
  rigid.set("collider.0.moves", Numbers{1, 0.3, 0, 0});
  EXPECT_LT(length(finish(rigid, GetParam()).vectors("/positions")[0] - Vec3d{0.3, -0.01, 0}), 1e-9);
}

TEST_P(Animations, AColliderThatPassesThroughItselfYieldsAndRecovers) {
  // A jaw comes down 2 cm through the floor of the same mesh, on two layers of cloth, and lifts again.
  const auto jaws = [](float height) {
    std::vector<Vec3> corners;
    for (const float y : {0.0F, height}) {
      corners.insert(corners.end(),
                     {{0.01F, y, 0.01F}, {0.01F, y, 0.09F}, {0.09F, y, 0.09F}, {0.09F, y, 0.01F}});
    }
    return corners;
  };
  std::vector<Vec3> samples;
  for (const float height : {0.03F, -0.02F, 0.03F, 0.03F}) {
    std::ranges::copy(jaws(height), std::back_inserter(samples));
  }
  Scene scene = with_tray(
      folder.write("jaws.pc2", pc2_file(8, 4, samples)),
      {"collider.0.frame_rate=4",
       "body.1={origin = [0.012, 0.0015, 0.007], size = [0.08, 0.08], vertices = [5, 5], material = 'c'}"});
  scene.set("collider.0.file", folder.write("jaws.obj", quads_obj(jaws(0.03F))));
  const Outcome outcome = watch_for_intersections(scene, GetParam());
  const auto collider = outcome.vectors("/colliders/positions");
  for (std::size_t i = 0; i < collider.size(); ++i) {
    EXPECT_LT(length(collider[i] - jaws(0.03F)[i].as<double>()), 1e-7);
  }
  EXPECT_NEAR(outcome.vectors("/positions")[12].y, 0.0005, 5e-4);
  EXPECT_THAT(outcome.warnings, IsEmpty());
}

TEST_P(Animations, ExportTheirCollidersBesideTheBodies) {
  warpglass::Run run(with_tray(tray_cache()), GetParam());
  run.advance_to();
  std::map<std::string, std::string> files;
  for (const StreamedResult& file : run.capability<Replayable>()->animation("pc2", "a")) {
    std::ostringstream out;
    file.write(out);
    files[file.file_name] = out.str();
  }
  EXPECT_EQ(files.at("a.pc2").size(), 32 + 51 * 25 * 12);
  EXPECT_THAT(files.at("a_colliders-0000.obj"), HasSubstr("g collider0\nf "));
  const VertexAnimation exported =
      read_vertex_animation(folder.write("out.pc2", files.at("a_colliders.pc2")), 4);
  EXPECT_LT(length(exported.at(25, 2) - tray_at(0.5)[2]), 1e-6);
}

TEST(AnimationFiles, ThatAreWrongSayWhy) {
  const ScratchFolder folder;
  const auto reading = [&](const std::string& name, const std::string& bytes) {
    return [path = folder.write(name, bytes)] { read_vertex_animation(path, 4); };
  };
  const auto says = [](const char* cause) { return ThrowsMessage<InputError>(HasSubstr(cause)); };
  EXPECT_THAT(reading("a.pc2", pc2_file(4, 2, tray_at(0))), says("promises 2 samples, and it holds 1"));
  EXPECT_THAT(reading("b.pc2", pc2_file(2, 2, tray_at(0))), says("it has 2 vertices, and the mesh"));
  EXPECT_THAT(reading("c.pc2", pc2_file(4, 1, tray_at(NAN))), says("vertex 0 of sample 0 is not finite"));
  EXPECT_THAT(reading("d.pc2", "POINTCACHE2"), says("cut short"));
  EXPECT_THAT(reading("e.obj", ""), says("the first of a numbered sequence"));
  folder.write("f003.obj", quads_obj(tray_at(0)));
  EXPECT_THAT(reading("f001.obj", quads_obj(tray_at(0))), says("f002.obj: this frame is missing"));
}

/// A triangle whose second vertex follows a joint at (1, 0, 0), and whose third follows it by half. Clip
/// "turn" turns that joint by 90° about z in a second. Clip "bulge" takes a morph target, along z, up by a
/// spline.
std::string skinned_gltf(const ScratchFolder& folder) {
  const float half = std::sqrt(0.5F);
  folder.write("data.bin", raw_bytes<float>({0, 0, 0, 2, 0, 0, 1, 1, 0}) +
                               raw_bytes<float>({1, 0, 0, 0, 0, 1, 0, 0, 0.5, 0.5, 0, 0}) +
                               raw_bytes<float>({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0,  0, 0, 1,
                                                 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1}) +
                               raw_bytes<float>({0, 1, 0, 0, 0, 1, 0, 0, -half, -half, 0, 0, 1,
                                                 0, 0, 1, 0, 0, 1, 0, 0, 2,     0,     1, 0}) +
                               raw_bytes<std::uint8_t>({0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}));
  return folder.write("arm.gltf",
                      R"({"asset": {"version": "2.0"}, "buffers": [{"uri": "data.bin", "byteLength": 324}],
"bufferViews": [{"buffer": 0, "byteLength": 324}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
  {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC4"},
  {"bufferView": 0, "byteOffset": 84, "componentType": 5126, "count": 2, "type": "MAT4"},
  {"bufferView": 0, "byteOffset": 212, "componentType": 5126, "count": 2, "type": "SCALAR"},
  {"bufferView": 0, "byteOffset": 220, "componentType": 5126, "count": 2, "type": "VEC4"},
  {"bufferView": 0, "byteOffset": 252, "componentType": 5126, "count": 3, "type": "VEC3"},
  {"bufferView": 0, "byteOffset": 288, "componentType": 5126, "count": 6, "type": "SCALAR"},
  {"bufferView": 0, "byteOffset": 312, "componentType": 5121, "count": 3, "type": "VEC4"}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 7}, "targets": [{"POSITION": 5}]}]}],
"skins": [{"joints": [1, 2], "inverseBindMatrices": 2}],
"nodes": [{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"children": [2], "translation": [0, 5, 0]}, {"translation": [1, 0, 0]}],
"animations": [
  {"name": "turn", "samplers": [{"input": 3, "output": 4}], "channels": [{"sampler": 0, "target": {"node": 2, "path": "rotation"}}]},
  {"name": "bulge", "samplers": [{"input": 3, "output": 6, "interpolation": "CUBICSPLINE"}],
   "channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}]}]})");
}

TEST(GltfAnimations, PoseSkinsAndMorphTargetsAsTheStandardSays) {
  const ScratchFolder folder;
  const std::string path = skinned_gltf(folder);
  const VertexAnimation turn = read_gltf_mesh(path, "").animation;
  ASSERT_EQ(turn.samples(), 121);
  // A third of the way is 30°, the short way round, although the second quaternion is negated.
  EXPECT_LT(length(turn.at(40, 1) - Vec3{1 + std::sqrt(0.75F), 5.5, 0}), 1e-6);
  EXPECT_LT(length(turn.at(120, 2) - Vec3{0.5, 5.5, 0}), 1e-6);
  EXPECT_EQ(turn.at(120, 0), (Vec3{0, 5, 0}));

  // Hermite's spline from 0 to 1, with tangents 2 and 0, is 0.75 half way.
  EXPECT_NEAR(read_gltf_mesh(path, "bulge").animation.at(60, 0).z, 0.75, 1e-6);
  EXPECT_NEAR(read_gltf_mesh(path, "1").animation.at(120, 0).z, 1, 1e-6);
  EXPECT_EQ(read_gltf_mesh(path, "none").animation.samples(), 0);
  EXPECT_THAT([&] { read_gltf_mesh(path, "trun"); }, ThrowsMessage<InputError>(HasSubstr("turn")));
}

TEST(GltfAnimations, MoveAColliderAndAGarmentIsReadInItsPose) {
  const ScratchFolder folder;
  Scene scene = scene_of("cloth", patch_on_animation,
                         {"body.0={shape = 'mesh', file = '', origin = [0, 0, 9], material = 'c'}"});
  scene.set("body.0.file", skinned_gltf(folder));
  scene.set("collider.0.file", folder / "arm.gltf");
  const Outcome outcome = finish(scene, Backend::cpu);
  EXPECT_EQ(outcome.vectors("/rest_positions")[1], (Vec3d{2, 5, 9}));
  EXPECT_LT(length(outcome.vectors("/colliders/positions")[1] - Vec3d{1, 6, 0}), 1e-6);
}

}  // namespace
}  // namespace warpglass::test
