#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "compute/core/math/vec.hpp"

namespace warpglass::cloth {

/// A list of integers for each of many owners, in compressed sparse row (CSR) form.
struct Groups {
  std::vector<int> starts{0};
  std::vector<int> items;

  int count() const { return static_cast<int>(starts.size()) - 1; }
  std::span<const int> operator[](int owner) const {
    return {items.data() + starts[owner], items.data() + starts[owner + 1]};
  }
  void close() { starts.push_back(static_cast<int>(items.size())); }
};

/// Builds Groups by a stable counting sort. `list(add)` is called twice, and calls `add(owner, item)` for
/// each item.
template <class List>
Groups grouped(int owners, const List& list) {
  Groups groups{std::vector<int>(owners + 1)};
  list([&](int owner, int /*item*/) { ++groups.starts[owner + 1]; });
  std::partial_sum(groups.starts.begin(), groups.starts.end(), groups.starts.begin());
  groups.items.resize(groups.starts.back());
  std::vector<int> next = groups.starts;
  list([&](int owner, int item) { groups.items[next[owner]++] = item; });
  return groups;
}

/// The half-edges along each edge. Half-edge 3t + k leaves corner k of triangle t for the next corner.
Groups edges_of(const std::vector<Vec3i>& triangles, int vertices);

inline int tail_of(const std::vector<Vec3i>& triangles, int half_edge) {
  return triangles[half_edge / 3][half_edge % 3];
}

inline int head_of(const std::vector<Vec3i>& triangles, int half_edge) {
  return triangles[half_edge / 3][(half_edge + 1) % 3];
}

inline int apex_of(const std::vector<Vec3i>& triangles, int half_edge) {
  return triangles[half_edge / 3][(half_edge + 2) % 3];
}

/// An order in which each aligned run of a power of two is spatially compact. `parts` must be sorted, and
/// parts are not mixed.
std::vector<int> compact_order(const std::vector<Vec3d>& places, const std::vector<int>& parts);

}  // namespace warpglass::cloth
