#version 330 core

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 color;

uniform mat4 to_clip;

out vec3 surface_position;
out vec3 surface_normal;
out vec4 surface_color;

void main() {
  vec3 linear = mix(color.rgb / 12.92, pow((color.rgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, color.rgb));
  surface_position = position;
  surface_normal = normal;
  surface_color = vec4(linear, color.a);
  gl_Position = to_clip * vec4(position, 1.0);
}
