#version 430
layout(local_size_x = 64, local_size_y = 4) in;

layout(location = 0) uniform int side;
layout(location = 1) uniform bool electric;
layout(std430, binding = 0) restrict buffer E { float e[]; };
layout(std430, binding = 1) restrict buffer H { float h[]; };
layout(std430, binding = 2) restrict readonly buffer Tissues { uint tissue_pairs[]; };
layout(std430, binding = 3) restrict readonly buffer Table { vec2 table[]; };

const float courant = 0.5;

int index(ivec3 at) {
  at &= side - 1;
  return (at.x * side + at.y) * side + at.z;
}

#define LOAD(field, cell) vec3(field[cell], field[cell + cells], field[cell + 2 * cells])
#define STORE(field, cell, value) \
  field[cell] = value.x; field[cell + cells] = value.y; field[cell + 2 * cells] = value.z
#define ALONG(field, step) (LOAD(field, index(at + step)) - LOAD(field, cell))

vec3 curl(vec3 along_x, vec3 along_y, vec3 along_z) {
  return vec3(along_y.z - along_z.y, along_z.x - along_x.z, along_x.y - along_y.x);
}

void main() {
  ivec3 at = ivec3(gl_GlobalInvocationID.zyx);
  int cells = side * side * side;
  int cell = index(at);
  if (!electric) {
    vec3 next = LOAD(h, cell) -
                courant * curl(ALONG(e, ivec3(1, 0, 0)), ALONG(e, ivec3(0, 1, 0)), ALONG(e, ivec3(0, 0, 1)));
    STORE(h, cell, next);
    return;
  }
  uint row = 3u * bitfieldExtract(tissue_pairs[cell >> 1], 16 * (cell & 1), 16);
  vec2 x = table[row];
  vec2 y = table[row + 1u];
  vec2 z = table[row + 2u];
  vec3 curl_h = -curl(ALONG(h, ivec3(-1, 0, 0)), ALONG(h, ivec3(0, -1, 0)), ALONG(h, ivec3(0, 0, -1)));
  vec3 next = vec3(x.x, y.x, z.x) * LOAD(e, cell) + vec3(x.y, y.y, z.y) * curl_h;
  STORE(e, cell, next);
}
