#include "compute/raytracer/glsl/prelude.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace warpglass::raytracer {
namespace {

// A function with the type `any` is repeated for floats and each vector. Its `any` arguments may be floats.
constexpr std::string_view functions = R"(
any wg_any_less(any a, any b) { return mix(any(0), any(1), any_bool(max(b - a, 0.0))); }
any wg_any_select(any test, any a, any b) { return mix(b, a, any_bool(test)); }
any wg_any_min(any a, any b) { return min(a, b); }
any wg_any_max(any a, any b) { return max(a, b); }
any wg_any_mod(any a, any b) { return mod(a, b); }
any wg_any_clamp(any a, any low, any high) { return clamp(a, low, high); }
any wg_any_mix(any a, any b, any t) { return mix(a, b, t); }
any wg_any_step(any edge, any a) { return step(edge, a); }
any wg_any_smoothstep(any low, any high, any a) { return smoothstep(low, high, a); }
any wg_any_round(any a) { return floor(a + 0.5); }
any wg_any_sqrt(any a) { return sqrt(max(a, 0.0)); }
any wg_any_inversesqrt(any a) { return inversesqrt(max(a, 0.0)); }
any wg_any_exp(any a) { return exp(min(a, 87.0)); }
any wg_any_exp2(any a) { return exp2(min(a, 125.5)); }
any wg_any_log(any a) { return log(max(a, 1e-37)); }
any wg_any_log2(any a) { return log2(max(a, 1e-37)); }
any wg_any_pow(any a, any b) { any power = pow(a, b); return mix(power, any(0), isnan(power)); }
any wg_any_asin(any a) { return asin(clamp(a, -1.0, 1.0)); }
any wg_any_acos(any a) { return acos(clamp(a, -1.0, 1.0)); }
any wg_any_atan(any a) { return atan(a); }
any wg_any_atan(any y, any x) { return atan(y, x); }
any wg_any_normalize(any a) { return a / max(length(a), 1e-37); }
float wg_any_dot(any a, any b) { return dot(a, b); }
float wg_any_distance(any a, any b) { return distance(a, b); }

// The helpers of HLSL and of engines' headers.
float wg_sum(any a) { return dot(a, any(1)); }
any wg_square(any a) { return a * a; }
any wg_frac(any a) { return fract(a); }
any wg_saturate(any a) { return clamp(a, 0.0, 1.0); }
any wg_lerp(any a, any b, any t) { return mix(a, b, t); }
float wg_lengthSquared(any a) { return dot(a, a); }

float wg_sphere(vec3 p, float radius) { return length(p) - radius; }
float wg_box(vec3 p, vec3 half_size) {
  vec3 q = abs(p) - half_size;
  return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0);
}
float wg_box(vec3 p, float half_size) { return wg_box(p, vec3(half_size)); }
float wg_round_box(vec3 p, vec3 half_size, float radius) { return wg_box(p, half_size - radius) - radius; }
float wg_round_box(vec3 p, float half_size, float radius) { return wg_box(p, half_size - radius) - radius; }
float wg_torus(vec3 p, float major, float minor) { return length(vec2(length(p.xz) - major, p.y)) - minor; }
float wg_cylinder(vec3 p, float radius, float half_height) {
  vec2 q = vec2(length(p.xz) - radius, abs(p.y) - half_height);
  return length(max(q, 0.0)) + min(max(q.x, q.y), 0.0);
}
float wg_capsule(vec3 p, vec3 a, vec3 b, float radius) {
  return length(p - mix(a, b, clamp(dot(p - a, b - a) / max(dot(b - a, b - a), 1e-37), 0.0, 1.0))) - radius;
}
float wg_plane(vec3 p, vec3 normal, float height) { return dot(p, normal / max(length(normal), 1e-37)) - height; }

float wg_union(float a, float b) { return min(a, b); }
float wg_intersection(float a, float b) { return max(a, b); }
float wg_difference(float a, float b) { return max(a, -b); }
float wg_smooth_union(float a, float b, float width) {
  float overlap = max(width - abs(a - b), 0.0);
  return min(a, b) - overlap * overlap * (0.25 / max(width, 1e-30));
}
float wg_smooth_intersection(float a, float b, float width) { return -wg_smooth_union(-a, -b, width); }
float wg_smooth_difference(float a, float b, float width) { return -wg_smooth_union(-a, b, width); }
float wg_smin(float a, float b, float width) { return wg_smooth_union(a, b, width); }
float wg_smax(float a, float b, float width) { return wg_smooth_intersection(a, b, width); }

any wg_repeat(any p, any period) {
  return mix(p, p - period * floor(p / period + 0.5), any_bool(max(period, 0.0)));
}
any wg_repeat(any p, any period, any each_way) {
  return mix(p, p - period * clamp(floor(p / period + 0.5), -each_way, each_way), any_bool(max(period, 0.0)));
}
vec2 wg_rotate(vec2 p, float angle) { return cos(angle) * p + sin(angle) * vec2(-p.y, p.x); }
vec3 wg_rotate_x(vec3 p, float angle) { p.yz = wg_rotate(p.yz, angle); return p; }
vec3 wg_rotate_y(vec3 p, float angle) { p.zx = wg_rotate(p.zx, angle); return p; }
vec3 wg_rotate_z(vec3 p, float angle) { p.xy = wg_rotate(p.xy, angle); return p; }

// Multiplies the angle of a point on the unit circle. A whole factor needs no trigonometry.
vec2 wg_any_turned(vec2 point, float factor) {
  if (factor != floor(factor) || factor < 1.0 || factor > 64.0) {
    float angle = factor * atan(point.y, point.x);
    return vec2(cos(angle), sin(angle));
  }
  vec2 power = vec2(1, 0);
  for (int bits = int(factor); bits > 0; bits /= 2) {
    if (bits % 2 == 1) power = power.x * point + power.y * vec2(-point.y, point.x);
    point = vec2(point.x * point.x - point.y * point.y, 2.0 * point.x * point.y);
  }
  return power;
}

// White and Nylander's Mandelbulb about the y axis, by the distance estimate ½ r ln r / r′.
float wg_mandelbulb(vec3 p, float power, float iterations) {
  vec3 z = p;
  float start = sqrt(dot(z, z) + 1e-30), radius = start, slope = 1.0;
  for (int i = 0; i < int(iterations); ++i) {
    if (radius >= 2.0) break;
    float from_axis = sqrt(dot(z.xz, z.xz) + 1e-30), grown = pow(radius, power - 1.0);
    vec2 polar = wg_any_turned(vec2(z.y, from_axis) / radius, power), around = wg_any_turned(z.zx / from_axis, power);
    z = grown * radius * vec3(polar.y * around.y, polar.x, polar.y * around.x) + p;
    slope = power * grown * slope + 1.0;
    radius = sqrt(dot(z, z) + 1e-30);
  }
  // Far away the estimate is too large, but nothing lies beyond the escape radius.
  return min(0.5 * log(radius) * radius / slope, max(start - 2.0, 0.25));
}
float wg_mandelbulb(vec3 p, float power) { return wg_mandelbulb(p, power, 8.0); }
float wg_mandelbulb(vec3 p) { return wg_mandelbulb(p, 8.0); }
)";

constexpr std::string_view inputs = R"(
const float pi = 3.14159265358979;
const float PI = 3.14159265358979;
uniform float iTime;
uniform float iGlobalTime;
uniform float time;
uniform float TIME;
uniform float fGlobalTime;
uniform float g3d_SceneTime;
uniform float iTimeDelta;
uniform float iFrameRate;
uniform int iFrame;
uniform vec3 iResolution;
uniform vec4 iMouse;
uniform vec4 iDate;
uniform float iChannelTime[4];
uniform vec3 iChannelResolution[4];
uniform sampler2D iChannel0;
uniform sampler2D iChannel1;
uniform sampler2D iChannel2;
uniform sampler2D iChannel3;
)";

const Outline& prelude_functions() {
  static const Outline outline = outline_of(tokens_of(functions));
  return outline;
}

constexpr std::array float_types{"float", "vec2", "vec3", "vec4"};
constexpr std::array bool_types{"bool", "bvec2", "bvec3", "bvec4"};

void append_with_size(Tokens& to, TokenSpan tokens, std::size_t size) {
  for (Token token : tokens) {
    if (token == "any" || token == "any_bool") {
      token.text = (token == "any" ? float_types : bool_types).at(size - 1);
    }
    token.offset = 0;
    to.push_back(std::move(token));
  }
}

/// The overloads in which some arguments, but not all, are floats.
void append_broadcasts(Tokens& to, const Item& function, std::size_t size) {
  const std::size_t count = function.parameter_list().size();
  for (unsigned floats = 1; floats + 1 < 1U << count; ++floats) {
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    for (std::size_t i = 0; i < count; ++i) {
      parameters.push_back(fmt::format("{} a{}", (floats >> i & 1) != 0 ? "float" : "any", i));
      arguments.push_back(fmt::format("any(a{})", i));
    }
    append_with_size(
        to,
        tokens_of(fmt::format("{0} {1}({2}) {{ return {1}({3}); }}", function.tokens[0].text, function.name,
                              fmt::join(parameters, ","), fmt::join(arguments, ","))),
        size);
  }
}

}  // namespace

bool is_in_prelude(std::string_view name) {
  return std::ranges::find(prelude_functions(), name, &Item::name) != prelude_functions().end();
}

std::vector<std::string> prelude_names() {
  Names names;
  for (const Item& function : prelude_functions()) {
    names.insert(function.name.substr(
        (function.name.starts_with(formula_prefix) ? formula_prefix : prelude_prefix).size()));
  }
  return {names.begin(), names.end()};
}

Tokens with_prelude(const Tokens& code) {
  Names used;
  for (const Token& token : code) {
    used.insert(token.text);
  }
  used = reachable_names(prelude_functions(), std::move(used));
  for (const Item& item : outline_of(code)) {
    for (const std::string& name : item.declared_names()) {
      used.erase(name);
    }
    used.erase(item.kind == Item::Kind::function ? item.name : "");
  }

  Tokens all;
  static const Outline declarations = outline_of(tokens_of(inputs));
  for (const Item& input : declarations) {
    if (used.contains(input.tokens[2].text)) {
      append_with_size(all, input.tokens, 1);
    }
  }
  for (const Item& function : prelude_functions()) {
    const bool is_generic = function.tokens[function.parameters + 1] == "any";
    for (std::size_t size = 1; used.contains(function.name) && size <= (is_generic ? 4 : 1); ++size) {
      append_with_size(all, function.tokens, size);
      if (size > 1) {
        append_broadcasts(all, function, size);
      }
    }
  }
  append(all, code);
  return all;
}

}  // namespace warpglass::raytracer
