#include "compute/raytracer/sdf/tokens.hpp"

namespace warpglass::raytracer {
namespace {

// `any` is a float or a vector. `sum`, `pow`, `mandelbulb` and the single instructions are built into the
// compiler.
constexpr std::string_view library = R"(
any sign(any a) { return (a > 0) - (a < 0); }
any ceil(any a) { return -floor(-a); }
any round(any a) { return floor(a + 0.5); }
any fract(any a) { return a - floor(a); }
any mod(any a, any b) { return a - b * floor(a / b); }
any clamp(any a, any low, any high) { return min(max(a, low), high); }
any mix(any a, any b, any t) { return a + t * (b - a); }
any step(any edge, any a) { return a >= edge; }
any smoothstep(any low, any high, any a) {
  t = clamp((a - low) / (high - low), 0, 1);
  return t * t * (3 - 2 * t);
}
any inversesqrt(any a) { return 1 / sqrt(a); }
any exp2(any a) { return exp(a * log(2)); }
any log2(any a) { return log(a) / log(2); }
any radians(any a) { return a * (pi / 180); }
any tan(any a) { return sin(a) / cos(a); }
any atan(any y, any x) {
  a = atan(min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-37));
  a = abs(y) > abs(x) ? pi / 2 - a : a;
  a = x < 0 ? pi - a : a;
  return y < 0 ? -a : a;
}
any asin(any a) { return atan(a, sqrt(1 - a * a)); }
any acos(any a) { return atan(sqrt(1 - a * a), a); }

float dot(any a, any b) { return sum(a * b); }
float length(any a) { return sqrt(dot(a, a)); }
float distance(any a, any b) { return length(a - b); }
any normalize(any a) { return a / max(length(a), 1e-37); }
vec3 cross(vec3 a, vec3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

float sphere(vec3 p, float radius) { return length(p) - radius; }
float box(vec3 p, any half_size) {
  q = abs(p) - half_size;
  return length(max(q, 0)) + min(max(q.x, max(q.y, q.z)), 0);
}
float round_box(vec3 p, any half_size, float radius) { return box(p, half_size - radius) - radius; }
float torus(vec3 p, float major, float minor) { return length(vec2(length(p.xz) - major, p.y)) - minor; }
float cylinder(vec3 p, float radius, float half_height) {
  q = vec2(length(p.xz) - radius, abs(p.y) - half_height);
  return length(max(q, 0)) + min(max(q.x, q.y), 0);
}
float capsule(vec3 p, vec3 a, vec3 b, float radius) {
  return length(p - mix(a, b, clamp(dot(p - a, b - a) / max(dot(b - a, b - a), 1e-37), 0, 1))) - radius;
}
float plane(vec3 p, vec3 normal, float height) { return dot(p, normalize(normal)) - height; }

float union(float a, float b) { return min(a, b); }
float intersection(float a, float b) { return max(a, b); }
float difference(float a, float b) { return max(a, -b); }
float smooth_union(float a, float b, float width) {
  overlap = max(width - abs(a - b), 0);
  return min(a, b) - overlap * overlap * (0.25 / max(width, 1e-30));
}
float smooth_intersection(float a, float b, float width) { return -smooth_union(-a, -b, width); }
float smooth_difference(float a, float b, float width) { return -smooth_union(-a, b, width); }
float smin(float a, float b, float width) { return smooth_union(a, b, width); }
float smax(float a, float b, float width) { return smooth_intersection(a, b, width); }

any repeat(any p, any period) { return period > 0 ? p - period * round(p / period) : p; }
any repeat(any p, any period, any each_way) {
  return period > 0 ? p - period * clamp(round(p / period), -each_way, each_way) : p;
}
vec2 rotate(vec2 p, float angle) { return cos(angle) * p + sin(angle) * vec2(-p.y, p.x); }
vec3 rotate_x(vec3 p, float angle) { p.yz = rotate(p.yz, angle); return p; }
vec3 rotate_y(vec3 p, float angle) { p.zx = rotate(p.zx, angle); return p; }
vec3 rotate_z(vec3 p, float angle) { p.xy = rotate(p.xy, angle); return p; }

float mandelbulb(vec3 p) { return mandelbulb(p, 8); }
float mandelbulb(vec3 p, float power) { return mandelbulb(p, power, 8); }
)";

}  // namespace

const std::vector<Token>& library_tokens() {
  static const std::vector<Token> tokens = tokens_of(library);
  return tokens;
}

}  // namespace warpglass::raytracer
