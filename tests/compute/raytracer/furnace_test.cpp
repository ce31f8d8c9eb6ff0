#include <fmt/format.h>

#include "tests/support/models.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

/// Under light of 1 from all sides, whatever absorbs nothing has a radiance of 1.
struct Furnace : OnEachBackend {
  /// A white object in a material, seen at an angle from its normal at the origin.
  static Vec3d radiance(const std::string& material, double degrees, const Overrides& more = {}) {
    Overrides all{"material.0={" + material + "}", "material.0.color=[1, 1, 1]",
                  fmt::format("camera.position=[{}, 0, {}]", 5 * std::sin(degrees * pi / 180),
                              5 * std::cos(degrees * pi / 180))};
    all.insert(all.end(), more.begin(), more.end());
    return finish(scene_of("raytracer", R"(image = {width = 1, height = 1}
camera = {look_at = [0, 0, 0], fov_degrees = 0.001}
environment.radiance = [1, 1, 1]
render = {samples = 32768, max_bounces = 5000}
material = [{name = "white"}]
object = [{center = [0, 0, -1], material = "white"}])",
                           all),
                  GetParam())
        .vectors("/radiance")[0];
  }

  ScratchFolder folder;
};

INSTANTIATE_TEST_SUITE_P(On, Furnace, ::testing::Values(Backend::cpu, Backend::cuda), backend_label);

TEST_P(Furnace, EveryWhiteMaterialKeepsItsEnergyAtAnyRoughnessAndAngle) {
  for (const char* material :
       {"kind = 'metal'", "kind = 'glass'", "kind = 'glass', ior = 2.42", "kind = 'glass', ior = 1.1",
        "kind = 'pbr'", "kind = 'pbr', metallic = 1", "kind = 'pbr', metallic = 0.5, transmission = 0.5",
        "kind = 'pbr', specular = 0.4",
        "kind = 'pbr', metallic = 1, clearcoat = 0.8, clearcoat_roughness = 0.3",
        "kind = 'pbr', sheen_color = [1, 1, 1], sheen_roughness = 0.3"}) {
    for (const double roughness : {0.0, 0.05, 0.2, 0.5, 1.0}) {
      for (const double degrees : {0.0, 60.0, 85.0, 89.5}) {
        EXPECT_NEAR(radiance(fmt::format("{}, roughness = {}", material, roughness), degrees).x, 1, 0.01)
            << material << ", roughness " << roughness << " at " << degrees;
      }
    }
  }
}

TEST_P(Furnace, SingleScatteringLosesWhatTheoryHasItLose) {
  // With α = 1 and seen head on, it returns 1 − ln 2.
  EXPECT_NEAR(radiance("kind = 'metal', roughness = 1", 0, {"render.scattering=single"}).x, 1 - std::log(2),
              1e-3);
}

TEST_P(Furnace, MeshesAndFieldsKeepTheirEnergy) {
  const std::string ball = fmt::format("object.0={{shape = 'mesh', file = '{}'}}",
                                       folder.write("ball.ply", binary_ply(ball_mesh(2))));
  for (const std::string& shape :
       {ball, std::string("object.0={shape = 'sdf', distance = 'round_box(rotate_x(p, 0.5), 0.7, 0.3)'}")}) {
    for (const char* material : {"kind = 'diffuse'", "kind = 'metal'", "kind = 'pbr', roughness = 0.6"}) {
      EXPECT_NEAR(radiance(material, 20, {shape, "camera.fov_degrees=25"}).x, 1, 2e-3) << shape << material;
    }
  }
}

TEST_P(Furnace, ATiltedShadingNormalLosesNoLightFromAnySide) {
  const std::string file =
      folder.write("tilted.obj", "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nvn 1 0 1\nf 1//1 2//1 3//1\n");
  const std::string tilted = fmt::format("object.0={{shape = 'mesh', file = '{}'}}", file);
  for (const char* material : {"kind = 'diffuse'", "kind = 'metal'", "kind = 'metal', roughness = 0.5"}) {
    for (const double degrees : {-80.0, -40.0, 0.0, 70.0}) {
      EXPECT_NEAR(radiance(material, degrees, {tilted, "render.max_bounces=1"}).x, 1, 0.01)
          << material << degrees;
    }
  }
}

TEST_P(Furnace, LightSamplingAgreesUnderATiltedShadingNormal) {
  folder.write("tilted.obj", "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nvn 1 0 1\nf 1//1 2//1 3//1\n");
  folder.write("cube.obj", cube_obj);
  for (const char* material : {"kind = 'diffuse'", "kind = 'metal', roughness = 0.5"}) {
    Scene scene = scene_of("raytracer", fmt::format(R"(image = {{width = 1, height = 1}}
camera = {{position = [-1, 0, 3], fov_degrees = 0.001}}
render = {{samples = 32768, max_bounces = 1}}
material = [{{name = "white", color = [1, 1, 1], {}}}, {{name = "lamp", color = [0, 0, 0], emission = [1, 1, 1]}}]
object = [{{shape = "mesh", file = "tilted.obj", material = "white"}}, {{shape = "mesh", file = "cube.obj", scale = 5, material = "lamp"}}])",
                                                    material));
    scene.folder = folder.path();
    EXPECT_NEAR(finish(scene, GetParam()).dataset("/radiance").front(), 1, 0.005) << material;
  }
}

TEST_P(Furnace, LayersReflectAndAbsorbAsTheirFormulasSay) {
  const auto on_black = [](const std::string& material) {
    return radiance("kind = 'pbr', " + material, 0, {"material.0.color=[0, 0, 0]", "render.samples=1000000"});
  };
  EXPECT_LT(length(on_black("specular = 0.5, specular_color = [1, 0.5, 0]") - Vec3d{0.02, 0.01, 0}), 1e-4);
  EXPECT_NEAR(on_black("specular = 0, clearcoat = 0.5").x, 0.02, 3e-4);
  EXPECT_NEAR(on_black("clearcoat = 1").x, 0.04 + 0.96 * 0.04, 6e-4);

  // Head on, with a roughness of 1, sheen's albedo is ∫ (3 / 4) sin(θ / 2) cos θ sin θ dθ.
  const double sheen = 0.75 * 4 * (std::pow(0.5, 1.5) / 3 - 2 * std::pow(0.5, 2.5) / 5);
  EXPECT_LT(length(on_black("specular = 0, sheen_color = [1, 0.5, 0], sheen_roughness = 1") -
                   Vec3d{sheen, sheen / 2, 0}),
            2e-3);

  // With no change of index, a ray goes straight through the ball's diameter.
  EXPECT_LT(length(radiance("kind = 'glass', ior = 1, absorption = [0, 0.25, 1]", 0) -
                   Vec3d{1, std::exp(-0.5), std::exp(-2)}),
            1e-3);
}

}  // namespace
}  // namespace warpglass::test
