// Crossing faces are grouped into intersection contours, as in global intersection analysis (Baraff, Witkin
// and Kass, 2003). A contour's surroundings then vote on which side each surface belongs on. The side that
// has gone through is shallow, and the right one is not. Unlike a flood fill, this also works for a contour
// that is open.
//
// A gather that passes through itself has no two sides. Its contour is shortened instead, along the gradient
// of its length (Volino and Magnenat-Thalmann, 2006).

#include "compute/cloth/untangle/contours.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "compute/cloth/setup/surface.hpp"
#include "compute/cloth/untangle/piercing.hpp"

namespace warpglass::cloth {
namespace {

class Contours {
 public:
  Contours(const MeshLayout& layout, const Survey& survey, const std::vector<bool>& has_interior, Vec3d up,
           double step, bool smooths_folds)
      : layout_(layout),
        survey_(survey),
        has_interior_(has_interior),
        up_(up),
        step_(step),
        smooths_folds_(smooths_folds),
        faces_of_nodes_(grouped(static_cast<int>(layout.nodes.size()),
                                [&](const auto& add) {
                                  for (int corner = 0; corner < 3 * std::ssize(layout.faces); ++corner) {
                                    add(corners(corner / 3)[corner % 3], corner / 3);
                                  }
                                })),
        crossings_of_nodes_(grouped(static_cast<int>(layout.nodes.size()),
                                    [&](const auto& add) {
                                      for (int side = 0; side < 2 * std::ssize(survey.crossings); ++side) {
                                        for (int k = 0; k < 3; ++k) {
                                          add(corners(face_of(side))[k], side);
                                        }
                                      }
                                    })),
        is_traced_(survey.crossings.size()) {}

  std::vector<Constraint> constraints() && {
    for (int crossing = 0; crossing < std::ssize(is_traced_); ++crossing) {
      if (!is_traced_[crossing]) {
        separate(trace(crossing));
      }
    }
    return std::move(constraints_);
  }

 private:
  /// Side 2c of crossing c is its first face, and side 2c + 1 its second.
  int face_of(int side) const {
    return side % 2 == 0 ? survey_.crossings[side / 2].first : survey_.crossings[side / 2].second;
  }
  Vec3i corners(int face) const { return layout_.faces[face].corners; }
  Vec3d normal(int face) const { return normal_of_face(layout_.start, corners(face)); }

  /// A contour's crossings, each by its side on the seed's first surface.
  std::vector<int> trace(int seed) {
    std::vector<int> sides{2 * seed};
    is_traced_[seed] = true;
    for (std::size_t next = 0; next < sides.size(); ++next) {
      const int from = sides[next];
      for (int k = 0; k < 3; ++k) {
        for (const int side : crossings_of_nodes_[corners(face_of(from))[k]]) {
          if (!is_traced_[side / 2] &&
              shared_corners(corners(face_of(from ^ 1)), corners(face_of(side ^ 1))) != 0) {
            is_traced_[side / 2] = true;
            sides.push_back(side);
          }
        }
      }
    }
    return sides;
  }

  static void make_set(std::vector<int>& items) {
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
  }

  std::vector<int> nodes_of_faces(const std::vector<int>& faces) const {
    std::vector<int> nodes;
    for (const int face : faces) {
      nodes.insert(nodes.end(), {corners(face).x, corners(face).y, corners(face).z});
    }
    make_set(nodes);
    return nodes;
  }

  /// These faces, and the ring of faces around them.
  std::vector<int> with_ring(const std::vector<int>& faces) const {
    std::vector<int> wider;
    for (const int node : nodes_of_faces(faces)) {
      std::ranges::copy(faces_of_nodes_[node], std::back_inserter(wider));
    }
    make_set(wider);
    return wider;
  }

  double mean_size(const std::vector<int>& faces) const {
    double sum = 0;
    for (const int face : faces) {
      sum += max_component(box_of_face(layout_.start, corners(face)).size());
    }
    return sum / static_cast<double>(faces.size());
  }

  /// A node's signed distance to the nearest of some faces that it is squarely over, or 0 if there is none.
  double height_over(int node, const std::vector<int>& faces, double reach) const {
    const Vec3d place = layout_.start[node];
    double height = 0;
    survey_.tree.for_each_overlap(Bounds<double>{place, place}.grown(reach), [&](int face) {
      const auto [a, b, c] = corners(face);
      if (node == a || node == b || node == c || !std::ranges::binary_search(faces, face)) {
        return;
      }
      const Vec3d offset =
          closest_points<double>(PairKind::vertex_triangle,
                                 {place, layout_.start[a], layout_.start[b], layout_.start[c]})
              .offset;
      if (const double along = dot(offset, normal(face));
          std::abs(along) >= 0.8 * length(offset) && length(offset) < reach) {
        reach = length(offset);
        height = along;
      }
    });
    return height;
  }

  /// From 1, if one surface lies in front of another around a contour, to -1 if it lies behind.
  double vote(const std::vector<int>& own, const std::vector<int>& other, double spacing) const {
    if (has_interior(other[0])) {
      return 1;
    }
    const std::vector<int> faces = with_ring(with_ring(other));
    double sum = 0;
    double total = 0;
    for (const int node : nodes_of_faces(with_ring(own))) {
      const double height = height_over(node, faces, 3 * spacing);
      sum += height / (std::abs(height) + 0.1 * spacing);
      total += std::abs(height) / (std::abs(height) + 0.1 * spacing) + 1e-3;
    }
    return sum / total;
  }

  /// The direction in which a piercing edge should move to shorten its contour, and the gradient's size.
  struct Descent {
    Piercing piercing;
    Vec3d way;
    std::size_t crossing = 0;  ///< Its index in the contour.
    bool is_own = false;       ///< Whether the edge is on the contour's first surface.

    Vec3d bounded() const { return way / std::hypot(length(way), 1.0); }
  };

  std::vector<Descent> descents(const std::vector<int>& own, const std::vector<int>& other) const {
    const std::vector<Vec3d>& places = layout_.start;
    std::map<std::array<int, 3>, Descent> by_edge;
    for (std::size_t i = 0; i < 2 * own.size(); ++i) {
      const int face = (i % 2 == 0 ? own : other)[i / 2];
      const int pierced = (i % 2 == 0 ? other : own)[i / 2];
      for_each_piercing(places, corners(face), corners(pierced), [&](const Piercing& piercing) {
        const Vec3d edge = places[piercing.nodes[1]] - places[piercing.nodes[0]];
        Vec3d line = normalized(cross(normal(face), normal(pierced)));
        line = dot(line, cross(normal(face), edge)) < 0 ? -line : line;
        const auto [tail, head] = std::minmax(piercing.nodes[0], piercing.nodes[1]);
        by_edge.try_emplace({tail, head, pierced}, Descent{piercing, {}, i / 2, i % 2 == 0})
            .first->second.way += line - dot(edge, line) / dot(edge, normal(pierced)) * normal(pierced);
      });
    }
    const auto values = std::views::values(by_edge);
    return {values.begin(), values.end()};
  }

  void shorten(const std::vector<Descent>& descents) {
    for (const Descent& descent : descents) {
      const auto& [n, w, point] = descent.piercing;
      constraints_.push_back({{n[0], n[1], n[2], n[3], 0, n[4]},
                              {w[0], w[1], -w[2], -w[3], 0, -w[4]},
                              normalized(descent.way).as<float>(),
                              static_cast<float>(0.5 * step_ * length(descent.bounded()))});
    }
  }

  /// Laplacian smoothing, which opens any small fold. A boundary's node is smoothed along that boundary.
  void smooth(const std::vector<int>& nodes) {
    for (const int node : nodes) {
      std::map<int, int> shared_faces;
      for (const int face : faces_of_nodes_[node]) {
        for (int k = 0; k < 3; ++k) {
          ++shared_faces[corners(face)[k]];
        }
      }
      shared_faces.erase(node);
      if (std::ranges::count(std::views::values(shared_faces), 1) > 0) {
        std::erase_if(shared_faces, [](const auto& neighbor) { return neighbor.second > 1; });
      }
      Vec3d way;
      for (const int neighbor : std::views::keys(shared_faces)) {
        way += (layout_.start[neighbor] - layout_.start[node]) / static_cast<double>(shared_faces.size());
      }
      constraints_.push_back({{node, 0, 0, 0, 0, node},
                              {1},
                              normalized(way).as<float>(),
                              static_cast<float>(std::min(0.5 * length(way), step_))});
    }
  }

  bool has_interior(int face) const { return has_interior_[layout_.part_of(layout_.faces[face])]; }

  Vec3d mean_normal(const std::vector<int>& faces) const {
    Vec3d sum;
    for (const int face : faces) {
      sum += normal(face);
    }
    return sum / static_cast<double>(faces.size());
  }

  /// For each of a contour's crossings, the way that its first face should go from its second.
  std::vector<Vec3d> voted_ways(const std::vector<int>& own, const std::vector<int>& other) const {
    constexpr double tie = 0.02;
    const double size = std::max(mean_size(own), mean_size(other));
    double in_front = vote(own, other, size);
    double other_in_front = vote(other, own, size);

    // Where a solid's corner meets a flat surface, the flat one's normal is the way out.
    const double flatter = length(mean_normal(other)) - length(mean_normal(own));
    if (flatter > 0.1 && has_interior(own[0]) && std::abs(in_front) > 0.5) {
      other_in_front = 0;
    } else if (flatter < -0.1 && has_interior(other[0]) && std::abs(other_in_front) > 0.5) {
      in_front = 0;
    }

    // Of two surfaces that coincide, a body goes above a collider, and above an earlier body.
    if (std::abs(in_front) + std::abs(other_in_front) < tie) {
      const bool is_collider = layout_.parts[layout_.part_of(layout_.faces[other[0]])].is_collider;
      in_front = dot(normalized(mean_normal(other)), is_collider ? up_ : -up_) > -tie ? 1 : -1;
    }
    std::vector<Vec3d> ways(own.size());
    for (std::size_t i = 0; i < ways.size(); ++i) {
      ways[i] = normalized(in_front * normal(other[i]) - other_in_front * normal(own[i]));
    }
    return ways;
  }

  void separate(const std::vector<int>& sides) {
    std::vector<int> own;
    std::vector<int> other;
    for (const int side : sides) {
      own.push_back(face_of(side));
      other.push_back(face_of(side ^ 1));
    }
    const std::vector<int> around = nodes_of_faces(with_ring(with_ring(own)));
    // A pressed pleat has two flat sides, which can vote. A gather has none.
    const bool is_pressed =
        own.size() >= 5 && std::min(length(mean_normal(own)), length(mean_normal(other))) > 0.7;
    const bool is_fold = !is_pressed && std::ranges::any_of(nodes_of_faces(other), [&](int node) {
      return std::ranges::binary_search(around, node);
    });
    if (is_fold && smooths_folds_) {
      own.insert(own.end(), other.begin(), other.end());
      smooth(nodes_of_faces(own));
      return;
    }

    // Between shells, a vote that would lengthen the contour is not followed.
    const std::vector<Descent> all =
        has_interior(own[0]) || has_interior(other[0]) ? std::vector<Descent>() : descents(own, other);
    const std::vector<Vec3d> ways = voted_ways(own, other);
    double shortening = 0;
    for (const Descent& descent : all) {
      shortening += dot(descent.is_own ? descent.way : -descent.way, ways[descent.crossing]);
    }
    if (!all.empty() && (is_fold || (shortening < 0 && !is_pressed))) {
      shorten(all);
      return;
    }
    for (std::size_t i = 0; i < ways.size(); ++i) {
      constexpr float third = 1.0F / 3;
      const Vec3i a = corners(own[i]);
      const Vec3i b = corners(other[i]);
      constraints_.push_back({{a.x, a.y, a.z, b.x, b.y, b.z},
                              {third, third, third, -third, -third, -third},
                              ways[i].as<float>(),
                              static_cast<float>(step_)});
    }
  }

  const MeshLayout& layout_;
  const Survey& survey_;
  const std::vector<bool>& has_interior_;
  Vec3d up_;
  double step_;
  bool smooths_folds_;
  Groups faces_of_nodes_;
  Groups crossings_of_nodes_;  ///< Each item is a crossing's side.
  std::vector<Constraint> constraints_;
  std::vector<bool> is_traced_;
};

}  // namespace

std::vector<Constraint> separate_crossings(const MeshLayout& layout, const Survey& survey,
                                           const std::vector<bool>& has_interior, Vec3d up, double step,
                                           bool smooths_folds) {
  return Contours(layout, survey, has_interior, up, step, smooths_folds).constraints();
}

}  // namespace warpglass::cloth
