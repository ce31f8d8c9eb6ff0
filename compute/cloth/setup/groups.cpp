#include "compute/cloth/setup/groups.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "compute/core/device/parallel.hpp"
#include "compute/core/math/affine.hpp"

namespace warpglass::cloth {
namespace {

struct PlacedItem {
  Vec3 place;
  int part;
  int index;
};

/// Recursive coordinate bisection, across the longest side of each part.
void bisect(std::span<PlacedItem> items) {
  if (items.size() < 2) {
    return;
  }
  const std::size_t cut = std::bit_floor(items.size() - 1);
  const auto by_part = [](const PlacedItem& a, const PlacedItem& b) { return a.part < b.part; };
  const auto [first, last] = std::equal_range(items.begin(), items.end(), items[cut], by_part);
  Bounds<float> box;
  std::for_each(first, last, [&](const PlacedItem& item) { box = box.with(item.place); });
  const Vec3 size = box.size();
  const int axis = size.x == max_component(size) ? 0 : (size.y == max_component(size) ? 1 : 2);
  std::nth_element(first, items.begin() + static_cast<std::ptrdiff_t>(cut), last,
                   [&](const PlacedItem& a, const PlacedItem& b) {
                     return std::pair(a.place[axis], a.index) < std::pair(b.place[axis], b.index);
                   });

  constexpr std::size_t worth_sharing = 20'000;
  const std::array halves{items.first(cut), items.subspan(cut)};
  if (items.size() > worth_sharing) {
    parallel_for(2, 1, [&](std::int64_t half, std::int64_t /*end*/) { bisect(halves.at(half)); });
  } else {
    bisect(halves[0]);
    bisect(halves[1]);
  }
}

}  // namespace

Groups edges_of(const std::vector<Vec3i>& triangles, int vertices) {
  const auto far_end = [&](int half_edge) {
    return std::max(tail_of(triangles, half_edge), head_of(triangles, half_edge));
  };
  Groups by_vertex = grouped(vertices, [&](const auto& add) {
    for (int half_edge = 0; half_edge < 3 * std::ssize(triangles); ++half_edge) {
      add(std::min(tail_of(triangles, half_edge), head_of(triangles, half_edge)), half_edge);
    }
  });
  Groups edges;
  for (int vertex = 0; vertex < vertices; ++vertex) {
    const auto first = by_vertex.items.begin() + by_vertex.starts[vertex];
    const auto last = by_vertex.items.begin() + by_vertex.starts[vertex + 1];
    std::sort(first, last, [&](int a, int b) { return std::pair(far_end(a), a) < std::pair(far_end(b), b); });
    for (auto each = first; each != last; ++each) {
      edges.items.push_back(*each);
      if (each + 1 == last || far_end(each[1]) != far_end(*each)) {
        edges.close();
      }
    }
  }
  return edges;
}

std::vector<int> compact_order(const std::vector<Vec3d>& places, const std::vector<int>& parts) {
  std::vector<PlacedItem> items(places.size());
  for (int i = 0; i < std::ssize(places); ++i) {
    items[i] = {(places[i] - places[0]).as<float>(), parts[i], i};
  }
  bisect(items);
  std::vector<int> order(items.size());
  std::transform(items.begin(), items.end(), order.begin(),
                 [](const PlacedItem& item) { return item.index; });
  return order;
}

}  // namespace warpglass::cloth
