#include "compute/cloth/setup/panel.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

#include "compute/cloth/collision/proximity.hpp"
#include "compute/core/math/affine.hpp"

namespace warpglass::cloth {
namespace {

/// A plane triangulation that Lawson's flips keep Delaunay. Its boundary edges are never flipped.
class Triangulation {
 public:
  using Edge = std::pair<int, int>;

  /// Starts from an anticlockwise triangulation.
  explicit Triangulation(const Mesh& mesh) : points_(mesh.vertices), next_(points_.size()) {
    for (const auto& [a, b, c] : mesh.triangles) {
      add(a, b, c);
    }
    flip();
  }

  /// Splits the boundary edge from a to b, and returns the new vertex.
  int split_boundary(int a, int b, Vec3d point) {
    const int vertex = add_point(point);
    const int c = apex(a, b);
    apexes_.erase(key(a, b));
    add(a, vertex, c);
    add(vertex, b, c);
    flip();
    return vertex;
  }

  /// Adds an interior point, which is looked for from the vertex `near`. Returns the new vertex.
  int insert(Vec3d point, int near) {
    const auto [a, b] = locate(point, near);
    const int c = apex(a, b);
    const int vertex = add_point(point);
    add(a, b, vertex);
    add(b, c, vertex);
    add(c, a, vertex);
    flip();
    return vertex;
  }

  Mesh mesh() const {
    Mesh mesh{.vertices = points_};
    for (const auto& [edge, c] : apexes_) {
      if (const auto [a, b] = edge_of(edge); a < b && a < c) {
        mesh.triangles.push_back({a, b, c});
      }
    }
    std::ranges::sort(mesh.triangles, {}, [](Vec3i corners) { return Edge(corners.x, corners.y); });
    return mesh;
  }

 private:
  static std::uint64_t key(int a, int b) { return static_cast<std::uint64_t>(a) << 32U | b; }
  static Edge edge_of(std::uint64_t key) { return {key >> 32U, static_cast<std::uint32_t>(key)}; }

  /// The third corner of the triangle on the left of an edge, or -1.
  int apex(int a, int b) const {
    const auto found = apexes_.find(key(a, b));
    return found == apexes_.end() ? -1 : found->second;
  }

  int add_point(Vec3d point) {
    points_.push_back(point);
    next_.push_back(0);
    return static_cast<int>(points_.size()) - 1;
  }

  void add(int a, int b, int c) {
    for (const auto& [tail, head, other] : {Vec3i{a, b, c}, Vec3i{b, c, a}, Vec3i{c, a, b}}) {
      apexes_[key(tail, head)] = other;
      next_[tail] = head;
      suspects_.emplace_back(tail, head);
    }
  }

  /// An edge is flipped if the two angles opposite it add up to more than π.
  void flip() {
    const auto angle = [&](int at, int a, int b) {
      const Vec3d first = points_[a] - points_[at];
      const Vec3d second = points_[b] - points_[at];
      return std::atan2(std::abs(cross(first, second).z), dot(first, second));
    };
    while (!suspects_.empty()) {
      const auto [a, b] = suspects_.back();
      suspects_.pop_back();
      const int left = apex(a, b);
      const int right = apex(b, a);
      if (left >= 0 && right >= 0 && angle(left, a, b) + angle(right, a, b) > pi + 1e-9) {
        apexes_.erase(key(a, b));
        apexes_.erase(key(b, a));
        add(a, right, left);
        add(b, left, right);
      }
    }
  }

  /// The edge of a triangle that the point is furthest outside of, and how far that is, times its length.
  std::pair<double, Edge> furthest_outside(Edge edge, Vec3d point) const {
    const int c = apex(edge.first, edge.second);
    const auto outside = [&](int a, int b) {
      return std::pair(cross(point - points_[a], points_[b] - points_[a]).z, Edge(a, b));
    };
    return std::max({outside(edge.first, edge.second), outside(edge.second, c), outside(c, edge.first)});
  }

  /// An edge of the triangle that holds a point. A walk finds it, unless a notch of the boundary is in the
  /// way.
  Edge locate(Vec3d point, int near) const {
    constexpr int longest_walk = 10'000;
    Edge edge{near, next_[near]};
    for (int step = 0; step < longest_walk && apex(edge.first, edge.second) >= 0; ++step) {
      const auto [distance, exit] = furthest_outside(edge, point);
      if (distance <= 0) {
        return edge;
      }
      edge = {exit.second, exit.first};
    }
    const auto outside = [&](const auto& item) {
      return std::pair(furthest_outside(edge_of(item.first), point).first, item.first);
    };
    return edge_of(std::ranges::min_element(apexes_, {}, outside)->first);
  }

  std::vector<Vec3d> points_;
  std::vector<int> next_;  ///< For each vertex, the head of one edge that leaves it.
  std::unordered_map<std::uint64_t, int> apexes_;
  std::vector<Edge> suspects_;
};

struct LatticePoint {
  unsigned column;
  unsigned row;
  Vec3d place;
};

int pieces_of(Vec3d edge, double spacing) {
  return static_cast<int>(std::max(1.0, std::round(length(edge) / spacing)));
}

/// The points of a triangular lattice that are inside the outline, and clear of it.
std::vector<LatticePoint> lattice_within(const Panel& panel) {
  const double clearance = 0.6 * panel.spacing;
  const double row_height = std::sqrt(0.75) * panel.spacing;
  const auto next = [&](std::size_t corner) { return panel.outline[(corner + 1) % panel.outline.size()]; };
  Bounds<double> box;
  for (const Vec3d corner : panel.outline) {
    box = box.with(corner);
  }
  std::vector<LatticePoint> points;
  for (unsigned row = 1; row * row_height < box.size().y; ++row) {
    const double y = box.low.y + row * row_height;
    std::vector<double> crossings;
    std::vector<std::size_t> near;
    for (std::size_t k = 0; k < panel.outline.size(); ++k) {
      const Vec3d a = panel.outline[k];
      const Vec3d b = next(k);
      if ((a.y < y) != (b.y < y)) {
        crossings.push_back(a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x));
      }
      if (std::min(a.y, b.y) < y + clearance && std::max(a.y, b.y) > y - clearance) {
        near.push_back(k);
      }
    }
    std::ranges::sort(crossings);
    const double first_x = box.low.x - (row % 2) * panel.spacing / 2;
    for (std::size_t span = 0; span < crossings.size(); span += 2) {
      auto column = static_cast<unsigned>(std::ceil((crossings[span] - first_x) / panel.spacing));
      for (; first_x + column * panel.spacing < crossings[span + 1]; ++column) {
        const Vec3d place{first_x + column * panel.spacing, y, 0};
        const auto is_clear = [&](std::size_t k) {
          const Vec3d edge = next(k) - panel.outline[k];
          const Vec3d offset = place - panel.outline[k];
          return length(offset - parameter_on_edge(edge, offset) * edge) > clearance;
        };
        if (std::ranges::all_of(near, is_clear)) {
          points.push_back({column, row, place});
        }
      }
    }
  }
  return points;
}

}  // namespace

double Panel::signed_area() const {
  double area = 0;
  for (std::size_t k = 2; k < outline.size(); ++k) {
    area += 0.5 * cross(outline[k - 1] - outline[0], outline[k] - outline[0]).z;
  }
  return area;
}

double Panel::perimeter() const {
  double sum = 0;
  for (std::size_t k = 0; k < outline.size(); ++k) {
    sum += length(outline[(k + 1) % outline.size()] - outline[k]);
  }
  return sum;
}

int Panel::first_crossing() const {
  const double touching = 1e-3 * spacing;
  const auto corners = static_cast<int>(outline.size());
  for (int a = 0; a < corners; ++a) {
    const Vec3d head = outline[(a + 1) % corners];
    if (length(head - outline[a]) < touching) {
      return a;
    }
    for (int b = a + 2; b < corners - (a == 0 ? 1 : 0); ++b) {
      const PairPoints<double> ends{outline[a], head, outline[b], outline[(b + 1) % corners]};
      if (length(closest_points(PairKind::edge_edge, ends).offset) < touching) {
        return a;
      }
    }
  }
  return std::abs(signed_area()) < touching * perimeter() ? 0 : -1;
}

int Panel::vertex_count() const {
  auto count = static_cast<int>(lattice_within(*this).size());
  for (std::size_t k = 0; k < outline.size(); ++k) {
    count += pieces_of(outline[(k + 1) % outline.size()] - outline[k], spacing);
  }
  return count;
}

Mesh Panel::mesh() const {
  std::vector<int> corners(outline.size());
  std::iota(corners.begin(), corners.end(), 0);
  if (signed_area() < 0) {
    std::ranges::reverse(corners);
  }
  Mesh polygon{.vertices = outline};
  polygon.add_polygon({corners});
  Triangulation triangulation(polygon);
  for (std::size_t k = 0; k < corners.size(); ++k) {
    const int tail = corners[k];
    const int head = corners[(k + 1) % corners.size()];
    const int pieces = pieces_of(outline[head] - outline[tail], spacing);
    for (int piece = 1, last = tail; piece < pieces; ++piece) {
      last =
          triangulation.split_boundary(last, head, mix(outline[tail], outline[head], 1.0 * piece / pieces));
    }
  }

  // Inserting coarse sublattices first keeps the walks and the cascades of flips short.
  std::vector<LatticePoint> points = lattice_within(*this);
  std::ranges::stable_sort(points, std::greater{}, [](const LatticePoint& point) {
    return std::countr_zero(point.column | point.row);
  });
  int last = 0;
  for (const LatticePoint& point : points) {
    last = triangulation.insert(point.place, last);
  }

  Mesh mesh = triangulation.mesh();
  mesh.triangle_uvs = mesh.triangles;
  for (const Vec3d vertex : mesh.vertices) {
    mesh.uvs.push_back({vertex.x, vertex.y});
  }
  return mesh;
}

}  // namespace warpglass::cloth
