#include "compute/cloth/setup/stitches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compute/cloth/setup/box_tree.hpp"
#include "compute/cloth/setup/weld.hpp"

namespace warpglass::cloth {
namespace {

/// Adds a file's stitches, but for lines that only trace its faces' edges, or that are loose.
void add_file_stitches(const PartSource& source, std::vector<Stitch>& all) {
  const BodyMesh& mesh = *source.mesh;
  std::set<std::pair<int, int>> joined;
  for (std::size_t half = 0; !mesh.given.stitches.empty() && half < 3 * mesh.faces.size(); ++half) {
    joined.insert(std::minmax(
        {tail_of(mesh.faces, static_cast<int>(half)), head_of(mesh.faces, static_cast<int>(half))}));
  }
  for (const Stitch& stitch : mesh.given.stitches) {
    const Vec3i nodes{mesh.node_of[stitch.vertex], mesh.node_of[stitch.tail], mesh.node_of[stitch.head]};
    if (std::min({nodes.x, nodes.y, nodes.z}) >= 0 &&
        (nodes.y != nodes.z || !joined.contains(std::minmax({nodes.x, nodes.y})))) {
      all.push_back({source.nodes[nodes.x], source.nodes[nodes.y], source.nodes[nodes.z], stitch.share});
    }
  }
}

/// Sews each node of one path to the point as far along another.
void add_path_stitches(const Boundary::Path& from, const Boundary::Path& to, std::vector<Stitch>& all) {
  std::size_t edge = 0;
  for (std::size_t i = 1; i + 1 < from.nodes.size(); ++i) {
    const double along = from.lengths[i] / from.lengths.back() * to.lengths.back();
    while (edge + 2 < to.nodes.size() && to.lengths[edge + 1] < along) {
      ++edge;
    }
    all.push_back({from.nodes[i], to.nodes[edge], to.nodes[edge + 1],
                   (along - to.lengths[edge]) / (to.lengths[edge + 1] - to.lengths[edge])});
  }
}

void add_seam_stitches(const Seam& seam, const Entry& entry, const MeshLayout& layout,
                       const Boundary& boundary, std::vector<Stitch>& all) {
  const auto node_at = [&](const std::vector<int>& side, std::size_t i) {
    const int node = layout.node_of_vertex(side[i]);
    if (const char* key = &side == &seam.first ? "vertices" : "to_vertices"; node < 0) {
      entry.fail(key, fmt::format("no element uses vertex {}", entry.numbers(key)[i]));
    }
    return node;
  };
  for (std::size_t i = 0; i < seam.first.size(); ++i) {
    const int first = node_at(seam.first, i);
    const int second = node_at(seam.second, i);
    all.push_back({first, second, second});
    if (i == 0) {
      continue;
    }
    Boundary::Path fine = boundary.path(node_at(seam.first, i - 1), first);
    Boundary::Path coarse = boundary.path(node_at(seam.second, i - 1), second);
    if (fine.nodes.size() < coarse.nodes.size()) {
      std::swap(fine, coarse);
    }
    if (coarse.nodes.size() > 1) {
      add_path_stitches(fine, coarse, all);
    }
  }
}

/// Stitches the T-junctions within each file's mesh, which welding cannot close.
void add_junction_stitches(const ClothSpec& spec, const MeshLayout& layout, const Boundary& boundary,
                           std::vector<Stitch>& all) {
  const std::vector<BoundaryEdge>& edges = boundary.edges();
  std::vector<double> sizes;
  sizes.reserve(spec.bodies.size());
  for (const Body& body : spec.bodies) {
    sizes.push_back(body.mesh_source.file ? length(body.mesh_source.bounds().size()) : 0);
  }
  const auto tolerance = [&](const BoundaryEdge& edge) {
    return seam_tolerance(edge.length, sizes[layout.nodes[edge.tail].part]);
  };
  const BoxTree tree(static_cast<int>(edges.size()), [&](int i) {
    return Bounds<double>{}
        .with(layout.rest[edges[i].tail])
        .with(layout.rest[edges[i].head])
        .grown(tolerance(edges[i]));
  });
  std::vector<bool> is_sewn(layout.body_nodes);
  for (const Stitch& stitch : all) {
    is_sewn[stitch.vertex] = true;
  }
  for (const BoundaryEdge& own : edges) {
    const int node = own.tail;
    tree.for_each_overlap({layout.rest[node], layout.rest[node]}, [&](int i) {
      const BoundaryEdge& edge = edges[i];
      const Vec3d side = layout.rest[edge.head] - layout.rest[edge.tail];
      const Vec3d offset = layout.rest[node] - layout.rest[edge.tail];
      const double share = parameter_on_edge(side, offset);
      if (!is_sewn[node] && node != edge.tail && node != edge.head && node != edge.apex &&
          layout.nodes[node].part == layout.nodes[edge.tail].part &&
          length(offset - share * side) < tolerance(edge)) {
        all.push_back({node, edge.tail, edge.head, share});
        is_sewn[node] = true;
      }
    });
  }
}

/// Turns a stitch at an edge's end into one between two nodes, and drops those that join nothing or repeat.
void tidy_stitches(std::vector<Stitch>& all) {
  constexpr double at_end = 1e-5;
  std::set<std::tuple<int, int, int>> seen;
  std::vector<Stitch> kept;
  for (Stitch stitch : all) {
    if (stitch.share < at_end || stitch.share > 1 - at_end) {
      const int end = stitch.share < at_end ? stitch.tail : stitch.head;
      stitch = {stitch.vertex, end, end};
    }
    const bool is_reversed =
        stitch.tail == stitch.head && seen.contains({stitch.tail, stitch.vertex, stitch.vertex});
    if (stitch.vertex != stitch.tail && stitch.vertex != stitch.head && !is_reversed &&
        seen.insert({stitch.vertex, stitch.tail, stitch.head}).second) {
      kept.push_back(stitch);
    }
  }
  all = std::move(kept);
}

}  // namespace

std::vector<Stitch> find_stitches(const ClothSpec& spec, const Scene& scene, const MeshLayout& layout,
                                  const Boundary& boundary) {
  std::vector<Stitch> all;
  for (const PartSource& source : layout.bodies()) {
    add_file_stitches(source, all);
  }
  for (const Entry& entry : scene.entries("seam")) {
    add_seam_stitches(spec.seams[entry.index()], entry, layout, boundary, all);
  }
  add_junction_stitches(spec, layout, boundary, all);
  tidy_stitches(all);
  return all;
}

}  // namespace warpglass::cloth
