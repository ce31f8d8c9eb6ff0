#version 330 core

in vec3 surface_position;
in vec3 surface_normal;
in vec4 surface_color;
flat in float is_selected;

uniform vec3 to_eye;
uniform vec3 to_light;
uniform vec4 cut;  // Points with a positive product are hidden. It is zero for no cut.
uniform bool is_line;
uniform float opacity;

out vec4 fragment;

const vec3 highlight = vec3(1.0, 0.8, 0.25);

void main() {
  vec3 face = cross(dFdx(surface_position), dFdy(surface_position));
  if (dot(cut, vec4(surface_position, 1.0)) > 0.0) {
    discard;
  }
  if (is_line) {
    fragment = vec4(mix(mix(surface_color.rgb, vec3(1.0), 0.25), highlight, is_selected), 0.9);
    return;
  }

  vec3 normal = normalize(dot(surface_normal, surface_normal) > 0.01 ? surface_normal : face);
  normal = faceforward(normal, -to_eye, normal);
  float light = 0.35 + 0.25 * dot(normal, to_eye) + 0.45 * max(dot(normal, to_light), 0.0);
  // Through a cut, a solid's inside is drawn flat, so that it looks like the section.
  light = cut != vec4(0.0) && !gl_FrontFacing ? 0.7 : light;
  fragment = vec4(mix(light * surface_color.rgb, highlight, 0.3 * is_selected), opacity * surface_color.a);
}
