#pragma once

#include <vector>

#include "compute/core/math/affine.hpp"

namespace warpglass::cloth {

/// A binary bounding volume hierarchy in host memory, for items that are already in a spatially compact
/// order. Node 1 is its root, node n has the children 2n and 2n + 1, and the items are its last level.
class BoxTree {
 public:
  using Box = Bounds<double>;

  template <class BoxOf>
  BoxTree(int items, const BoxOf& box_of) {
    while (first_leaf_ < items) {
      first_leaf_ *= 2;
    }
    boxes_.resize(std::size_t{2} * first_leaf_);
    for (int item = 0; item < items; ++item) {
      boxes_[first_leaf_ + item] = box_of(item);
    }
    for (std::size_t node = first_leaf_ - 1; node > 0; --node) {
      boxes_[node] = boxes_[2 * node].with(boxes_[2 * node + 1]);
    }
  }

  int first_leaf() const { return first_leaf_; }
  const Box& box(int node) const { return boxes_[node]; }

  /// The widest gap between two boxes along any axis. It is not positive if they overlap.
  static double gap(const Box& a, const Box& b) {
    return max_component(component_max(a.low - b.high, b.low - a.high));
  }

  /// Visits, in order, the items for which `enters(node)` holds at each node on the way down.
  template <class Enters, class Visit>
  void traverse(const Enters& enters, const Visit& visit) const {
    for (int node = 1; node != 0;) {
      if (!boxes_[node].is_empty() && enters(node)) {
        if (node < first_leaf_) {
          node *= 2;
          continue;
        }
        visit(node - first_leaf_);
      }
      while (node % 2 == 1) {
        node /= 2;
      }
      node += node != 0 ? 1 : 0;
    }
  }

  template <class Visit>
  void for_each_overlap(const Box& box, const Visit& visit) const {
    traverse([&](int node) { return gap(box, boxes_[node]) <= 0; }, visit);
  }

 private:
  int first_leaf_ = 1;
  std::vector<Box> boxes_;
};

}  // namespace warpglass::cloth
