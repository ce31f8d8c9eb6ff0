#include "compute/cloth/setup/surface.hpp"

#include <algorithm>

namespace warpglass::cloth {

Surface::Surface(const MeshLayout& layout, int part)
    : layout_(layout),
      faces_(std::ranges::equal_range(layout.faces, part, {},
                                      [&](const Face& face) { return layout.part_of(face); })),
      tree_(static_cast<int>(faces_.size()),
            [&](int item) { return box_of_face(layout.start, faces_[item].corners); }),
      areas_(std::size_t{2} * tree_.first_leaf()) {
  for (int item = 0; item < std::ssize(faces_); ++item) {
    const auto [a, b, c] = corners(item);
    areas_[tree_.first_leaf() + item] = 0.5 * cross(b - a, c - a);
  }
  for (std::size_t node = tree_.first_leaf() - 1; node > 0; --node) {
    areas_[node] = areas_[2 * node] + areas_[2 * node + 1];
  }
}

std::array<Vec3d, 3> Surface::corners(int item) const {
  const auto [a, b, c] = faces_[item].corners;
  return {layout_.start[a], layout_.start[b], layout_.start[c]};
}

Surface::Nearest Surface::nearest(Vec3d point) const {
  const auto gap = [&](int node) { return BoxTree::gap({point, point}, tree_.box(node)); };
  Nearest best;
  double distance = std::numeric_limits<double>::infinity();
  const auto measure = [&](int item) {
    const auto [a, b, c] = corners(item);
    const auto points = closest_points<double>(PairKind::vertex_triangle, {point, a, b, c});
    if (length(points.offset) < distance) {
      distance = length(points.offset);
      best = {static_cast<int>(&faces_[item] - layout_.faces.data()), points};
    }
  };
  // A greedy descent gives a first bound.
  int node = 1;
  while (node < tree_.first_leaf()) {
    node = 2 * node + (gap(2 * node + 1) < gap(2 * node) ? 1 : 0);
  }
  measure(node - tree_.first_leaf());
  tree_.traverse([&](int each) { return gap(each) < distance; }, measure);
  return best;
}

double Surface::winding_number(Vec3d point) const {
  double solid_angle = 0;
  const auto is_near = [&](int node) {
    const Vec3d way = tree_.box(node).center() - point;
    const double distance = length(way);
    if (distance < 2 * length(tree_.box(node).size())) {
      return true;
    }
    solid_angle += dot(areas_[node], way) / (distance * distance * distance);
    return false;
  };
  tree_.traverse(is_near, [&](int item) {
    // Van Oosterom and Strackee's formula.
    const std::array<Vec3d, 3> places = corners(item);
    const Vec3d a = normalized(places[0] - point);
    const Vec3d b = normalized(places[1] - point);
    const Vec3d c = normalized(places[2] - point);
    solid_angle += 2 * std::atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
  });
  return solid_angle / (4 * pi);
}

}  // namespace warpglass::cloth
