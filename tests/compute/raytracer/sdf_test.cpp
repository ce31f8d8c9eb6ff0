#include <fmt/format.h>

#include <random>

#include "compute/raytracer/sdf/field_kernel.hpp"
#include "tests/support/distance_fields.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

/// Expressions and their values at p = (3, -4, 12).
const std::vector<std::pair<const char*, double>> known_values{
    {"length(p) - 40", -27},
    {"1 + 2 * -p.x - 8 / 4 / 2", -6},
    {"length(p.xy) + .5 + 1. + 1e-1f", 6.6},
    {"vec3 q = p.zyx; q.xy = q.yx; q *= 2; /* -8, 24, 6 */ return dot(q, vec3(1, vec2(2))); // done", 52},
    {"a = p.x; float b = a * a, c = b + 1; c -= 2; c", 8},
    {"float twice(float x) { return 2 * x; } twice(twice(p.x))", 12},
    {"p.x > 3 ? 1 : p.x >= 3 ? p.y <= -4 ? 2 : 3 : 4", 2},
    {"mod(p.y, 3) + fract(p.y / 8) + sign(p.y) + ceil(p.x / 2) + round(p.z / 7) + step(3, p.x)", 6.5},
    {"pow(p.y, 3) + pow(p.z, 0.5) + pow(p.x, -2)", -64 + std::sqrt(12) + 1 / 9.0},
    {"sin(p.x) + cos(p.y) + tan(p.z) + exp(p.y) + log(p.x) + exp2(p.x) + log2(p.z)",
     std::sin(3) + std::cos(4) + std::tan(12) + std::exp(-4) + std::log(3) + 8 + std::log2(12)},
    {"atan(p.x, p.y) + atan(p.z) + asin(p.x / 5) + 2 * acos(p.y / 5)",
     std::atan2(3, -4) + std::atan(12) + std::asin(0.6) + 2 * std::acos(-0.8)},
    {"mix(p.x, p.z, 0.25) + clamp(p.y, -1, 1) + smoothstep(2, 6, p.x)", 5.25 - 1 + 0.15625},
    {"cross(p, vec3(0, 0, 1)).y + normalize(p).z * 13 + distance(p.xy, vec2(0))", 14},
    {"box(p, vec3(1, 5, 10))", std::sqrt(8)},
    {"box(p, 13) + round_box(p, vec3(3, 4, 11), 1)", -1 + std::sqrt(6) - 1},
    {"torus(p.xzy, 10, 1) + cylinder(p.xzy, 2, 8)", 12 + 5},
    {"capsule(p, vec3(0), vec3(0, 0, 20), 1) + plane(p, vec3(0, -2, 0), 1)", 4 + 3},
    {"smooth_union(p.x, 3, 2) + difference(p.x, p.y) + smooth_intersection(p.x, 9, 2)", 2.5 + 4 + 9},
    {"dot(repeat(p, vec3(0, 3, 5)), vec3(1, 10, 100)) + repeat(p.z, 5, 1)", 3 - 10 + 200 + 7},
    {"pi = 3; rotate_z(p, radians(90)).x + rotate_y(p, radians(90)).x + rotate_x(p, radians(90)).y",
     4 + 12 - 12},
    {"(p.x > 0) * 2 + sum(p > 0 ? p : -p) + min(1, p).y + pow(p, 2).z + dot(p, 1) + p.x--1",
     2 + 19 - 4 + 144 + 11 + 4},
    {"sqrt(p.y) + pow(p.y, 0.5) + round(2.5) + 1 / 4 + float(1 / 4)", 3.25},
    {"q = p.xy; q = p; half = q.z; box = box(q, 13); r = 2; float twice(float x) { r * x } twice(half) + box",
     23},
    {"float sphere(vec3 q, float r) { return r; } float unused(float x) { return nothing; } sphere(p, 7)", 7},
    {"q = p; float d = 0; for (int i = 0; i < 3; ++i) { d += q[i] + i / 2; } d + box(p, 13)", 11},
};

TEST(DistanceFunctions, HaveTheValuesThatGlslGivesThem) {
  for (const auto& [text, value] : known_values) {
    EXPECT_NEAR(distance_at(text, {3, -4, 12}), value, 1e-4) << text;
  }
}

TEST(DistanceFunctions, AMandelbulbFollowsItsOrbitInSphericalCoordinates) {
  for (const double power : {8.0, 3.0, 5.5}) {
    for (const Vec3d c : {Vec3d{0.7, 0.6, -0.5}, {-0.2, -1.1, 0.3}, {0.9, 0.1, 0.6}}) {
      Vec3d z = c;
      double slope = 1;
      for (int i = 0; i < 8 && length(z) < 2; ++i) {
        const double down = power * std::acos(z.y / length(z));
        const double around = power * std::atan2(z.x, z.z);
        slope = power * std::pow(length(z), power - 1) * slope + 1;
        z = std::pow(length(z), power) *
                Vec3d{std::sin(down) * std::sin(around), std::cos(down), std::sin(down) * std::cos(around)} +
            c;
      }
      EXPECT_NEAR(distance_at(fmt::format("mandelbulb(p, {})", power), c.as<float>()),
                  std::min(0.25, 0.5 * std::log(length(z)) * length(z) / slope), 1e-4);
    }
  }
}

TEST(DistanceFunctions, AnErrorPointsAtItsColumn) {
  EXPECT_EQ(objection_to("1 + lenght(p)"),
            "column 5: there is no function \"lenght\". Did you mean \"length\"?\n  1 + lenght(p)\n      ^");
  const std::vector<std::pair<std::string, const char*>> cases{
      {"length(p) - ", "column 12: something is missing"},
      {"length(p - 1", "column 7: this bracket is never closed"},
      {"a = 1;\r\nlength(q)", "line 2, column 8: nothing is named \"q\""},
      {"p.xy + p", "column 6: there is no + of vec2 and vec3"},
      {"p.xw", "column 3: \"xw\": vector swizzle selection out of range"},
      {"p - 1", "column 1: this is not of the type that the function returns"},
      {"/* é */ p.x^2", "column 12: floats have no ^"},
      {"2 * box(p, p.xy)", "column 5: no function \"box\" takes arguments of this number and these types"},
      {"torus(p, 1)", "column 1: no function \"torus\" takes"},
      {"", "column 1: there is no distance function"},
      {"1; system(1)", "column 1: this is not an assignment"},
      {std::string(5000, '('), "nested too deeply"},
      {std::string(50'000, '-') + "1", "nested too deeply"},
      {"float f(float x) { return f(x); } f(1)", "may not call itself"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(objection_to(text), HasSubstr(message));
  }
  std::string doubling = "float f0(float x) { return sin(x); }";
  for (int i = 1; i < 40; ++i) {
    doubling += fmt::format("float f{0}(float x) {{ return f{1}(f{1}(x)); }}", i, i - 1);
  }
  EXPECT_THAT(objection_to(doubling + "f39(p.x)"), HasSubstr("too many operations"));
  EXPECT_THAT(refusal("raytracer", "[[object]]\nshape = 'sdf'\ndistance = 'length(p) 40'"),
              ::testing::StartsWith("test.toml:5: object.0.distance: column 11"));
}

TEST(DistanceFunctions, AnyDamageIsAcceptedOrRefusedWithAPlace) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 1000; ++trial) {
    std::string text = known_values[trial % known_values.size()].first;
    const std::string piece = text.substr(random() % text.size(), random() % 6);
    text.replace(random() % text.size(), random() % 4, piece);
    EXPECT_THAT(objection_to(text), ::testing::AnyOf("accepted", HasSubstr("column "))) << text;
  }
}

TEST(DistanceFunctions, CompileForTheGpuWithoutOne) {
  if constexpr (built_with_cuda) {
    const RuntimeBuild build = raytracer::build_field_kernel(
        raytracer::compile_field({"mandelbulb(p, 7.5 + iTime, p.x) + floor(p.x) + abs(p.y) * -1e-30"})
            ->program,
        raytracer::marching_kernel());
    EXPECT_THAT(build.ptx, HasSubstr("march_rays"));
    EXPECT_EQ(build.log, "");
  } else {
    GTEST_SKIP() << "this build has no CUDA";
  }
}

BACKEND_SUITE(DistanceFields);

TEST_P(DistanceFields, HaveTheSameValuesWhenTheyAreMarched) {
  for (const auto& [text, value] : known_values) {
    // A wall that stands as far off as the function's value. The factor keeps the compiler from knowing p.
    const std::string body =
        std::string_view(text).find(';') == std::string_view::npos ? fmt::format("return {};", text) : "";
    if (!body.empty()) {
      const std::string wall =
          fmt::format("float f(vec3 p) {{ {} }} p.z + 500 + f(vec3(3, -4, 12) + 1e-20 * p)", body);
      const Outcome outcome = finish(scene_of("raytracer",
                                              "image = {width = 1, height = 1}\ncamera.position = [0, 0, "
                                              "1]\n[[object]]\nshape = 'sdf'\ndistance = '" +
                                                  wall + "'"),
                                     GetParam());
      EXPECT_NEAR(outcome.dataset("/depth").front(), 501 + value, 1e-3) << text;
    }
  }
}

TEST_P(DistanceFields, ASphereHasItsExactDepthAndNormalsEvenIfItsFunctionIsNoTrueDistance) {
  constexpr auto view = R"(image = {width = 160, height = 90}
camera = {position = [0, 0, -100], look_at = [0, 0, 0], fov_degrees = 60}
render.integrator = "normals"
)";
  const Outcome exact =
      finish(scene_of("raytracer", view + std::string("object = [{radius = 40}]")), GetParam());
  const std::vector<double> depths = exact.dataset("/depth");
  const std::vector<Vec3d> normals = exact.vectors("/normal");
  for (const char* field : {"distance = 'length(p) - 40'",
                            "distance = 'length(p) - 2', scale = 20, rotate = [10, 20, 30], bounds = 2",
                            "distance = 'length(p - vec3(5, 0, 0)) - 40', translate = [-5, 0, 0]",
                            "distance = '1.02 * (length(p) - 40)'"}) {
    const Outcome marched = finish(
        scene_of("raytracer", view + fmt::format("object = [{{shape = 'sdf', {}}}]", field)), GetParam());
    const std::vector<double> marched_depths = marched.dataset("/depth");
    const std::vector<Vec3d> marched_normals = marched.vectors("/normal");
    for (std::size_t pixel = 0; pixel < depths.size(); ++pixel) {
      ASSERT_EQ(std::isinf(marched_depths[pixel]), std::isinf(depths[pixel])) << field << pixel;
      if (std::isfinite(depths[pixel])) {
        ASSERT_NEAR(marched_depths[pixel] / depths[pixel], 1, 1e-4) << field;
        ASSERT_LT(length(marched_normals[pixel] - normals[pixel]), 2e-3) << field;
      }
    }
  }
}

TEST_P(DistanceFields, GlassTransmitsAsFresnelSays) {
  const Scene scene = scene_of("raytracer", R"(image = {width = 1, height = 1}
camera = {position = [0, 0, 10], look_at = [0, 0, 0]}
render = {integrator = "whitted", max_bounces = 30}
material = [{name = "slab", kind = "glass"}, {name = "lamp", color = [0, 0, 0], emission = [1, 1, 1]}]
object = [{shape = "sdf", distance = 'box(p, 1)', material = "slab"},
  {shape = "plane", point = [0, 0, -5], normal = [0, 0, 1], material = "lamp"}])");
  EXPECT_NEAR(finish(scene, GetParam()).dataset("/radiance").front(), 0.96 / 1.04, 1e-4);
}

}  // namespace
}  // namespace warpglass::test
