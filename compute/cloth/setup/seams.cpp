#include "compute/cloth/setup/seams.hpp"

#include <algorithm>

#include "compute/cloth/setup/stitches.hpp"

namespace warpglass::cloth {
namespace {

/// Collects the terms of a spring's sum. Those of one node are merged.
class SpringTerms {
 public:
  void operator()(int node, double weight) {
    const auto used = std::span(spring_.nodes).first(count_);
    const std::size_t slot = std::ranges::find(used, node) - used.begin();
    count_ = std::max(count_, slot + 1);
    spring_.nodes.at(slot) = node;
    spring_.weights.at(slot) += weight;
  }

  SeamSpring with_stiffness(double stiffness) const {
    SeamSpring spring = spring_;
    std::fill(spring.nodes.begin() + static_cast<std::ptrdiff_t>(count_), spring.nodes.end(),
              spring.nodes[0]);
    spring.stiffness = stiffness;
    return spring;
  }

 private:
  SeamSpring spring_;
  std::size_t count_ = 0;
};

class SeamMaker {
 public:
  SeamMaker(const ClothSpec& spec, const Scene& scene, MeshLayout& layout)
      : spec_(spec),
        layout_(layout),
        boundary_(layout),
        stitches_(find_stitches(spec, scene, layout, boundary_)) {}

  void make() {
    partners_ = grouped(layout_.body_nodes, [&](const auto& add) {
      for (const Stitch& stitch : stitches_) {
        add(stitch.vertex, stitch.tail);
        add(stitch.vertex, stitch.head);
        if (stitch.tail == stitch.head) {
          add(stitch.tail, stitch.vertex);
        }
      }
    });
    for (const Stitch& stitch : stitches_) {
      layout_.is_on_seam[stitch.vertex] = layout_.is_on_seam[stitch.tail] = layout_.is_on_seam[stitch.head] =
          1;
    }
    for (const Stitch& stitch : stitches_) {
      add_stitch(stitch);
    }
    layout_.stitches = stitches_.size();
    std::vector<bool> is_hinged(boundary_.edges().size());
    for (int edge = 0; edge < std::ssize(is_hinged); ++edge) {
      if (const int other = is_hinged[edge] ? -1 : edge_across(edge); other >= 0) {
        add_bending(boundary_.edges()[edge], boundary_.edges()[other]);
        is_hinged[other] = true;
      }
    }
  }

 private:
  const Material& material_at(int node) const {
    return spec_.materials[spec_.bodies[layout_.nodes[node].part].material];
  }

  /// The boundary edges that a stitch ends on: its own or, at a node, that node's edges along seams.
  std::vector<int> edges_under(const Stitch& stitch) const {
    std::vector<int> edges;
    for (const int index : boundary_.edges_at(stitch.tail)) {
      const BoundaryEdge& edge = boundary_.edges()[index];
      const int far_end = edge.tail == stitch.tail ? edge.head : edge.tail;
      if (stitch.tail == stitch.head ? layout_.is_on_seam[far_end] != 0 : far_end == stitch.head) {
        edges.push_back(index);
      }
    }
    if (edges.empty() && stitch.tail == stitch.head) {
      std::ranges::copy(boundary_.edges_at(stitch.tail), std::back_inserter(edges));
    }
    // A spring has room for the nodes of two.
    while (edges.size() > 2) {
      edges.pop_back();
    }
    return edges;
  }

  /// A stitch holds its node just outside the other panel's edge, so that the two need not touch. It is as
  /// stiff as one more row of the softer side's triangles.
  void add_stitch(const Stitch& stitch) {
    SpringTerms terms;
    terms(stitch.vertex, 1);
    terms(stitch.tail, stitch.share - 1);
    terms(stitch.head, -stitch.share);
    const Part& own = layout_.parts[layout_.nodes[stitch.vertex].part];
    const Part& other = layout_.parts[layout_.nodes[stitch.tail].part];
    const std::vector<int> edges = edges_under(stitch);
    for (const int edge : edges) {
      boundary_.edges()[edge].add_inward(seam_gap(own, other) / static_cast<double>(edges.size()),
                                         [&](int node, double weight) { terms(node, weight); });
    }
    const auto stiffness = [&](int node) {
      const Material& material = material_at(node);
      const int part = layout_.nodes[node].part;
      return material.modulus *
             (layout_.parts[part].is_solid ? layout_.sources[part].spacing : material.thickness);
    };
    layout_.seam_springs.push_back(
        terms.with_stiffness(std::min(stiffness(stitch.vertex), stiffness(stitch.tail))));
  }

  /// The boundary edge that one is sewn along, or -1.
  int edge_across(int index) const {
    const BoundaryEdge& edge = boundary_.edges()[index];
    // An end that has no stitch may be welded to the other side.
    const auto partners_of = [&](const int& node) {
      return partners_[node].empty() ? std::span(&node, 1) : partners_[node];
    };
    for (const int from : partners_of(edge.tail)) {
      for (const int candidate : boundary_.edges_at(from)) {
        const BoundaryEdge& other = boundary_.edges()[candidate];
        if (other.apex != edge.apex && candidate != index &&
            std::ranges::count(partners_of(edge.head), other.tail == from ? other.head : other.tail) > 0) {
          return candidate;
        }
      }
    }
    return -1;
  }

  /// Quadratic bending: the two faces' inward unit vectors add up to about the angle between them.
  void add_bending(const BoundaryEdge& first, const BoundaryEdge& second) {
    SpringTerms terms;
    double compliance = 0;
    for (const BoundaryEdge* edge : {&first, &second}) {
      edge->add_inward(1, [&](int node, double weight) { terms(node, weight); });
      const Matrix3& rigidity = material_at(edge->tail).rigidity;
      compliance += edge->height / (rigidity.x.x + rigidity.y.y);
    }
    layout_.seam_springs.push_back(terms.with_stiffness(first.length / compliance));
  }

  const ClothSpec& spec_;
  MeshLayout& layout_;
  Boundary boundary_;
  std::vector<Stitch> stitches_;
  Groups partners_;  ///< For each node, those that it is stitched to.
};

/// About how far a body's vertices go as it shrinks or grows to its pattern.
double distance_to_pattern(const MeshLayout& layout, int part, double size) {
  double strains = 0;
  double edges = 0;
  for (int face = 0; face < layout.body_faces; ++face) {
    if (const Vec3i corners = layout.faces[face].corners; layout.nodes[corners.x].part == part) {
      const std::array<Vec3d, 3> rest = layout.rest_corners(face);
      strains +=
          std::abs(length(rest[1] - rest[0]) / length(layout.rest[corners.y] - layout.rest[corners.x]) - 1);
      ++edges;
    }
  }
  return size * strains / edges;
}

}  // namespace

void add_seams(const ClothSpec& spec, const Scene& scene, MeshLayout& layout) {
  layout.is_on_seam.resize(layout.nodes.size());
  if (!spec.seams.empty() ||
      std::ranges::any_of(spec.bodies, [](const Body& body) { return body.mesh_source.file != nullptr; })) {
    SeamMaker(spec, scene, layout).make();
  }
}

void plan_sewing(const ClothSpec& spec, MeshLayout& layout) {
  constexpr double sewing_speed = 0.5;
  double distance = 0;
  for (std::size_t i = 0; i < layout.seam_springs.size(); ++i) {
    SeamSpring& spring = layout.seam_springs[i];
    spring.opening = spring.sum(layout.start.data());
    distance = std::max(distance, i < layout.stitches ? length(spring.opening) : 0);
  }
  for (int part = 0; part < std::ssize(spec.bodies); ++part) {
    if (const Body& body = spec.bodies[part]; body.pattern_unit > 0) {
      distance = std::max(distance,
                          distance_to_pattern(layout, part, 0.5 * length(body.mesh_source.bounds().size())));
    }
  }
  if (distance > 0) {
    layout.sewing = {spec.sewing.time > 0 ? spec.sewing.time : distance / sewing_speed,
                     spec.sewing.is_weightless};
  }
}

}  // namespace warpglass::cloth
