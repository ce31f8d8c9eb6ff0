#version 330 core

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 color;
// These are the same for all of an instance's vertices.
layout(location = 3) in mat4x3 placement;
layout(location = 7) in vec4 tint;
layout(location = 8) in float item;

uniform mat4 to_clip;
uniform float selected_item;
uniform mat4 selection_map;  // The transform that a handle is being dragged through.

out vec3 surface_position;
out vec3 surface_normal;
out vec4 surface_color;
flat out float is_selected;

void main() {
  is_selected = float(item == selected_item);
  mat4 map = item == selected_item ? selection_map * mat4(placement) : mat4(placement);
  mat3 cofactors = mat3(cross(map[1].xyz, map[2].xyz), cross(map[2].xyz, map[0].xyz), cross(map[0].xyz, map[1].xyz));
  vec3 placed_normal = cofactors * normal;

  surface_position = (map * vec4(position, 1.0)).xyz;
  surface_normal = length(placed_normal) > 0.0 ? normalize(placed_normal) : vec3(0.0);
  surface_color = color * tint;
  gl_Position = to_clip * vec4(surface_position, 1.0);
}
