#version 430
out vec4 color;
layout(location = 0) uniform ivec2 size;

const int max_steps = 100;
const float radius = 40;
const vec3 eye = vec3(0, 0, -100);

vec3 march(vec3 direction) {
  float travelled = 0;
  float distance = 1;
  int steps = 0;
  for (; steps < max_steps && distance >= 0.001 && travelled < 200; ++steps) {
    distance = length(eye + travelled * direction) - radius;
    travelled += 0.999 * distance;
  }
  return distance < 0.001 ? 0.5 * (normalize(eye + travelled * direction) + 1) : vec3(0.2);
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec3 direction = normalize(vec3(vec2(size - 1 - 2 * pixel) * 0.57735027 / size.y, 1));
  color = vec4(march(direction), 1);
}
