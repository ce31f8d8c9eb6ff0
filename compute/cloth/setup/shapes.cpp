#include "compute/cloth/setup/shapes.hpp"

namespace warpglass::cloth {

Mesh sheet_mesh(double width, double depth, int columns, int rows) {
  Mesh mesh;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const int corner = column + columns * row;
      mesh.vertices.push_back({width * column / (columns - 1), 0, depth * row / (rows - 1)});
      mesh.uvs.push_back({1.0 * column / (columns - 1), 1 - 1.0 * row / (rows - 1)});
      if (row + 1 < rows && column + 1 < columns) {
        mesh.triangles.push_back({corner, corner + columns, corner + columns + 1});
        mesh.triangles.push_back({corner, corner + columns + 1, corner + 1});
      }
    }
  }
  mesh.triangle_uvs = mesh.triangles;
  return mesh;
}

Mesh disc_mesh(double radius, int rings) {
  const auto vertex = [](int ring, int step) {
    return ring == 0 ? 0 : 1 + 3 * ring * (ring - 1) + step % (6 * ring);
  };
  Mesh mesh{.vertices = {{}}, .uvs = {{0.5, 0.5}}};
  for (int ring = 1; ring <= rings; ++ring) {
    for (int step = 0; step < 6 * ring; ++step) {
      const double angle = pi * step / (3 * ring);
      const Vec3d place = 1.0 * ring / rings * Vec3d{std::cos(angle), 0, -std::sin(angle)};
      mesh.vertices.push_back(radius * place);
      mesh.uvs.push_back({0.5 + 0.5 * place.x, 0.5 - 0.5 * place.z});

      const int inner = step - step / ring;
      mesh.triangles.push_back({vertex(ring, step), vertex(ring, step + 1), vertex(ring - 1, inner)});
      if (step % ring + 1 < ring) {
        mesh.triangles.push_back(
            {vertex(ring - 1, inner), vertex(ring, step + 1), vertex(ring - 1, inner + 1)});
      }
    }
  }
  mesh.triangle_uvs = mesh.triangles;
  return mesh;
}

Mesh block_mesh(Vec3d size, Vec3i vertices) {
  // A cell's five tetrahedra, with corners as x + 2y + 4z. Neighbouring cells are mirrored, so their
  // diagonals match.
  constexpr std::array<Corners4, 5> cut{
      {{0, 1, 2, 4}, {3, 2, 1, 7}, {5, 1, 4, 7}, {6, 4, 2, 7}, {1, 2, 4, 7}}};
  Mesh mesh;
  for (int index = 0; index < vertices.x * vertices.y * vertices.z; ++index) {
    const Vec3i at{index % vertices.x, index / vertices.x % vertices.y, index / vertices.x / vertices.y};
    mesh.vertices.push_back({size.x * at.x / (vertices.x - 1), size.y * at.y / (vertices.y - 1),
                             size.z * at.z / (vertices.z - 1)});
    if (max_component(at - vertices) == -1) {
      continue;
    }
    const int mirror = (at.x + at.y + at.z) % 2;
    for (Corners4 corners : cut) {
      for (int& corner : corners) {
        corner = index + ((corner % 2) ^ mirror) + vertices.x * (corner / 2 % 2 + vertices.y * (corner / 4));
      }
      std::swap(corners[0], corners.at(mirror));
      mesh.tetrahedra.push_back(corners);
    }
  }
  return mesh;
}

Mesh cylinder_mesh(double radius, double height) {
  // Short facets have tight bounding boxes, which keeps the broad phase quick.
  constexpr int sectors = 64;
  const auto bands = static_cast<int>(clamped(std::ceil(2 * height / radius), 1.0, 64.0));
  const int bottom = sectors * (bands + 1);
  Mesh mesh;
  for (int here = 0; here < bottom; ++here) {
    const int band = here / sectors;
    const int next = band * sectors + (here + 1) % sectors;
    const double angle = 2 * pi * (here % sectors) / sectors;
    mesh.vertices.push_back(
        {radius * std::cos(angle), height * (1.0 * band / bands - 0.5), -radius * std::sin(angle)});
    if (band == 0) {
      mesh.triangles.push_back({bottom, next, here});
    }
    if (band == bands) {
      mesh.triangles.push_back({bottom + 1, here, next});
    } else {
      mesh.triangles.insert(mesh.triangles.end(),
                            {{here, next, next + sectors}, {here, next + sectors, here + sectors}});
    }
  }
  mesh.vertices.insert(mesh.vertices.end(), {{0, -height / 2, 0}, {0, height / 2, 0}});
  return mesh;
}

}  // namespace warpglass::cloth
