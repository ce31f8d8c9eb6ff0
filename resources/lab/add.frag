#version 430
layout(location = 0) uniform ivec2 size;
layout(binding = 1) uniform sampler2D a;
layout(binding = 2) uniform sampler2D b;
out vec4 color;

void main() {
  vec2 at = gl_FragCoord.xy / vec2(size);
  color = vec4(texture(a, at).rgb + texture(b, at).rgb, 1);
}
