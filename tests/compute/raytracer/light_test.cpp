#include <fmt/format.h>
#include <hwy/targets.h>

#include <numeric>

#include "compute/core/text.hpp"
#include "compute/io/image/exr.hpp"
#include "compute/lab/cases/sphere_scene.hpp"
#include "compute/raytracer/bvh/traversal.hpp"
#include "compute/raytracer/bvh/two_level_bvh.hpp"
#include "compute/raytracer/engine.hpp"
#include "compute/raytracer/shading/bsdf.hpp"
#include "compute/raytracer/shading/sky.hpp"
#include "tests/support/models.hpp"
#include "tests/support/reference_tracer.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using raytracer::Bsdf;
using raytracer::Material;
using raytracer::Uniforms;

Vec3d mean_of(const std::vector<Vec3d>& pixels) {
  return std::accumulate(pixels.begin(), pixels.end(), Vec3d{}) / static_cast<double>(pixels.size());
}

/// A blue sky, warmer towards +x, with a small bright sun.
std::string write_sky(const ScratchFolder& folder) {
  constexpr int width = 512;
  constexpr int height = 256;
  std::vector<float> values;
  for (int pixel = 0; pixel < width * height; ++pixel) {
    const auto [row, column] = std::div(pixel, width);
    const double down = pi * (row + 0.5) / height;
    const double around = 2 * pi * (column + 0.5) / width;
    const Vec3d to{std::sin(down) * std::sin(around), std::cos(down), -std::sin(down) * std::cos(around)};
    const Vec3 color = ((1 + 0.5 * to.y) * Vec3d{0.2, 0.3, 0.5} + (1 + to.x) * Vec3d{0.2, 0.1, 0} +
                        std::exp(200 * (dot(to, {-0.48, 0.64, 0.6}) - 1)) * Vec3d{60, 50, 35})
                           .as<float>();
    values.insert(values.end(), {color.x, color.y, color.z});
  }
  AtomicFile file(folder / "sky.exr");
  write_exr(file, {"sky", {{"/sky", {"R", "G", "B"}}}}, {{"/sky", "", {height, width, 3}, values}});
  file.commit();
  return folder / "sky.exr";
}

/// Pearson's test of sampled directions against their density, over cells of equal solid angle. Returns how
/// many standard deviations χ² lies above its mean. Samples that give nothing are a cell of their own. A
/// density that a table normalizes may miss 1 by `tabulation_error`.
double chi_squared_score(const std::function<std::optional<Vec3>(Uniforms)>& sample,
                         const std::function<double(Vec3)>& pdf, double tabulation_error = 0) {
  constexpr int rings = 16;
  constexpr int sectors = 16;
  constexpr int fine = 48;
  constexpr int samples = 200'000;
  std::vector<double> expected(std::size_t{rings} * sectors + 1);
  std::vector<double> seen(expected.size());
  const auto cell_of = [](Vec3 direction) {
    const double turn = std::atan2(direction.y, direction.x) / (2 * pi) + 0.5;
    return std::min(static_cast<int>(std::acos(clamped(direction.z, -1.0F, 1.0F)) / pi * rings), rings - 1) *
               sectors +
           std::min(static_cast<int>(turn * sectors), sectors - 1);
  };
  for (int i = 0; i < rings * fine * sectors * fine; ++i) {
    const auto [ring, sector] = std::div(i, sectors * fine);
    const double down = pi * (ring + 0.5) / (rings * fine);
    const Vec3 direction =
        raytracer::on_circle(std::sin(down), (sector + 0.5F) / (sectors * fine), std::cos(down));
    expected[cell_of(direction)] +=
        samples * pdf(direction) * std::sin(down) * 2 * square(pi) / (rings * sectors * square(fine));
  }
  if (const double total = std::accumulate(expected.begin(), expected.end(), 0.0) / samples;
      std::abs(total - 1) < tabulation_error) {
    std::ranges::for_each(expected, [&](double& count) { count /= total; });
  }
  expected.back() = max(samples - std::accumulate(expected.begin(), expected.end(), 0.0), 0.0);
  for (std::uint32_t i = 0; i < samples; ++i) {
    const auto direction = sample({raytracer::mixed_bits(2 * i + 1), raytracer::mixed_bits(2 * i + 2)});
    seen[direction ? cell_of(*direction) : seen.size() - 1] += 1;
  }

  // The test needs a fair count in each cell, so the sparse ones are pooled.
  double sum = 0;
  double cells = 0;
  double pooled_expected = 20;
  double pooled_seen = 20;
  for (std::size_t cell = 0; cell < seen.size(); ++cell) {
    if (expected[cell] < 20) {
      pooled_expected += expected[cell];
      pooled_seen += seen[cell];
    } else {
      sum += square(seen[cell] - expected[cell]) / expected[cell];
      cells += 1;
    }
  }
  return (sum + square(pooled_seen - pooled_expected) / pooled_expected - cells) / std::sqrt(2 * cells);
}

TEST(Materials, AreSampledAsTheirDensitiesSay) {
  using Kind = Material::Kind;
  const std::vector<Material> materials{{.kind = Kind::diffuse},
                                        {.kind = Kind::metal, .alpha = 0.2F},
                                        {.kind = Kind::metal, .alpha = 1},
                                        {.kind = Kind::pbr, .alpha = 0.15F, .ior = 1.5F},
                                        {.kind = Kind::pbr, .alpha = 0.5F, .ior = 1.5F, .metallic = 0.6F},
                                        {.kind = Kind::glass, .alpha = 0.3F, .ior = 1.5F},
                                        {.kind = Kind::glass, .alpha = 0.4F, .ior = 1 / 1.5F},
                                        {.kind = Kind::glass, .alpha = 0.3F, .ior = 1.5F, .is_thin = true}};
  for (std::size_t i = 0; i < materials.size(); ++i) {
    Material material = materials[i];
    material.color = {0.8F, 0.5F, 0.2F};
    raytracer::AlbedoTable tables = raytracer::ggx_albedos();
    std::ranges::copy(raytracer::glass_albedos(material.ior), std::back_inserter(tables));
    material.glass_table = 1;
    for (const Vec3 view : {normalized(Vec3{0.3F, 0.1F, 1}), normalized(Vec3{-1, 0.5F, 0.4F})}) {
      for (const bool scatters_once : {true, false}) {
        const Bsdf bsdf =
            Bsdf::of(raytracer::material_values_of(material), {}, view, true, {tables.data(), scatters_once});
        const auto sample = [&](Uniforms numbers) {
          const raytracer::BsdfSample taken = bsdf.sample(numbers);
          return taken.pdf > 0 ? std::optional(taken.direction) : std::nullopt;
        };
        EXPECT_LT(chi_squared_score(
                      sample, [&](Vec3 light) { return bsdf.evaluate(light).pdf; }, scatters_once ? 0 : 2e-3),
                  4)
            << "material " << i << (scatters_once ? ", once" : "");
      }
    }
  }
}

TEST(Materials, TheChiSquaredTestCatchesADensityThatIsATenthTooRough) {
  const Bsdf bsdf{
      .view = normalized(Vec3{1, 0, 1}), .reflectance = {1, 1, 1}, .glossy_probability = 1, .alpha = 0.3F};
  Bsdf rougher = bsdf;
  rougher.alpha = 0.33F;
  const auto sample = [&](Uniforms numbers) {
    return bsdf.sample(numbers).pdf > 0 ? std::optional(bsdf.sample(numbers).direction) : std::nullopt;
  };
  EXPECT_GT(chi_squared_score(sample, [&](Vec3 light) { return rougher.evaluate(light).pdf; }), 20);
}

TEST(Materials, HaveLayersOnlyIfTheyShow) {
  const auto queue = Queue::create(Backend::cpu);
  for (const auto& [keys, shows] : {std::pair{"metallic = 0.5", false},
                                    {"clearcoat_roughness = 1, sheen_roughness = 1", false},
                                    {"clearcoat = 0.1", true},
                                    {"sheen_color = [0, 0, 0.1]", true}}) {
    const raytracer::Engine engine(
        scene_of("raytracer", fmt::format("material = [{{name = 'a', kind = 'pbr', {}}}]", keys)), *queue);
    EXPECT_EQ(engine.scene_data().has_layers, shows) << keys;
  }
}

TEST(Panoramas, AreSampledAsTheirDensitiesSay) {
  const ScratchFolder folder;
  const auto panorama = raytracer::read_panorama(write_sky(folder));
  const raytracer::Sky sky{{},
                           panorama->picture.pixels.data(),
                           512,
                           256,
                           1,
                           0.3F,
                           panorama->starts.data(),
                           panorama->columns,
                           panorama->rows};
  EXPECT_LT(chi_squared_score([&](Uniforms numbers) { return sample_sky(sky, numbers).direction; },
                              [&](Vec3 direction) { return sky_along(sky, direction).pdf; }),
            4);
}

TEST(Sampler, PutsOneOfEachPowerOfTwoPointsInEachCellOfEveryShape) {
  constexpr int bits = 8;
  for (int wide = 0; wide <= bits; ++wide) {
    std::vector<int> counts(1 << bits);
    for (std::uint32_t sample = 0; sample < counts.size(); ++sample) {
      const Uniforms point = raytracer::Sampler(7, 1234, sample).take(raytracer::Sampler::light, 1);
      ++counts[(std::uint64_t{point.first} >> (32 - wide) << (bits - wide)) +
               (std::uint64_t{point.second} >> (32 - bits + wide))];
    }
    EXPECT_THAT(counts, ::testing::Each(1));
  }
}

/// Traces as a GPU thread would: one path at a time, through the GPU's kind of BVH.
std::vector<Vec3> follow_each_path(const raytracer::Engine& engine, Queue& queue,
                                   const raytracer::Batch& batch) {
  using namespace raytracer;
  const SceneData& scene_data = engine.scene_data();
  const BuiltBvh built(queue, engine.layout(), scene_data);
  const TwoLevelBvh bvh = built.bvh(scene_data);
  TraversalStack stack;
  std::vector<Vec3> radiance(batch.size());
  for (int sample = 0; sample < batch.size(); ++sample) {
    const Sampler sampler = batch.sampler(sample);
    Path path = first_path(sample, sampler);
    Ray ray = batch.first_ray(sample, sampler);
    const auto connect = [&](int /*slot*/, const Ray& shadow, Vec3 light) {
      radiance[sample] += traverse<true, true>(scene_data, bvh, shadow, stack).found() ? Vec3{} : light;
    };
    while (extend_path<true>(scene_data, sampler, path, ray,
                             traverse<true, false>(scene_data, bvh, ray, stack), radiance[sample], connect)) {
    }
  }
  return radiance;
}

TEST(Paths, FindTheSameLightAloneAndInVectorsOfEachWidth) {
  const ScratchFolder folder;
  write_sky(folder);
  folder.write("cube.obj", cube_obj);
  folder.write("ball.ply", binary_ply(ball_mesh(6)));
  Scene scene = scene_of("raytracer", R"(image = {width = 61, height = 35}
camera = {position = [0, 2.5, 7], look_at = [0, 0.8, 0]}
environment = {kind = "image", file = "sky.exr"}
light = [{}, {kind = "sun", angle_degrees = 5}, {kind = "spot"}, {position = [-3, 2, 1]}, {position = [0, 3, 3]}]
material = [{name = "paint", kind = "pbr", roughness = 0.4, transmission = 0.3, clearcoat = 0.5, sheen_color = [0.3, 0, 0], absorption = [0, 1, 0]}, {name = "gold", kind = "metal", roughness = 0.3},
  {name = "glass", kind = "glass"}, {name = "lamp", emission = [3, 2, 1], checker_size = 0.3}]
object = [{shape = "mesh", file = "cube.obj", material = "paint", translate = [0, 1.1, 0]}, {shape = "plane"},
  {center = [-2.2, 1.1, 0], material = "gold"}, {center = [2.2, 1.1, 0], material = "glass"},
  {center = [1, 0.4, 2], radius = 0.3, material = "lamp"}, {shape = "mesh", file = "cube.obj", material = "lamp", translate = [0, 4, -2]}])");
  scene.folder = folder.path();
  const auto queue = Queue::create(Backend::cpu);
  for (const char* model : {"cube.obj", "ball.ply"}) {
    scene.set("object.0.file", model);
    const raytracer::Engine engine(scene, *queue);
    const raytracer::Batch batch{
        .film = {engine.options().camera, 61, 35}, .region = {0, 0, 61, 35}, .samples = 3, .jitter = true};
    const std::vector<Vec3> alone = follow_each_path(engine, *queue, batch);
    for (const std::int64_t without : std::array<std::int64_t, 3>{HWY_AVX3 | HWY_AVX2, HWY_AVX3, 0}) {
      hwy::DisableTargets(without);
      std::vector<raytracer::SampleResult> results(alone.size());
      engine.renderer().trace(batch, results.data());
      std::size_t different = 0;
      for (std::size_t i = 0; i < alone.size(); ++i) {
        different += length(results[i].radiance - alone[i]) <= 1e-2 * length(alone[i]) ? 0 : 1;
      }
      // Rounding sends a few paths elsewhere.
      EXPECT_LT(different, alone.size() / 200) << model << ", without " << without;
    }
  }
}

struct Lighting : OnEachBackend {
  Vec3d mean_radiance(const std::string& tables, const Overrides& overrides = {}) const {
    return mean_of(finish(scene_of("raytracer", tables, overrides), GetParam()).vectors("/radiance"));
  }

  /// The irradiance at the origin: a white floor's radiance there, times π.
  Vec3d irradiance(const std::string& tables, const Overrides& overrides = {}) const {
    Overrides all{"object.0={shape = 'plane', material = 'white'}"};
    all.insert(all.end(), overrides.begin(), overrides.end());
    return pi * mean_radiance(R"(image = {width = 1, height = 1}
camera = {position = [0, 1, 5], look_at = [0, 0, 0], fov_degrees = 0.001}
render.samples = 16384
material = [{name = "white", color = [1, 1, 1]}, {name = "lamp", color = [0, 0, 0], emission = [1, 2, 3]}]
)" + tables,
                              all);
  }

  void expect_as_mitsuba(const std::string& name, const Scene& scene) const {
    const std::vector<Vec3d> pixels = finish(scene, GetParam()).vectors("/radiance");
    const int width = scene.entry("image").integer("width");
    const int height = scene.entry("image").integer("height");
    std::array<Vec3d, 16> means{};
    for (int i = 0; i < width * height; ++i) {
      means.at(i / width / (height / 4) * 4 + i % width / (width / 4)) += 16.0 / (width * height) * pixels[i];
    }
    std::size_t region = 0;
    for (const std::string& line : read_lines("tests/compute/recorded/mitsuba.csv")) {
      if (line.starts_with(name + ",")) {
        const Numbers expected =
            std::get<Numbers>(value_from_text({.initial = Numbers{}}, line.substr(name.size())));
        for (int channel = 0; channel < 3; ++channel) {
          EXPECT_NEAR(means.at(region)[channel] / expected[channel], 1, 0.01) << "region " << region;
        }
        ++region;
      }
    }
    EXPECT_EQ(region, means.size());
  }

  ScratchFolder folder;
};

INSTANTIATE_TEST_SUITE_P(On, Lighting, ::testing::Values(Backend::cpu, Backend::cuda), backend_label);

TEST_P(Lighting, ASphereLightsAPlaneAsItsFormulaSays) {
  for (const double radius : {1e-3, 0.5, 2.9}) {
    // π L (r / d)² cos θ, while all of it is above the horizon.
    const Vec3d lit = irradiance(
        fmt::format("object = [{{}}, {{center = [3.2, 3, -2.4], radius = {}, material = 'lamp'}}]", radius));
    EXPECT_NEAR(lit.y / (2 * pi * square(radius / 5) * 0.6), 1, 1e-3) << radius;
  }
}

TEST_P(Lighting, AGlowingSquareLightsAPlaneAsItsFormFactorSays) {
  const std::string file = folder.write("square.obj", "v -1 1 -1\nv 1 1 -1\nv 1 1 1\nv -1 1 1\nf 1 2 3 4\n");
  const double form_factor = 4 / pi * std::atan(std::sqrt(0.5)) * std::sqrt(0.5);
  EXPECT_NEAR(
      irradiance(fmt::format("object = [{{}}, {{shape = 'mesh', file = '{}', material = 'lamp'}}]", file)).x /
          (pi * form_factor),
      1, 1e-3);
}

TEST_P(Lighting, AGlowingPlaneLightsAFloorByTheShareOfItsSkyThatItFills) {
  for (const double tilt : {0.0, 1.0, pi / 2, 2.5}) {
    const Vec3d lit = irradiance(fmt::format("object = [{{}}, {{shape = 'plane', point = [{0}, {1}, 0], "
                                             "normal = [{0}, {1}, 0], material = 'lamp'}}]",
                                             9 * std::sin(tilt), 9 * std::cos(tilt)),
                                 {"render.max_bounces=1"});
    EXPECT_NEAR(lit.x / (pi * (1 + std::cos(tilt)) / 2), 1, 2e-3) << tilt;
  }
}

TEST_P(Lighting, SmallGlowingFieldsLightAPlaneAsSpheresDo) {
  // By chance alone, a sample in ten thousand would find them.
  const Vec3d lit = irradiance(
      "object = [{}, {shape = 'sdf', distance = 'min(length(p - vec3(1.6, 0, -1.2)), length(p + vec3(2, 0, "
      "0))) - 0.025', "
      "translate = [0, 3, 0], scale = 2, material = 'lamp'}]");
  EXPECT_NEAR(lit.x / (2 * pi * square(0.05 / 5) * 0.6), 1, 0.02);
}

TEST_P(Lighting, AGlowingRingLightsAPlaneAsAThinTubeDoes) {
  // Each length of the tube shows its diameter, from a distance of 5 and at a cosine of 0.8.
  const Vec3d lit = irradiance(
      "object = [{}, {shape = 'sdf', distance = 'torus(p, 3, 0.05)', translate = [0, 4, 0], material = "
      "'lamp'}]",
      {"render.samples=65536"});
  EXPECT_NEAR(lit.x / (2 * pi * 3 * 0.1 * 0.8 / 25), 1, 0.015);
}

TEST_P(Lighting, ASpotFadesBetweenItsCones) {
  const auto lit_at = [&](double degrees) {
    return irradiance(fmt::format("object = [{{}}]\nlight = [{{kind = 'spot', position = [0, 2, 0], "
                                  "direction = [{}, -1, 0], "
                                  "intensity = [4, 4, 4], cone_degrees = 80, blend = 0.5}}]",
                                  std::tan(degrees * pi / 180)))
        .x;
  };
  const auto cosine = [](double degrees) { return std::cos(degrees * pi / 180); };
  EXPECT_NEAR(lit_at(19), 1, 1e-3);
  EXPECT_NEAR(lit_at(30), square((cosine(30) - cosine(40)) / (cosine(20) - cosine(40))), 1e-3);
  EXPECT_EQ(lit_at(41), 0);
}

TEST_P(Lighting, AThousandSmallLightsAddUpInFewSamples) {
  std::string points;
  std::string balls;
  double expected = 0;
  for (int i = 0; i < 1000; ++i) {
    const Vec3d place{30 * std::sin(1.7 * i), 1.5 + std::sin(0.9 * i), 30 * std::sin(2.3 * i + 1)};
    points += fmt::format("{{position = [{}, {}, {}], intensity = [1, 1, 1]}},", place.x, place.y, place.z);
    balls += fmt::format(", {{center = [{}, {}, {}], radius = 0.001, material = 'lamp'}}", place.x, place.y,
                         place.z);
    expected += place.y / std::pow(length(place), 3);
  }
  // Choosing by power alone would leave an error of about 15%.
  const Overrides few{"render.samples=1024", "render.max_bounces=1"};
  EXPECT_NEAR(irradiance("object = [{}]\nlight = [" + points + "]", few).x / expected, 1, 0.01);
  EXPECT_NEAR(irradiance("object = [{}" + balls + "]", few).x / (pi * 1e-6 * expected), 1, 0.01);
}

TEST_P(Lighting, ASunGivesItsIrradianceWhateverItsSize) {
  for (const double degrees : {0.0, 0.53, 60.0}) {
    const Vec3d lit =
        irradiance(fmt::format("object = [{{}}]\nlight = [{{kind = 'sun', toward = [3, 4, 0], irradiance = "
                               "[5, 5, 5], angle_degrees = {}}}]",
                               degrees));
    EXPECT_NEAR(lit.x, 4, 4e-3) << degrees;
  }
}

TEST_P(Lighting, ManyLightsAddUp) {
  std::string lights;
  double expected = 0;
  for (int i = 1; i <= 11; ++i) {
    lights += fmt::format("{{position = [{}, 2, 0], intensity = [{}, 0, 0]}},", i, 10 * i);
    expected += 10 * i * 2 / std::pow(4 + i * i, 1.5);
  }
  const std::string sky = fmt::format("environment = {{kind = 'image', file = '{}'}}\n", write_sky(folder));
  const std::string punctual_light = "{center = [-40, 30, 0], radius = 0.5, material = 'lamp'}";
  const double together = irradiance(sky + "object = [{}, " + punctual_light + "]\nlight = [" + lights + "]",
                                     {"material.1.emission=[1e4, 0, 0]"})
                              .x;
  EXPECT_NEAR((together - irradiance(sky + "object = [{}]").x) / (expected + pi * 0.6), 1, 3e-3);
}

TEST_P(Lighting, ACornellBoxAgreesWithMitsuba) {
  const auto quads = [&](const std::string& name, const std::vector<std::array<Vec3d, 2>>& boxes) {
    std::string text;
    for (const auto& [low, high] : boxes) {
      const Vec3d first = low.x == high.x ? Vec3d{0, high.y - low.y, 0} : Vec3d{high.x - low.x, 0, 0};
      for (const Vec3d corner : {low, low + first, high, high - first}) {
        text += fmt::format("v {} {} {}\n", corner.x, corner.y, corner.z);
      }
      text += "f -4 -3 -2 -1\n";
    }
    folder.write(name, text);
  };
  quads("white.obj", {{{{-1, -1, -1}, {1, -1, 1}}},
                      {{{-1, -1, -1}, {1, 1, -1}}},
                      {{{-1, 1, -1}, {-0.23, 1, 1}}},
                      {{{0.23, 1, -1}, {1, 1, 1}}},
                      {{{-0.23, 1, -1}, {0.23, 1, -0.19}}},
                      {{{-0.23, 1, 0.19}, {0.23, 1, 1}}}});
  quads("red.obj", {{{{-1, -1, -1}, {-1, 1, 1}}}});
  quads("green.obj", {{{{1, -1, -1}, {1, 1, 1}}}});
  quads("lamp.obj", {{{{-0.23, 1, -0.19}, {0.23, 1, 0.19}}}});
  folder.write("cube.obj", cube_obj);
  Scene scene = scene_of("raytracer", R"(image = {width = 64, height = 64}
camera = {position = [0, 0, 3.9], look_at = [0, 0, 0], fov_degrees = 39.3}
render = {samples = 1024, max_bounces = 7}
material = [{name = "white", color = [0.886, 0.699, 0.666]}, {name = "red", color = [0.570, 0.043, 0.044]},
  {name = "green", color = [0.105, 0.378, 0.076]}, {name = "lamp", color = [0, 0, 0], emission = [18.4, 14.0, 6.75]}]
object = [{shape = "mesh", file = "white.obj", material = "white"}, {shape = "mesh", file = "red.obj", material = "red"},
  {shape = "mesh", file = "green.obj", material = "green"}, {shape = "mesh", file = "lamp.obj", material = "lamp"},
  {shape = "mesh", file = "cube.obj", material = "white", scale = 0.3, rotate = [0, -17, 0], translate = [0.335, -0.7, 0.38]},
  {shape = "mesh", file = "cube.obj", material = "white", scale = [0.3, 0.61, 0.3], rotate = [0, 18.25, 0], translate = [-0.33, -0.4, -0.28]}])");
  scene.folder = folder.path();
  for (const char* schedule : {"kernel", "persistent", "wavefront"}) {
    scene.set("render.schedule", schedule);
    if (GetParam() == Backend::cuda || schedule == std::string("kernel")) {
      expect_as_mitsuba("cornell", scene);
    }
  }
}

TEST_P(Lighting, GlossyBallsUnderAPanoramaAgreeWithMitsuba) {
  write_sky(folder);
  folder.write("floor.obj", "v -20 0 -20\nv -20 0 20\nv 20 0 20\nv 20 0 -20\nf 1 2 3 4\n");
  Scene scene = scene_of("raytracer", R"(image = {width = 64, height = 36}
camera = {position = [0, 2.5, 7], look_at = [0, 0.8, 0], fov_degrees = 35}
environment = {kind = "image", file = "sky.exr"}
render = {samples = 2048, max_bounces = 7, scattering = "single"}
material = [{name = "floor", color = [0.5, 0.5, 0.5]}, {name = "gold", kind = "metal", color = [0.9, 0.7, 0.3], roughness = 0.4},
  {name = "steel", kind = "metal", color = [0.8, 0.8, 0.85], roughness = 0.2}, {name = "frosted", kind = "glass", roughness = 0.35}]
object = [{shape = "mesh", file = "floor.obj", material = "floor"}, {center = [-2.2, 1, 0], material = "gold"},
  {center = [0, 1, -0.5], material = "steel"}, {center = [2.2, 1.001, 0], material = "frosted"}])");
  scene.folder = folder.path();
  expect_as_mitsuba("glossy", scene);
}

TEST_P(Lighting, AgreesWithATracerThatFindsLightsByChance) {
  const Scene scene = example("lamp-room", {"image.width=16", "image.height=9", "render.samples=4096"});
  lab::SphereScene settings = lab::read_sphere_scene(scene);
  settings.world.geometry = {settings.shapes.data(), static_cast<int>(settings.shapes.size())};
  settings.world.materials = settings.materials.data();
  constexpr int samples = 1'000'000;
  Vec3d sum;
  raytracer::reference::Random random(1);
  for (int sample = 0; sample < samples; ++sample) {
    const float x = (2 * random.next() - 1) * 16 / 9;
    const raytracer::Ray ray{.origin = settings.camera.position,
                             .direction = settings.camera.direction(x, 2 * random.next() - 1)};
    sum += raytracer::reference::trace_path(settings.world, ray, random).as<double>();
  }
  EXPECT_NEAR(mean_of(finish(scene, GetParam()).vectors("/radiance")).y / (sum.y / samples), 1, 0.02);
}

TEST_P(Lighting, WhittedGivesTheSamePictureByEitherTracer) {
  const Overrides small{"image.width=96", "image.height=54", "render.samples=1"};
  Overrides general = small;
  general.emplace_back("render.view=cost");
  EXPECT_LT(relative_rms(finish(example("chessboard", general), GetParam()).dataset("/radiance"),
                         finish(example("chessboard", small), GetParam()).dataset("/radiance")),
            0.01);
}

TEST_P(Lighting, ALensSpreadsAPointOverItsCircleOfConfusion) {
  // A lamp 4 from a lens of diameter 1 that is focused at 8 fills a disc of diameter 1 there.
  const Scene scene = scene_of("raytracer", R"(image = {width = 41, height = 1}
camera = {position = [0, 0, 8], look_at = [0, 0, 0], fov_degrees = 0.358, aperture = 1}
render.samples = 8192
material = [{name = "lamp", color = [0, 0, 0], emission = [1, 1, 1]}]
object = [{center = [0, 0, 4], radius = 0.025, material = "lamp"}])");
  const std::vector<Vec3d> row = finish(scene, GetParam()).vectors("/radiance");
  for (int column = 0; column < 41; ++column) {
    const int off_center = std::abs(column - 20);
    if (off_center <= 8 || off_center >= 12) {
      EXPECT_NEAR(row[column].x, off_center <= 8 ? square(0.025 / 0.25) : 0, 0.002) << column;
    }
  }
}

TEST_P(Lighting, TheDenoiserCutsTheErrorOfAPreviewAndLeavesTheRadianceAlone) {
  const auto shown = [&](const Overrides& changes) {
    Overrides all{"image.width=96", "image.height=54"};
    all.insert(all.end(), changes.begin(), changes.end());
    warpglass::Run run(example("lamp-room", all), GetParam());
    run.advance_to();
    std::vector<double> levels;
    for (const Rgba pixel : run.snapshot().image.pixels) {
      levels.insert(levels.end(), {1.0 * pixel.r, 1.0 * pixel.g, 1.0 * pixel.b});
    }
    return std::pair{levels, Outcome{run.simulation().results()}.dataset("/radiance")};
  };
  const auto converged = shown({"render.samples=512"}).first;
  const auto noisy = shown({"render.samples=4"});
  const auto smoothed = shown({"render.samples=4", "render.denoise=always"});
  EXPECT_LT(relative_rms(smoothed.first, converged), 0.6 * relative_rms(noisy.first, converged));
  EXPECT_EQ(smoothed.second, noisy.second);
  EXPECT_EQ(shown({"render.samples=4", "render.denoise=preview"}), noisy);
}

}  // namespace
}  // namespace warpglass::test
