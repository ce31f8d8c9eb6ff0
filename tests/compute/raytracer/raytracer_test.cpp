#include <fmt/format.h>

#include "compute/raytracer/shading/scattering.hpp"
#include "tests/support/reference_tracer.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;

/// One pixel that looks down the z axis from 10 away.
constexpr auto one_ray = R"(
image = {width = 1, height = 1}
camera = {position = [0, 0, 10], look_at = [0, 0, 0], fov_degrees = 0.01}
)";

Vec3d radiance_of(const std::string& tables, const Overrides& overrides, Backend backend) {
  return finish(scene_of("raytracer", one_ray + tables, overrides), backend).vectors("/radiance").front();
}

BACKEND_SUITE(RayTracer);

TEST_P(RayTracer, IntegratingSphereSumsItsGeometricSeriesInEveryPixel) {
  for (const char* geometry : {"render.geometry=exact", "render.geometry=marched"}) {
    const Outcome outcome = finish(scene_of("raytracer", R"(
image = {width = 32, height = 32}
camera = {position = [0.2, 0.1, 0.3], look_at = [0, 0, -1], fov_degrees = 70}
render = {integrator = "path", samples = 256, max_bounces = 200, seed = 1}
material = [{name = "wall", color = [0.5, 0.2, 0.8], emission = [1, 1, 1]}]
object = [{material = "wall"}])",
                                            {geometry}),
                                   GetParam());
    for (const Vec3d pixel : outcome.vectors("/radiance")) {
      ASSERT_LT(length(pixel * Vec3d{0.5, 0.8, 0.2} - Vec3d{1, 1, 1}), 0.01) << geometry;
    }
  }
}

TEST_P(RayTracer, DepthAndNormalsMatchTheExactSphere) {
  constexpr int width = 320;
  constexpr int height = 180;
  for (const char* geometry : {"render.geometry=exact", "render.geometry=marched"}) {
    const Outcome outcome = finish(scene_of("raytracer", R"(
image = {width = 320, height = 180}
camera = {position = [0, 0, -100], look_at = [0, 0, 0], fov_degrees = 60}
render.integrator = "normals"
object = [{center = [20, 5, 0], radius = 40}])",
                                            {geometry}),
                                   GetParam());
    const auto depths = outcome.dataset("/depth");
    const auto colors = outcome.vectors("/radiance");
    for (int pixel = 0; pixel < width * height; ++pixel) {
      const auto [row, column] = std::div(pixel, width);
      // Looking along +z with y up, the picture's right is -x.
      const double scale = std::tan(pi / 6) / height;
      const Vec3d direction =
          normalized(Vec3d{(width - 1 - 2 * column) * scale, (height - 1 - 2 * row) * scale, 1});
      const Vec3d center{20, 5, 100};
      const double squared = square(dot(center, direction)) - dot(center, center) + square(40.0);
      if (squared < -0.01) {
        ASSERT_TRUE(std::isinf(depths[pixel])) << geometry;
      } else if (squared > 0.01) {
        const double depth = dot(center, direction) - std::sqrt(squared);
        ASSERT_NEAR(depths[pixel] / depth, 1, 1e-4) << geometry;
        ASSERT_LT(length(2 * colors[pixel] - Vec3d{1, 1, 1} - (depth * direction - center) / 40), 1e-3)
            << geometry;
      }
    }
  }
}

TEST_P(RayTracer, PointLightObeysTheInverseSquareAndCosineLawsAndCastsShadows) {
  constexpr auto lit_wall = R"(
light = [{position = [3, 0, 4], intensity = [100, 50, 25]}]
material = [{name = "wall", color = [0.5, 0.5, 0.5]}, {name = "black", color = [0, 0, 0]}]
object = [{shape = "plane", normal = [0, 0, 1], material = "wall"}])";
  for (const char* integrator : {"render.integrator=whitted", "render.integrator=path"}) {
    const Vec3d expected = 0.5 / pi * 0.8 / 25 * Vec3d{100, 50, 25};
    EXPECT_LT(length(radiance_of(lit_wall, {integrator}, GetParam()) - expected), 1e-5);
    EXPECT_EQ(radiance_of(lit_wall,
                          {integrator, "object.1={center = [1.5, 0, 2], radius = 0.2, material = 'black'}"},
                          GetParam()),
              Vec3d{});
  }
}

TEST_P(RayTracer, GlassTransmitsAsFresnelSaysAndAMirrorReflectsItsColour) {
  constexpr auto ball_before_lamp = R"(
render = {max_bounces = 30, samples = 40000}
material = [{name = "ball", kind = "glass", ior = 1.5}, {name = "lamp", color = [0, 0, 0], emission = [1, 1, 1]}]
object = [{material = "ball"}, {shape = "plane", point = [0, 0, -5], normal = [0, 0, 1], material = "lamp"}])";
  // With all its inner reflections, a slab passes (1 - R) / (1 + R), and R is 4% head on.
  EXPECT_NEAR(radiance_of(ball_before_lamp, {"render.integrator=whitted", "render.samples=1"}, GetParam()).x,
              0.96 / 1.04, 1e-4);
  EXPECT_NEAR(radiance_of(ball_before_lamp, {"render.integrator=path"}, GetParam()).x, 0.96 / 1.04, 0.005);
  const Overrides mirror{"render.integrator=whitted", "material.0.kind=metal",
                         "material.0.color=[0.25, 0.5, 1]", "object.1.point=[0, 0, 20]"};
  EXPECT_LT(length(radiance_of(ball_before_lamp, mirror, GetParam()) - Vec3d{0.25, 0.5, 1}), 1e-5);
}

TEST_P(RayTracer, WhiteObjectsVanishInAFurnaceAtAnyScale) {
  constexpr auto furnace = R"(
image = {width = 16, height = 16}
environment.radiance = [1, 1, 1]
render = {samples = 16, max_bounces = 1000}
material = [{name = "white", color = [1, 1, 1]}]
object = [{material = "white"}])";
  for (const char* kind : {"diffuse", "metal", "glass"}) {
    for (const double scale : {1e-3, 1.0, 1e5}) {
      const Overrides changes{fmt::format("material.0={{kind = '{}'}}", kind),
                              fmt::format("object.0.radius={}", scale),
                              fmt::format("camera.position=[0, {}, {}]", scale, 3 * scale)};
      EXPECT_THAT(finish(scene_of("raytracer", furnace, changes), GetParam()).dataset("/radiance"),
                  Each(DoubleNear(1, 1e-4)))
          << kind << " at " << scale;
    }
  }
}

TEST_P(RayTracer, TheSameSeedGivesTheSamePictureHoweverItIsSliced) {
  const Overrides small{"image.width=48", "image.height=27", "render.samples=12"};
  warpglass::Run stepped(example("marbles", small), GetParam());
  for (int step = 1; step <= 12; ++step) {
    stepped.advance_to(step);
  }
  const auto radiance = Outcome{stepped.simulation().results()}.dataset("/radiance");
  Scene scene = example("marbles", small);
  EXPECT_EQ(finish(scene, GetParam()).dataset("/radiance"), radiance);
  scene.set("render.seed", 2.0);
  EXPECT_NE(finish(scene, GetParam()).dataset("/radiance"), radiance);
}

TEST(RoughMetal, SamplesAverageToTheIntegralOfItsBrdf) {
  using namespace raytracer;
  const Vec3 normal{0, 0, 1};
  for (const float alpha : {0.2F, 0.7F}) {
    const Material material{.kind = Material::Kind::metal, .alpha = alpha};
    const Vec3 to_viewer = normalized(Vec3{1, 0, 0.6F});
    constexpr int side = 500;
    Vec3d integral;
    Vec3d sampled;
    reference::Random random(1);
    for (int i = 0; i < square(side); ++i) {
      const auto [ring, sector] = std::div(i, side);
      const float height = (static_cast<float>(ring) + 0.5F) / side;
      const Vec3 to_light =
          on_circle(std::sqrt(1 - square(height)), static_cast<float>(sector) / side, height);
      integral += 2 * pi * brdf_times_cosine(material, normal, to_viewer, to_light) * to_light.as<double>();
      const reference::Bounce bounce = reference::sample_rough_metal(alpha, normal, to_viewer, random);
      sampled += bounce.weight * bounce.direction.as<double>();
    }
    EXPECT_LT(length(sampled - integral) / square(side), 0.004) << alpha;
  }
}

TEST(RayTracerOnGpu, MatchesTheCpu) {
  SKIP_WITHOUT_GPU();
  for (const char* name : {"chessboard", "marbles", "lamp-room"}) {
    // The same random numbers give the same paths, but for the few that rounding sends past an edge.
    const Scene scene = example(name, {"image.width=97", "image.height=55", "render.samples=32"});
    EXPECT_LT(relative_rms(finish(scene, Backend::cuda).dataset("/radiance"),
                           finish(scene, Backend::cpu).dataset("/radiance")),
              0.01)
        << name;
  }
}

TEST(RayTracerScenes, WithAnImpossibleCameraAreRefused) {
  EXPECT_THAT(refusal("raytracer", one_ray, {"camera.look_at=[0, 0, 10]"}),
              ::testing::HasSubstr("camera.look_at"));
  EXPECT_THAT(refusal("raytracer", one_ray, {"camera.up=[0, 0, 1]"}), ::testing::HasSubstr("camera.up"));
}

}  // namespace
}  // namespace warpglass::test
