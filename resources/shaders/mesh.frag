#version 330 core

// The same sum as in compute/core/graphics/rasterizer.cpp, which draws exported frames.

in vec3 surface_position;
in vec3 surface_normal;
in vec4 surface_color;

uniform vec3 eye;
uniform vec3 to_sun;
uniform vec3 sun;
uniform vec3 sky;
uniform vec3 ground;
uniform vec3 backdrop;
uniform mat4 to_shadow_clip;
uniform float shadow_lift;
uniform sampler2DShadow shadow_map;

out vec4 color;

float sunlit_share(vec3 normal) {
  vec3 point = 0.5 + 0.5 * (to_shadow_clip * vec4(surface_position + shadow_lift * normal, 1.0)).xyz;
  if (any(lessThan(point, vec3(0.0))) || any(greaterThan(point, vec3(1.0)))) {
    return 1.0;
  }
  vec2 texel = 1.0 / vec2(textureSize(shadow_map, 0));
  float lit = 0.0;
  for (int i = 0; i < 4; ++i) {
    lit += texture(shadow_map, point + vec3(texel * (vec2(i % 2, i / 2) - 0.5), -0.25 * texel.x));
  }
  return 0.25 * lit;
}

void main() {
  vec3 normal = normalize(dot(surface_normal, eye - surface_position) < 0.0 ? -surface_normal : surface_normal);
  float sunlight = max(dot(normal, to_sun), 0.0) * sunlit_share(normal);
  vec3 ambient = mix(ground, sky, 0.5 + 0.5 * normal.y);
  vec3 linear = mix(backdrop, surface_color.rgb * (ambient + sunlight * sun), surface_color.a * surface_color.a);
  color = vec4(mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear)), 1.0);
}
