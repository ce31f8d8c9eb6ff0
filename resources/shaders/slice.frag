#version 330 core

in vec2 share;
in vec3 position;

uniform sampler2D picture;
uniform vec4 pixels;  // The rectangle's bottom left corner in the picture, and then its top right one.
uniform vec4 limits;  // The centres of the slice's first and last pixels.

out vec4 fragment;

void main() {
  vec2 pixel = clamp(mix(pixels.xy, pixels.zw, share), limits.xy, limits.zw);
  vec3 color = texture(picture, pixel / vec2(textureSize(picture, 0))).rgb;
  // The colour maps are dark where the field is weak, so the model shows through there.
  fragment = vec4(color, clamp(3.0 * max(color.r, max(color.g, color.b)) - 0.15, 0.2, 0.9));
}
