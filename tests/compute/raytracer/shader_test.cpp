#include <fmt/format.h>

#include <random>

#include "compute/core/capabilities/still_image.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/lab/apis/gl_context.hpp"
#include "compute/lab/apis/gl_objects.hpp"
#include "compute/lab/measure/workbench.hpp"
#include "tests/support/distance_fields.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

/// Each defines `float f(vec3 p)`, for coordinates within ±2.
const std::vector<const char*> glsl_samples{
    R"(#define TWICE(x) (2. * (x))
#if 0
  not GLSL at all
#else
#  define HALF 0.5
#endif
float f(vec3 p) { return TWICE(p.x) * HALF + float(1 / 4) + float(7 % 4) + float(int(p.y * 3.) / 2); })",
    R"(float f(vec3 p) {
  mat3 m = mat3(p, p.yzx + 3., vec3(1, -2, 5));
  mat2x3 wide = outerProduct(p, p.xy);
  p.xz *= mat2(.6, .8, -.8, .6);
  m[1].z += 1.;
  mat4 large = mat4(m + mat3(9.));
  return (p * m).y + (transpose(wide) * m * p).x + .1 * determinant(m) + inverse(large)[2][0] + matrixCompMult(m, m)[0].y;
})",
    R"(struct Hit { int id; vec2 at; };
void nearer(inout Hit best, out float gap, vec2 at) { gap = length(at - best.at); if (gap > 1.) { best.id++; best.at = at; return; } best.id = -3; }
float f(vec3 p) {
  Hit hit = Hit(1, p.xy);
  float gap, gaps[3] = float[](1., 2., 3.);
  nearer(hit, gap, p.zx);
  gaps[1] = 7. * gap;
  return gaps[p.z > 0. ? 1 : 2] + float(hit.id) + hit.at[p.x > 0. ? 1 : 0] + float(hit == Hit(-3, p.xy));
})",
    R"(float calls = 0.;
bool counted(bool value) { calls += 1.; return value; }
float f(vec3 p) {
  bool both = counted(p.x > 0.) && counted(p.y > 0.) || counted(p.z > 0.);
  return (both ^^ any(lessThan(p, vec3(-1))) ? (calls *= 2., calls) : -calls) + float(all(not(equal(p, p.yzx))));
})",
    R"(float f(vec3 p) {
  float a = p.x, b = p.y, sum = 0.;
  for (int i = 0; i < int(20. * abs(p.z)); ++i) {
    float kept = a; a = b; b = kept;
    if (i % 3 == 1) continue;
    int j = 0;
    do { sum += .01 * a * float(j); if (sum > 3.) return sum + b; } while (++j < i);
    if (sum < -2.) break;
  }
  return sum - a;
})",
    R"(float f(vec3 p) {
  float last = 0.;
  int steps = 0;
  while (true) { last = p.x * float(steps); if (float(++steps) > 30. * abs(p.y)) break; }
  for (int i = 0; i < 300; i++) last += .001 * p.z;
  for (int i = 0; i < 4; i++) { if (p.z > float(i) - 1.) continue; last *= .5; }
  return last;
})",
    R"(float f(vec3 p) {
  float d = 0.;
  switch (int(floor(p.x * 2.))) {
    case -1: d += 1.;
    case 0: d += 2.; break;
    default: d = p.y; if (p.z > 0.) break;
    case 2: return d + 9.;
  }
  return d;
})",
    R"(float f(vec3 p) {
  uvec2 bits = uvec2(ivec2(floor(p.xy * 9.))) * 1597334677u;
  uint mixed = (bits.x ^ bits.y >> 3) * 3812015801u;
  int low = int(mixed & 255u) - 128;
  return float(mixed) / 4294967296. + float(low >> 2) + float(clamp(abs(low), 3, 99) * sign(~low)) + float(mixed / 7u % 5u) +
         float(max(mixed, 1u << 31) >> 28) + uintBitsToFloat(floatBitsToUint(p.z) | 0x80000000u);
})",
    R"(float f(vec3 p) {
  vec3 n = normalize(p + vec3(0, 0, 3)), whole;
  return dot(modf(p, whole) + 2. * whole + reflect(p, n) + refract(normalize(p), n, .7) + faceforward(n, p, n.zxy) + cross(p, n) +
             mod(p, .7) + fract(p) + ceil(p) + trunc(p) + roundEven(p) + sign(p) + step(.3, p) + smoothstep(-1., 1., p) +
             mix(p, n, greaterThan(p, n)) + mix(p, n, .3) + fma(p, n, p) + inversesqrt(p + 3.), vec3(1, .5, .25)) + distance(p, n);
})",
    R"(float f(vec3 p) {
  return sin(p.x) + cos(9. * p.y) + tan(.5 * p.z) + asin(.4 * p.x) + acos(.4 * p.y) + atan(p.z) + atan(p.x, p.y) + sinh(p.x) +
         cosh(p.y) + tanh(p.z) + asinh(p.x) + acosh(p.y + 3.5) + atanh(.4 * p.z) + pow(abs(p.x), p.y + 2.5) + exp(p.z) +
         log(p.x + 3.) + exp2(p.y) + log2(p.z + 3.) + degrees(radians(p.x)) + min(sqrt(p.y), 1.);
})"};

std::vector<Vec3> scattered_points() {
  std::mt19937 random(5);
  std::uniform_real_distribution<float> coordinate(-2, 2);
  std::vector<Vec3> points(raytracer::FieldInterpreter::lanes);
  std::ranges::generate(points,
                        [&] { return Vec3{coordinate(random), coordinate(random), coordinate(random)}; });
  return points;
}

std::vector<float> distances_by_opengl(const char* text, const std::vector<Vec3>& points) {
  lab::Workbench bench({.quick = true});
  bench.gl();
  const lab::GlProgram program({"the sample",
                                fmt::format(R"(#version 430
{}
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Points {{ float points[]; }};
void main() {{
  uint at = 3u * gl_GlobalInvocationID.x;
  points[at] = f(vec3(points[at], points[at + 1u], points[at + 2u]));
}})",
                                            text),
                                true});
  const lab::GlStorage storage(0, points);
  program.use();
  glDispatchCompute(points.size(), 1, 1);
  const std::vector<float> values = storage.download();
  std::vector<float> distances(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    distances[i] = values[3 * i];
  }
  return distances;
}

/// OpenGL's arcsine is good to only about this.
constexpr float opengl_accuracy = 1e-3F;

TEST(Shaders, HaveTheDistancesThatOpenGlGivesThem) {
  const std::vector<Vec3> points = scattered_points();
  for (const char* text : glsl_samples) {
    EXPECT_THAT(distances_at({text}, points), ::testing::Pointwise(::testing::FloatNear(opengl_accuracy),
                                                                   distances_by_opengl(text, points)))
        << text;
  }
}

// NVIDIA's OpenGL and Mesa disagree on a store at a varying index, so this value is worked out here.
TEST(Shaders, AnArrayInAStructureIsCopiedInAndOut) {
  EXPECT_EQ(distance_at(R"(struct Pair { int id; vec2 at[2]; };
void move(inout Pair pair, out float gap) { gap = length(pair.at[0]); pair.at[1] += float(++pair.id); }
float map(vec3 p) {
  Pair pair = Pair(1, vec2[](p.xy, p.yz));
  float gaps[2];
  move(pair, gaps[int(p.z > 0.)]);
  return gaps[1] + 10. * pair.at[1][int(p.x > 0.)];
})",
                        {3, -4, 12}),
            5 + 10 * 14);
}

TEST(Shaders, TheirDistanceFunctionIsFound) {
  const std::vector<const char*> balls{
      "#version 300 es\nprecision highp float;\nout vec4 color;\nfloat map(in vec3 sample) { return "
      "length(sample) - 1.; }",
      "float sdf(vec3 p) { return length(p); }\nfloat map(vec3 p) { return sdf(p) - 1.; }\n"
      "void mainImage(out vec4 c, vec2 at) { c = missing(at); }",
      "float map(float x, float y) { return x; }\nfloat GetDist(vec3 p) { return length(p) - 1.; }",
      "float radius(vec3 p) { return length(p); }\nfloat blob(vec3 p) { return radius(p) - 1.; }",
      "vec2 map(vec3 p) { return vec2(length(p) - 1., 7); }",
      "vec4 map(vec3 p) { return vec4(length(p) - 1., p); }",
      "vec4 map(vec3 p) { return vec4(1, .5, 0, length(p) - 1.); }",
      "vec4 map(vec3 p) { return vec4(p, length(p) - 1.); }\n"
      "vec3 normal(vec3 p) { return vec3(map(p.xyy).w, map(p.yxy).w, map(p.yyx).a); }",
      "struct S { int id; float glow, dist; };\nS scene(vec3 p, float time, out vec3 uvw) { return S(1, p.x, "
      "length(p) - 1. + time); }",
      "const float PI = 1.;\nfloat sphere(vec3 p, float r) { return length(p) - r / 2.; }\n"
      "float map(vec3 p) { return max(sphere(p, 2. * PI), box(p, 20.)); }",
      "\ufefffloat\u00a0map(vec3 p) {\r\n#ifdef OLD\r\n  if (p.x > 0.) {\r\n#else\r\n  if (p.z > 0.) "
      "{\r\n#endif\r\n return 12.; }\r\n return 0.; }"};
  for (const char* text : balls) {
    EXPECT_FLOAT_EQ(distance_at(text, {3, -4, 12}), 12) << text;
  }
  const std::string two = "vec2 first(vec3 p) { return p.xy; }\nvec2 second(vec3 p) { return p.yz; }";
  EXPECT_THAT(objection_to(two), HasSubstr("first and second could each be the distance"));
  EXPECT_EQ(distances_at({two, "second", "y"}, {{3, -4, 12}})[0], 12);
}

TEST(Shaders, AnErrorHasItsLineAndColumn) {
  const std::vector<std::pair<std::string, const char*>> cases{
      {"float map(vec3 p) {\n  int i = 1.5;\n  return p.x;\n}",
       "line 2, column 7: \"=\": cannot convert from 'float' to 'int'"},
      {"float map(vec3 p) {\n\treturn length(p) - radius;\n}",
       "line 2, column 21: nothing is named \"radius\""},
      {"float map(vec3 p) {\n  return p.x\n}", "line 3, column 1: \"}\" is not expected here"},
      {"float map(vec3 p) {\n  return dFdx(p.x);\n}",
       "a distance function cannot use this built-in function"},
      {"float map(vec3 p) {\n  for (;;) p.x += 1.;\n  return p.x;\n}",
       "line 2, column 3: this loop is endless"},
      {"float map(vec3 p) { float all[99999999]; return all[1]; }", "of at most 16384 numbers"},
      {"#include \"common.glsl\"\nfloat map(vec3 p) { return p.x; }",
       "line 1, column 1: GLSL has no #include"},
      {"void mainImage(out vec4 c, vec2 at) { c = vec4(1); }", "a distance function must take a vec3"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(objection_to(text), HasSubstr(message));
  }
}

TEST(Shaders, AnyDamageIsAcceptedOrRefusedWithAPlace) {
  std::mt19937 random(4);
  for (std::size_t trial = 0; trial < 1000; ++trial) {
    std::string text = glsl_samples[trial % glsl_samples.size()];
    const std::string piece = text.substr(random() % text.size(), random() % 12);
    text.replace(random() % text.size(), random() % 4, piece);
    EXPECT_THAT(objection_to(text), ::testing::AnyOf("accepted", HasSubstr("column "))) << text;
  }
}

struct ShaderFields : OnEachBackend {
  static Scene ray_at(const std::string& text, const Overrides& overrides = {}) {
    return scene_of("raytracer",
                    "image = {width = 1, height = 1}\ncamera.position = [0, 0, 5]\n[[object]]\nshape = "
                    "'sdf'\ndistance = '''\n" +
                        text + "'''",
                    overrides);
  }

  static double depth_in(const Scene& scene) { return finish(scene, GetParam()).dataset("/depth").front(); }
};

INSTANTIATE_TEST_SUITE_P(On, ShaderFields, ::testing::Values(Backend::cpu, Backend::cuda), backend_label);

TEST_P(ShaderFields, AreMarchedToWhereOpenGlPutsThem) {
  std::vector<Vec3> points = scattered_points();
  points.resize(3);
  for (const char* text : glsl_samples) {
    const std::vector<float> expected = distances_by_opengl(text, points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      // A wall that stands as far off as the function's value. The factor keeps the compiler from knowing p.
      const Scene scene =
          ray_at(std::string(text) +
                     "\nuniform vec3 at;\nfloat map(vec3 p) { return p.z + 200. + f(at + 1e-20 * p); }",
                 {fmt::format("object.0.uniforms='at = {}, {}, {}'", points[i].x, points[i].y, points[i].z)});
      EXPECT_NEAR(depth_in(scene), 205 + expected[i], 2 * opengl_accuracy) << text;
    }
  }
}

TEST_P(ShaderFields, FollowTheirUniformsAndTheTime) {
  Scene scene = ray_at(
      "uniform float radius = 1.5;\nuniform int count;\n"
      "float map(vec3 p) { return length(p) - radius - float(count) - iTime; }");
  EXPECT_NEAR(depth_in(scene), 3.5, 1e-4);
  warpglass::Run run(scene, GetParam());
  scene.set("object.0.uniforms", "count = 2; radius = 0.25");
  scene.set("render.video_seconds", 2.0);
  run.apply(scene);
  scene.type().still_image->animate(scene, 0.25);
  run.apply(scene);
  run.advance_to();
  EXPECT_NEAR(Outcome{run.simulation().results()}.dataset("/depth").front(), 2.25, 1e-4);

  scene.set("object.0.uniforms", "raduis = 2");
  EXPECT_THAT(finish(scene, GetParam()).warnings,
              ::testing::Contains(HasSubstr("no uniform named \"raduis\"")));
  scene.set("object.0.uniforms", "count = 0.5");
  EXPECT_THROW(finish(scene, GetParam()), InputError);
}

TEST_P(ShaderFields, ComeFromAFile) {
  const ScratchFolder folder;
  Scene scene = load_scene(folder.write(
      "ball.GLSL", "\xef\xbb\xbf// A ball.\r\nfloat map(vec3 p) { return length(p) - 1.; }\r\n"));
  scene.type().still_image->resize(scene, 1, 1);
  EXPECT_NEAR(depth_in(scene), length(scene.entry("camera").vector("position")) - 1, 1e-3);
  EXPECT_THAT(
      refusal("raytracer", fmt::format("object = [{{shape = 'sdf', file = '{}'}}]",
                                       folder.write("wrong.frag", "float map(vec3 p) {\n  return q;\n}"))),
      HasSubstr("wrong.frag: line 2, column 10"));
}

TEST_P(ShaderFields, OneThatHidesTheSkyIsStillLitWhenItIsOpenedAlone) {
  const ScratchFolder folder;
  Scene scene =
      load_scene(folder.write("tunnel.frag", "float map(vec3 p) { return 0.8 - length(p.xy - 1.); }"));
  scene.type().still_image->resize(scene, 16, 9);
  EXPECT_LT(length(scene.entry("camera").vector("position") * Vec3d{1, 1, 0} - Vec3d{1, 1, 0}), 0.8);
  EXPECT_THAT(finish(scene, GetParam()).dataset("/radiance"), ::testing::Each(::testing::Gt(0.05)));
}

TEST_P(ShaderFields, AnEndlessLoopIsStoppedWithItsPlace) {
  const Scene endless = ray_at(
      "float map(vec3 p) {\n  float d = length(p) - 1.;\n  while (p.x > 0.5) d += 1e-9;\n  return d;\n}",
      {"image.width=640", "image.height=360"});
  EXPECT_THAT([&] { finish(endless, GetParam()); },
              ::testing::ThrowsMessage<RunError>(
                  HasSubstr("object.0.distance: line 3, column 3: this loop seems endless")));
  EXPECT_NEAR(depth_in(ray_at("length(p) - 1")), 4, 1e-4);
}

}  // namespace
}  // namespace warpglass::test
