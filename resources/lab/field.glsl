// Plain sphere tracing of wg_distance, coloured by the normal. The lab defines the constants in capitals.

vec3 wg_march(vec2 wg_pixel) {
  vec3 wg_direction = normalize(WG_CORNER + wg_pixel.x * WG_RIGHT + wg_pixel.y * WG_DOWN);
  float wg_middle = -dot(WG_EYE, wg_direction);
  float wg_chord = sqrt(max(WG_BOUNDS * WG_BOUNDS - dot(WG_EYE, WG_EYE) + wg_middle * wg_middle, 0.0));
  float wg_t = max(wg_middle - wg_chord, 0.0);
  float wg_end = wg_middle + wg_chord;
  for (int wg_steps = 0; wg_steps < WG_STEPS && wg_t < wg_end; ++wg_steps) {
    float wg_step = abs(wg_distance(WG_EYE + wg_t * wg_direction));
    if (wg_step < WG_DETAIL * wg_t) break;
    wg_t += WG_STEP_SHARE * wg_step;
  }
  if (!(wg_t < wg_end)) return vec3(0.2);

  vec3 wg_p = WG_EYE + wg_t * wg_direction;
  vec2 wg_h = vec2(10.0 * WG_DETAIL * wg_t, 0.0);
  return 0.5 + 0.5 * normalize(vec3(wg_distance(wg_p + wg_h.xyy) - wg_distance(wg_p - wg_h.xyy),
                                    wg_distance(wg_p + wg_h.yxy) - wg_distance(wg_p - wg_h.yxy),
                                    wg_distance(wg_p + wg_h.yyx) - wg_distance(wg_p - wg_h.yyx)));
}

#ifdef WG_COMPUTES
layout(local_size_x = 16, local_size_y = 8) in;
layout(rgba8, binding = 0) uniform writeonly image2D wg_picture;

void main() {
  imageStore(wg_picture, ivec2(gl_GlobalInvocationID), vec4(wg_march(vec2(gl_GlobalInvocationID) + 0.5), 1));
}
#else
out vec4 wg_color;

void main() {
  wg_color = vec4(wg_march(gl_FragCoord.xy), 1);
}
#endif
