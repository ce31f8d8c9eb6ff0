#include "compute/cloth/bending.hpp"

#include "compute/cloth/mesh.hpp"
#include "compute/cloth/model.hpp"

namespace warpglass::cloth {
namespace {

/// A triangle's corners, and then the far corner beyond each of its edges.
constexpr int stencil_size = 6;

struct Edge {
  Vec3d outward;  ///< In the triangle's plane.
  double length = 0;
  bool is_free = true;
  std::array<double, stencil_size> jump{};  ///< Of the outward slope, for each vertex of the stencil.
};

/// The gradient of the function that is 1 at `apex` and 0 along the opposite side.
Vec3d shape_gradient(Vec3d apex, Vec3d side_start, Vec3d side_end) {
  const Vec3d along = normalized(side_end - side_start);
  const Vec3d height = (apex - side_start) - dot(apex - side_start, along) * along;
  return height / dot(height, height);
}

Edge edge_of(Mesh& mesh, int index, std::array<int, stencil_size>& stencil) {
  const int tail = index;
  const int head = (index + 1) % 3;
  const int near = (index + 2) % 3;
  const int far = 3 + index;
  const auto position = [&](int place) { return mesh.positions[stencil.at(place)]; };
  Edge edge{-normalized(shape_gradient(position(near), position(tail), position(head))),
            length(position(head) - position(tail))};

  const int twin = mesh.vertices[stencil.at(tail)].incoming.at(mesh.slot(stencil.at(tail), stencil.at(head)));
  edge.is_free = twin == no_half_edge;
  if (edge.is_free) {
    return edge;
  }
  stencil.at(far) = mesh.triangles[twin / 3].corners[(twin + 2) % 3];
  for (const auto& [apex, sign] : {std::pair{far, 1.0}, {near, -1.0}}) {
    const std::array corners{apex, tail, head};
    for (int i = 0; i < 3; ++i) {
      const Vec3d gradient = shape_gradient(position(corners.at(i)), position(corners.at((i + 1) % 3)),
                                            position(corners.at((i + 2) % 3)));
      edge.jump.at(corners.at(i)) += sign * dot(gradient, edge.outward);
    }
  }
  return edge;
}

/// The energy is ½ Σ coupling[i][j] jumpᵢ · jumpⱼ. A free edge carries no moment, so its jump is eliminated.
std::array<Vec3d, 3> couplings(const std::array<Edge, 3>& edges, double area, const Material& material) {
  const double poisson = material.poisson_ratio;
  const double rigidity =
      material.youngs_modulus * std::pow(material.thickness, 3) / (12 * (1 - square(poisson)));
  std::array<Vec3d, 3> coupling{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      const double alignment = square(dot(edges.at(i).outward, edges.at(j).outward));
      coupling.at(i)[j] = rigidity * edges.at(i).length * edges.at(j).length / (4 * area) *
                          (poisson + (1 - poisson) * alignment);
    }
  }
  for (int free = 0; free < 3; ++free) {
    if (edges.at(free).is_free) {
      const Vec3d pivot = coupling.at(free);
      for (Vec3d& row : coupling) {
        row -= (row[free] / pivot[free]) * pivot;
      }
    }
  }
  return coupling;
}

}  // namespace

void add_bending(Mesh& mesh, int triangle, const Material& material) {
  const Vec3i corners = mesh.triangles[triangle].corners;
  std::array<int, stencil_size> stencil{corners.x, corners.y, corners.z, -1, -1, -1};
  const std::array edges{edge_of(mesh, 0, stencil), edge_of(mesh, 1, stencil), edge_of(mesh, 2, stencil)};
  const Vec3d origin = mesh.positions[corners.x];
  const double area =
      0.5 * length(cross(mesh.positions[corners.y] - origin, mesh.positions[corners.z] - origin));
  const auto coupling = couplings(edges, area, material);

  for (int a = 0; a < stencil_size; ++a) {
    for (int b = 0; b < a; ++b) {
      if (stencil.at(a) < 0 || stencil.at(b) < 0) {
        continue;
      }
      double stiffness = 0;
      for (int i = 0; i < 3; ++i) {
        stiffness += edges.at(i).jump.at(a) *
                     dot(coupling.at(i), {edges[0].jump.at(b), edges[1].jump.at(b), edges[2].jump.at(b)});
      }
      for (const auto& [from, to] :
           {std::pair{stencil.at(a), stencil.at(b)}, {stencil.at(b), stencil.at(a)}}) {
        mesh.vertices[from].bending.at(mesh.slot(from, to)) += static_cast<float>(stiffness);
      }
    }
  }
}

}  // namespace warpglass::cloth
