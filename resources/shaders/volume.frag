#version 330 core

// One layer of a volume with emission and absorption. The picture holds its texels as a tile for each z.
in vec2 share;
in vec3 position;

uniform sampler2D picture;
uniform vec3 low;
uniform vec3 high;
uniform vec3 counts;
uniform float tiles_in_row;
uniform float thickness;  // The layer's optical depth at full density.
uniform vec4 cut;

out vec4 fragment;

vec4 texel_in_tile(vec2 place, float tile) {
  float row = floor((tile + 0.5) / tiles_in_row);
  return texture(picture, (vec2(tile - row * tiles_in_row, row) * counts.xy + place) / vec2(textureSize(picture, 0)));
}

void main() {
  vec3 inside = (position - low) / (high - low);
  if (inside != clamp(inside, 0.0, 1.0) || dot(cut, vec4(position, 1.0)) > 0.0) {
    discard;
  }
  vec3 place = clamp(inside * counts, vec3(0.5), counts - 0.5);
  float below = floor(place.z - 0.5);
  vec4 value = mix(texel_in_tile(place.xy, below), texel_in_tile(place.xy, min(below + 1.0, counts.z - 1.0)),
                   place.z - 0.5 - below);
  fragment = vec4(value.rgb, 1.0 - exp(-thickness * value.a));
}
