#include "compute/io/mesh/closed_mesh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "compute/core/text.hpp"
#include "compute/io/file_cache.hpp"

namespace warpglass {
namespace {

/// Three corners for each triangle. They are rounded to floats, so that text and binary files give one
/// surface.
std::vector<Vec3> read_corners(const std::string& path) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (extension != ".stl" && extension != ".obj") {
    throw InputError({path}, "", "a mesh's name must end in .stl or .obj");
  }
  if (size_of_input(path) > largest_mesh_bytes) {
    throw InputError({path}, "", "a mesh may have at most " + with_prefix(largest_mesh_bytes, "B"));
  }
  const Mesh mesh = read_mesh_file(path, NonFinite::keep);
  std::vector<Vec3> corners;
  corners.reserve(3 * mesh.triangles.size());
  for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    for (int i = 0; i < 3; ++i) {
      const Vec3 corner = corners.emplace_back(mesh.vertices[mesh.triangles[triangle][i]].as<float>());
      if (!std::isfinite(corner.x + corner.y + corner.z)) {
        throw InputError(std::vector{mesh.diagnostic_at(triangle, "has a coordinate that is not a number")});
      }
    }
  }
  return corners;
}

/// Welds vertices to a millionth of the mesh's size, since exporters compute a seam's vertices twice.
ClosedMesh weld(const std::vector<Vec3>& corners, double resolution) {
  std::vector<std::pair<std::array<double, 3>, int>> sorted(corners.size());
  for (std::size_t i = 0; i < corners.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      sorted[i].first.at(axis) =
          resolution > 0 ? std::round(corners[i][axis] / resolution) : corners[i][axis];
    }
    sorted[i].second = static_cast<int>(i);
  }
  std::sort(sorted.begin(), sorted.end());
  ClosedMesh mesh;
  mesh.triangles.resize(corners.size() / 3);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const int corner = sorted[i].second;
    if (i == 0 || sorted[i].first != sorted[i - 1].first) {
      mesh.vertices.push_back(corners[corner].as<double>());
    }
    mesh.triangles[corner / 3][corner % 3] = static_cast<int>(mesh.vertices.size()) - 1;
  }
  std::erase_if(mesh.triangles, [](const auto& t) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; });
  return mesh;
}

/// The boundary edges, which an odd number of triangles share. Also sets `oriented`.
std::vector<std::array<int, 2>> find_open_edges(ClosedMesh& mesh) {
  std::vector<std::pair<std::array<int, 2>, int>> edges;
  edges.reserve(3 * mesh.triangles.size());
  for (const auto& triangle : mesh.triangles) {
    for (int i = 0; i < 3; ++i) {
      const int from = triangle[i];
      const int to = triangle[(i + 1) % 3];
      edges.push_back({{std::min(from, to), std::max(from, to)}, from < to ? 1 : -1});
    }
  }
  std::sort(edges.begin(), edges.end());
  std::vector<std::array<int, 2>> open;
  mesh.oriented = true;
  int balance = 0;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    balance += edges[i].second;
    if (i + 1 == edges.size() || edges[i + 1].first != edges[i].first) {
      mesh.oriented = mesh.oriented && balance == 0;
      if (std::exchange(balance, 0) % 2 != 0) {
        open.push_back(edges[i].first);
      }
    }
  }
  return open;
}

ClosedMesh read_and_close(const std::string& path) {
  const std::vector<Vec3> corners = read_corners(path);
  float size = 0;
  for (const Vec3 corner : corners) {
    size = std::max(size, length(corner - corners.front()));
  }
  ClosedMesh mesh = weld(corners, 0);
  auto open = find_open_edges(mesh);
  if (!open.empty()) {
    mesh = weld(corners, 1e-6 * size);
    open = find_open_edges(mesh);
  }
  if (mesh.triangles.empty()) {
    throw InputError({path}, "", "it has no triangles");
  }
  if (!open.empty()) {
    const Vec3 from = mesh.vertices[open.front()[0]].as<float>();
    const Vec3 to = mesh.vertices[open.front()[1]].as<float>();
    throw InputError(
        {path}, "",
        fmt::format("the surface is not closed, so it has no inside. {} edges border a hole, such as the one "
                    "from ({}, {}, {}) to ({}, {}, {})",
                    open.size(), from.x, from.y, from.z, to.x, to.y, to.z));
  }
  return mesh;
}

}  // namespace

std::shared_ptr<const ClosedMesh> read_closed_mesh(const std::string& path) {
  static FileCache<ClosedMesh> cache;
  return cache.get(path, {}, [&] { return read_and_close(path); });
}

}  // namespace warpglass
