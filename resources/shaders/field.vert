#version 330 core

// A rectangle in space, or a stack of them with one for each instance.
uniform mat4 to_clip;
uniform vec3 corner;
uniform vec3 right;
uniform vec3 up;
uniform vec3 to_next_layer;

out vec2 share;
out vec3 position;

void main() {
  share = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  position = corner + share.x * right + share.y * up + float(gl_InstanceID) * to_next_layer;
  gl_Position = to_clip * vec4(position, 1.0);
}
