#include <fmt/format.h>

#include <random>

#include "compute/raytracer/bvh/traversal.hpp"
#include "compute/raytracer/bvh/two_level_bvh.hpp"
#include "compute/raytracer/engine.hpp"
#include "tests/support/models.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using raytracer::Hit;
using raytracer::Ray;
using raytracer::RayCoherence;
using ::testing::Each;

struct Meshes : OnEachBackend {
  std::string mesh_of(const ModelMesh& mesh, const std::string& more = "") {
    return fmt::format("{{shape = 'mesh', file = '{}'{}}}",
                       folder.write(fmt::format("{}.ply", ++files), binary_ply(mesh)), more);
  }

  /// Casts rays by the back end's own BVH and then, on the CPU, by the GPU's kind of BVH.
  static std::vector<std::vector<Hit>> cast(const std::string& objects, const std::vector<Ray>& rays) {
    const auto queue = Queue::create(GetParam());
    const raytracer::Engine engine(
        scene_of("raytracer", "image = {width = 1, height = 1}\nobject = [" + objects + "]"), *queue);
    const Buffer<Ray> given(*queue, rays);
    const Buffer<Hit> found(*queue, rays.size());
    std::vector<std::vector<Hit>> searches;
    for (const auto coherence : GetParam() == Backend::cpu
                                    ? std::vector{RayCoherence::aimed}
                                    : std::vector{RayCoherence::aimed, RayCoherence::scattered}) {
      engine.renderer().cast(given.data(), found.data(), given.count(), {}, coherence);
      searches.push_back(found.download());
    }
    if (GetParam() == Backend::cpu) {
      const raytracer::BuiltBvh bvh(*queue, engine.layout(), engine.scene_data());
      raytracer::TraversalStack stack;
      for (const Ray& ray : rays) {
        found.data()[&ray - rays.data()] =
            raytracer::traverse<true, false>(engine.scene_data(), bvh.bvh(engine.scene_data()), ray, stack);
      }
      searches.push_back(found.download());
    }
    return searches;
  }

  Vec3 random_point(float reach) {
    std::uniform_real_distribution<float> along(-reach, reach);
    return {along(random), along(random), along(random)};
  }

  ScratchFolder folder;
  int files = 0;
  std::mt19937 random{5};
};

INSTANTIATE_TEST_SUITE_P(On, Meshes, ::testing::Values(Backend::cpu, Backend::cuda), backend_label);

/// Möller and Trumbore's test, in doubles.
double distance_to_triangle(const Ray& ray, const std::array<Vec3d, 3>& corners) {
  const Vec3d direction = ray.direction.as<double>();
  const Vec3d offset = ray.origin.as<double>() - corners[0];
  const Vec3d normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
  const double u = dot(cross(offset, corners[2] - corners[0]), direction) / dot(normal, direction);
  const double v = dot(cross(corners[1] - corners[0], offset), direction) / dot(normal, direction);
  const double distance = -dot(offset, normal) / dot(normal, direction);
  return u >= 0 && v >= 0 && u + v <= 1 && distance > 0 ? distance : raytracer::infinite_distance;
}

TEST_P(Meshes, ATreeOfAnySizeFindsWhatTestingEveryTriangleFinds) {
  for (const int count : {1, 2, 3, 4, 9, 25, 3000}) {
    ModelMesh soup;
    for (int i = 0; i < count; ++i) {
      const Vec3 center = random_point(1);
      for (int corner = 0; corner < 3; ++corner) {
        soup.vertices.push_back({center + random_point(i % 50 == 0 ? 2 : 0.1F)});
      }
      soup.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
    }
    std::vector<Ray> rays(1000);
    std::vector<double> expected;
    for (Ray& ray : rays) {
      const std::size_t number = expected.size();
      ray = {.origin = random_point(1.2F),
             .direction = number % 10 < 3 ? unit_vector<float>(static_cast<int>(number % 10))
                                          : normalized(random_point(1))};
      expected.push_back(raytracer::infinite_distance);
      for (const Vec3i corners : soup.triangles) {
        const auto at = [&](int corner) { return soup.vertices[corners[corner]].position.as<double>(); };
        expected.back() = std::min(expected.back(), distance_to_triangle(ray, {at(0), at(1), at(2)}));
      }
    }
    for (const auto& hits : cast(mesh_of(soup), rays)) {
      for (std::size_t i = 0; i < hits.size(); ++i) {
        ASSERT_NEAR(hits[i].distance, expected[i], 1e-4) << count << " triangles, ray " << i;
      }
    }
  }
}

TEST_P(Meshes, PilesOfEqualTrianglesAndOnionSkinsStillMakeATree) {
  for (const float growth : {1.0F, 1.01F}) {
    ModelMesh pile;
    for (int i = 0; i < 2000; ++i) {
      const float size = std::pow(growth, static_cast<float>(i));
      pile.vertices.insert(pile.vertices.end(),
                           {{{-size, -size, -size}}, {{size, -size, -size}}, {{0, size, -size}}});
      pile.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
    }
    for (const auto& hits : cast(mesh_of(pile), {{.direction = {0, 0, -1}}})) {
      EXPECT_NEAR(hits.front().distance, 1, 1e-5);
    }
  }
}

TEST_P(Meshes, NoRayAimedAtAVertexOrAnEdgeEscapesAClosedMesh) {
  const auto turned = euler_rotation({20, 30, 40}).as<float>();
  // The CPU tests the small one without a tree, and so many copies of the large one share a tree.
  for (const auto& [cuts, copies] : {std::pair{2, 1}, {24, 1}, {24, 300}}) {
    const ModelMesh ball = ball_mesh(cuts);
    const float inside = cuts == 2 ? 0.45F : 0.5F;  // the small one's faces lie nearer its centre
    std::vector<Ray> rays;
    for (std::size_t ray_index = 0; ray_index < std::max<std::size_t>(60'000, 12 * ball.triangles.size());
         ++ray_index) {
      const Vec3i corners = ball.triangles[ray_index / 12 % ball.triangles.size()];
      const auto i = static_cast<int>(ray_index % 12);
      const Vec3 target = mix(ball.vertices[corners[i % 3]].position,
                              ball.vertices[corners[(i + 1) % 3]].position, i < 6 ? 0 : 0.5F);
      const Vec3 origin = i % 6 < 3 ? Vec3{} : random_point(inside);
      rays.push_back({.origin = origin, .direction = normalized(turned.point(target) - origin)});
    }
    for (const auto& hits :
         cast(mesh_of(ball, fmt::format(", rotate = [20, 30, 40], copies = [{}, 1, 1]", copies)), rays)) {
      EXPECT_EQ(std::count_if(hits.begin(), hits.end(), [](const Hit& hit) { return !(hit.distance < 2); }),
                0)
          << cuts << " cuts, " << copies << " copies";
    }
  }
}

TEST_P(Meshes, NoPathLeaksIntoAClosedRoomAndALitFaceHasNoAcneAtAnyScaleOrPlace) {
  const std::string cube = folder.write("cube.obj", cube_obj);
  // Copies out of the way make the CPU build a tree.
  const std::string copies = ", copies = [1, 1, 6], spacing = [0, 0, -1e6]";
  for (const auto& [scale, place] : {std::pair{1e-3, 0.0}, {1.0, 0.0}, {1e5, 0.0}, {1.0, 1e5}, {1e-3, 1e6}}) {
    for (const std::string& shape : {fmt::format("shape = 'mesh', file = '{}'", cube),
                                     fmt::format("shape = 'mesh', file = '{}'{}", cube, copies),
                                     std::string("shape = 'sdf', distance = 'box(p, 1)'")}) {
      SCOPED_TRACE(fmt::format("{}, scale {} at {}", shape, scale, place));
      const auto radiance = [&, size = scale, at = place](double height, const std::string& light) {
        return finish(scene_of("raytracer",
                               fmt::format(R"(image = {{width = 24, height = 24}}
render = {{samples = 16, max_bounces = 20}}
material = [{{name = "white", color = [1, 1, 1]}}]
object = [{{{0}, scale = {1}, rotate = [0, 30, 0], translate = [{2}, {2}, {2}], material = "white"}}]
camera = {{position = [{2}, {3}, {4}], look_at = [{2}, {2}, {2}], fov_degrees = 15}}
{5})",
                                           shape, size, at, at + height * size, at + 0.1 * size, light)),
                      GetParam())
            .dataset("/radiance");
      };
      EXPECT_THAT(radiance(0.5, "environment.radiance = [1, 1, 1]\nlight = [{kind = 'sun'}]"), Each(0));
      EXPECT_THAT(radiance(5, "light = [{kind = 'sun', toward = [40, 9, 0], irradiance = [41, 41, 41]}]"),
                  Each(::testing::DoubleNear(9 / pi, 0.03)));
    }
  }
}

TEST_P(Meshes, InstancesAndSpheresInATreeAreWhereTheirCopiesShouldBe) {
  constexpr int side = 40;
  std::vector<Ray> rays(2000);
  for (Ray& ray : rays) {
    const Vec3 across = 1.5F * side * (random_point(1) + Vec3{1, 1, 1});
    ray = {.origin = {across.x - 1.5F, 9, across.z - 1.5F}, .direction = {0, -1, 0}};
  }
  const std::string grid = fmt::format("copies = [{0}, 1, {0}]", side);
  const std::string objects = mesh_of(ball_mesh(32), ", scale = [1, 2, 1], " + grid) +
                              ", {center = [0, -5, 0], radius = 1.4, " + grid + "}";
  for (const auto& hits : cast(objects, rays)) {
    for (std::size_t i = 0; i < rays.size(); ++i) {
      const double off_axis =
          std::hypot(std::remainder(rays[i].origin.x, 3.0), std::remainder(rays[i].origin.z, 3.0));
      if (off_axis < 0.9) {
        ASSERT_NEAR(hits[i].distance, 9 - 2 * std::sqrt(1 - square(off_axis)), 0.01);
      } else if (off_axis > 1 && off_axis < 1.39) {
        ASSERT_NEAR(hits[i].distance, 14 - std::sqrt(square(1.4) - square(off_axis)), 1e-3);
      } else if (off_axis > 1.41) {
        ASSERT_FALSE(hits[i].found());
      }
    }
  }
}

TEST_P(Meshes, SmoothNormalsOfAnEllipsoidAreItsGradient) {
  const Outcome outcome = finish(scene_of("raytracer", R"(image = {width = 40, height = 40}
camera = {position = [0, 0, 1000], look_at = [0, 0, 0], fov_degrees = 0.07}
render.integrator = "normals"
object = [)" + mesh_of(ball_mesh(12), ", scale = [2, 1, 1]") +
                                                           "]"),
                                 GetParam());
  const std::vector<Vec3d> normals = outcome.vectors("/normal");
  for (int pixel = 0; pixel < 1600; ++pixel) {
    const auto [row, column] = std::div(pixel, 40);
    const double step = 1000 * std::tan(0.035 * pi / 180) / 20;
    const Vec3d place{(column - 19.5) * step, (19.5 - row) * step, 0};
    ASSERT_LT(
        length(normals[pixel] -
               normalized(Vec3d{place.x / 4, place.y, std::sqrt(1 - square(place.x / 2) - square(place.y))})),
        0.02);
  }
}

TEST_P(Meshes, FieldsMeshesAndSpheresShadowAndReflectEachOther) {
  const std::vector<std::string> shapes{
      "shape = 'sphere'", "shape = 'sdf', distance = 'length(p) - 1'",
      fmt::format("shape = 'mesh', file = '{}'", folder.write("cube.obj", cube_obj))};
  for (const std::string& seen : shapes) {
    for (const std::string& other : shapes) {
      // The camera is between the two, and looks at the first.
      const auto radiance = [&](const char* material, const char* light) {
        return finish(scene_of("raytracer", fmt::format(R"(image = {{width = 1, height = 1}}
camera = {{position = [0, 0, 2], look_at = [0, 0, 0]}}
material = [{{name = "mirror", kind = "metal", color = [0.5, 0.5, 0.5]}}, {{name = "lamp", color = [0, 0, 0], emission = [0, 3, 0]}}]
object = [{{{}, material = "{}"}}, {{{}, {} = [0, 0, 5], material = "lamp"}}]
light = [{{position = {}, intensity = [10, 0, 0]}}])",
                                                        seen, material, other,
                                                        other == shapes[0] ? "center" : "translate", light)),
                      GetParam())
            .vectors("/radiance")
            .front();
      };
      EXPECT_NEAR(radiance("mirror", "[0, 0, 9]").y, 1.5, 1e-5) << seen << other;
      EXPECT_EQ(radiance("default", "[0, 0, 9]").x, 0) << seen << other;
      EXPECT_NEAR(radiance("default", "[0, 0, 3]").x, 0.8 / pi * 10 / 4, 1e-3) << seen << other;
    }
  }
}

TEST_P(Meshes, AnEditGivesThePictureOfAFreshRunAndTheSameSeedTheSameBits) {
  Scene scene = scene_of("raytracer", R"(image = {width = 37, height = 23}
render.samples = 6
environment.radiance = [1, 1, 1]
light = [{kind = "sun"}, {}]
material = [{name = "paint", kind = "pbr", roughness = 0.3}]
object = [{shape = "plane", point = [0, -1, 0]}, {radius = 0.2, copies = [5, 5, 1], spacing = [0.4, 0.4, 0.4]}, )" +
                                          mesh_of(ball_mesh(8), ", material = 'paint'") + "]");
  warpglass::Run edited(scene, GetParam());
  const std::vector<std::pair<std::string, Value>> edits{{"object.2.translate", Numbers{-1, 0, 0}},
                                                         {"material.0.emission", Numbers{1, 0, 0}},
                                                         {"object.1.copies", Numbers{2, 2, 1}},
                                                         {"object.2.normals", "flat"},
                                                         {"object.0.shape", "sdf"},
                                                         {"camera.look_at", Numbers{0, 0, -1e-2}},
                                                         {"render.integrator", "whitted"}};
  for (const auto& [path, value] : edits) {
    scene.edit(path, value);
    ASSERT_TRUE(edited.apply(scene));
    for (int step = 1; step <= 6; ++step) {
      edited.advance_to(step);
    }
    EXPECT_EQ(Outcome{edited.simulation().results()}.dataset("/radiance"),
              finish(scene, GetParam()).dataset("/radiance"))
        << path;
  }
}

TEST(RayTracerScenes, WithTooManyCopiesAreRefusedBeforeAnyIsMade) {
  EXPECT_THAT(refusal("raytracer", "[[object]]\ncopies = [1000000, 1000000, 1000000]"),
              ::testing::StartsWith("test.toml:4: object.0.copies: a scene may have"));
}

}  // namespace
}  // namespace warpglass::test
