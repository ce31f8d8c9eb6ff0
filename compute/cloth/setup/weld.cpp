#include "compute/cloth/setup/weld.hpp"

#include <unordered_map>

#include "compute/cloth/setup/groups.hpp"
#include "compute/core/math/affine.hpp"

namespace warpglass::cloth {
namespace {

std::vector<double> weld_tolerances(const Mesh& mesh, double size) {
  std::vector<double> shortest(mesh.vertices.size(), size);
  std::vector<bool> is_on_boundary(mesh.vertices.size());
  const Groups edges = edges_of(mesh.triangles, static_cast<int>(mesh.vertices.size()));
  for (int edge = 0; edge < edges.count(); ++edge) {
    const std::array ends{tail_of(mesh.triangles, edges[edge][0]), head_of(mesh.triangles, edges[edge][0])};
    for (const int vertex : ends) {
      shortest[vertex] = std::min(shortest[vertex], length(mesh.vertices[ends[1]] - mesh.vertices[ends[0]]));
      is_on_boundary[vertex] = is_on_boundary[vertex] || edges[edge].size() == 1;
    }
  }
  std::vector<double> tolerances(mesh.vertices.size(), std::max(2e-6 * size, 1e-100));
  for (std::size_t vertex = 0; vertex < tolerances.size(); ++vertex) {
    if (is_on_boundary[vertex] && mesh.stitches.empty()) {
      tolerances[vertex] = std::max(tolerances[vertex], seam_tolerance(shortest[vertex], size));
    }
  }
  return tolerances;
}

}  // namespace

std::vector<int> weld_vertices(const Mesh& mesh) {
  Bounds<double> box;
  std::vector<bool> is_used(mesh.vertices.size());
  for_each_corner(mesh, [&](int vertex) {
    box = box.with(mesh.vertices[vertex]);
    is_used[vertex] = true;
  });
  const std::vector<double> tolerances = weld_tolerances(mesh, length(box.size()));
  const double cell = 16 * std::ranges::max(tolerances);
  const auto key_of = [&](Vec3d place) {
    const auto index = ((place - box.low) / cell + Vec3d{1.5, 1.5, 1.5}).as<std::uint64_t>();
    return index.x << 40U | index.y << 20U | index.z;
  };

  std::unordered_multimap<std::uint64_t, int> seen;
  std::vector<int> firsts(mesh.vertices.size());
  std::iota(firsts.begin(), firsts.end(), 0);
  for (int vertex = 0; vertex < std::ssize(firsts); ++vertex) {
    const Vec3d place = mesh.vertices[vertex];
    const double near = tolerances[vertex];
    for (int corner = 0; corner < 8 && is_used[vertex] && firsts[vertex] == vertex; ++corner) {
      const Vec3d sides = Vec3i{corner % 2 * 2 - 1, corner / 2 % 2 * 2 - 1, corner / 4 * 2 - 1}.as<double>();
      const auto [begin, end] = seen.equal_range(key_of(place + near * sides));
      const auto twin = std::find_if(begin, end, [&](const auto& each) {
        return length(mesh.vertices[each.second] - place) <= std::min(near, tolerances[each.second]);
      });
      firsts[vertex] = twin == end ? vertex : twin->second;
    }
    if (is_used[vertex] && firsts[vertex] == vertex) {
      seen.emplace(key_of(place), vertex);
    }
  }
  return firsts;
}

}  // namespace warpglass::cloth
