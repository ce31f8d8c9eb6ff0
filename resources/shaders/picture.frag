#version 330 core

uniform sampler2D picture;
uniform vec2 top_left;  // in window coordinates, whose y points up
uniform vec2 size;
uniform int taps;

out vec4 color;

// A box filter over the screen pixel: crisp texels when magnified, and no shimmer when reduced.
void main() {
  vec2 corner = vec2(gl_FragCoord.x - top_left.x, top_left.y - gl_FragCoord.y) - 0.5;
  if (any(lessThan(corner, vec2(-0.5))) || any(greaterThan(corner + 0.5, size))) {
    discard;
  }
  vec3 sum = vec3(0.0);
  for (int y = 0; y < taps; ++y) {
    for (int x = 0; x < taps; ++x) {
      sum += textureLod(picture, (corner + (vec2(x, y) + 0.5) / float(taps)) / size, 0.0).rgb;
    }
  }
  color = vec4(sum / float(taps * taps), 1.0);
}
