#include "compute/lab/cases/knot.hpp"

namespace warpglass::lab {
namespace {

Vec3d on_knot(double along) {
  const double radius = 2 + std::cos(5 * along);
  return {radius * std::cos(3 * along), radius * std::sin(3 * along), 1.3 * std::sin(5 * along)};
}

Vec3d on_tube(double along, double around) {
  const Vec3d ahead = normalized(on_knot(along + 1e-4) - on_knot(along - 1e-4));
  const Vec3d aside = normalized(cross(ahead, {0, 0, 1}));
  const double radius = 0.42 + 0.04 * std::sin(150 * along) * std::sin(8 * around);
  return on_knot(along) + radius * (std::cos(around) * aside + std::sin(around) * cross(ahead, aside));
}

void add_quad(ModelMesh& mesh, int a, int b, int c, int d) {
  mesh.triangles.insert(mesh.triangles.end(), {{a, b, c}, {a, c, d}});
}

}  // namespace

ModelMesh knot_mesh(int rings, int sides) {
  ModelMesh mesh;
  for (int ring = 0; ring < rings; ++ring) {
    for (int side = 0; side < sides; ++side) {
      mesh.vertices.push_back({on_tube(2 * pi * ring / rings, 2 * pi * side / sides).as<float>()});
      mesh.bounds = mesh.bounds.with(mesh.vertices.back().position);
    }
  }
  const auto index = [&](int ring, int side) {
    return (ring + rings) % rings * sides + (side + sides) % sides;
  };
  const auto at = [&](int ring, int side) { return mesh.vertices[index(ring, side)].position; };
  for (int ring = 0; ring < rings; ++ring) {
    for (int side = 0; side < sides; ++side) {
      mesh.vertices[index(ring, side)].normal =
          normalized(cross(at(ring, side + 1) - at(ring, side - 1), at(ring + 1, side) - at(ring - 1, side)));
      add_quad(mesh, index(ring, side), index(ring, side + 1), index(ring + 1, side + 1),
               index(ring + 1, side));
    }
  }
  return mesh;
}

ModelMesh cube_mesh(float half_side) {
  ModelMesh mesh{.bounds = Bounds<float>{{}, {}}.grown(half_side)};
  for (int corner = 0; corner < 8; ++corner) {
    mesh.vertices.push_back(
        {mesh.bounds.low + 2 * half_side * Vec3i{corner & 1, corner >> 1 & 1, corner >> 2}.as<float>()});
  }
  for (int axis = 0; axis < 3; ++axis) {
    const int own = 1 << axis;
    const int next = 1 << (axis + 1) % 3;
    const int last = 1 << (axis + 2) % 3;
    add_quad(mesh, 0, last, next + last, next);
    add_quad(mesh, own, own + next, 7, own + last);
  }
  return mesh;
}

}  // namespace warpglass::lab
