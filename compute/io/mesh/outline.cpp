#include "compute/io/mesh/outline.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace warpglass {
namespace {

double signed_area(const Outline::Ring& ring) {
  double sum = 0;
  for (std::size_t i = 1; i + 1 < ring.size(); ++i) {
    sum += 0.5 * cross(ring[i] - ring[0], ring[i + 1] - ring[0]).z;
  }
  return sum;
}

/// An edge from its lower end to its higher, and 1 if its ring runs that way or else -1.
struct RisingEdge {
  Vec3d low;
  Vec3d high;
  int sense;

  Vec3d at(double y) const { return mix(low, high, (y - low.y) / (high.y - low.y)); }
};

RisingEdge rising(Vec3d from, Vec3d to) {
  return from.y < to.y ? RisingEdge{from, to, 1} : RisingEdge{to, from, -1};
}

/// Scans one ring from the bottom up, together with any holes.
void add_trapezoids(std::vector<RisingEdge> edges, std::vector<Vec3d>& corners) {
  std::vector<double> levels;
  for (const RisingEdge& edge : edges) {
    levels.insert(levels.end(), {edge.low.y, edge.high.y});
  }
  std::ranges::sort(levels);
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  std::ranges::sort(edges, {}, [](const RisingEdge& edge) { return -edge.low.y; });

  std::vector<RisingEdge> active;
  for (std::size_t i = 0; i + 1 < levels.size(); ++i) {
    const double bottom = levels[i];
    const double top = levels[i + 1];
    for (; !edges.empty() && edges.back().low.y <= bottom; edges.pop_back()) {
      active.push_back(edges.back());
    }
    std::erase_if(active, [&](const RisingEdge& edge) { return edge.high.y <= bottom; });
    std::ranges::sort(active, {}, [&](const RisingEdge& edge) { return edge.at(0.5 * (bottom + top)).x; });

    int winding = 0;
    for (std::size_t j = 0; j + 1 < active.size(); ++j) {
      winding += active[j].sense;
      if (winding != 0) {
        corners.insert(corners.end(), {active[j].at(bottom), active[j + 1].at(bottom), active[j + 1].at(top),
                                       active[j].at(top)});
      }
    }
  }
}

}  // namespace

void Outline::add(Ring ring, bool is_hole) {
  ring.erase(std::unique(ring.begin(), ring.end()), ring.end());
  if (ring.size() > 1 && ring.front() == ring.back()) {
    ring.pop_back();
  }
  const double area = signed_area(ring);
  if ((area < 0) != is_hole) {
    std::ranges::reverse(ring);
  }
  if (area != 0) {
    rings.push_back(std::move(ring));
  }
}

bool Outline::contains(Vec3d point) const {
  int winding = 0;
  for_each_edge([&](Vec3d from, Vec3d to) {
    const RisingEdge edge = rising(from, to);
    winding +=
        edge.low.y <= point.y && point.y < edge.high.y && edge.at(point.y).x > point.x ? edge.sense : 0;
  });
  return winding != 0;
}

double Outline::area() const {
  double sum = 0;
  for (const Ring& ring : rings) {
    sum += signed_area(ring);
  }
  return sum;
}

double Outline::perimeter() const {
  double sum = 0;
  for_each_edge([&](Vec3d from, Vec3d to) { sum += length(to - from); });
  return sum;
}

std::size_t Outline::corners() const {
  std::size_t count = 0;
  for (const Ring& ring : rings) {
    count += ring.size();
  }
  return count;
}

std::vector<Vec3d> Outline::trapezoids() const {
  std::vector<Vec3d> all;
  std::vector<RisingEdge> edges;
  for (std::size_t index = 0; index < rings.size(); ++index) {
    const Ring& ring = rings[index];
    for (std::size_t i = 0; i < ring.size(); ++i) {
      edges.push_back(rising(ring[i], ring[(i + 1) % ring.size()]));
    }
    if (index + 1 == rings.size() || signed_area(rings[index + 1]) > 0) {
      add_trapezoids(std::exchange(edges, {}), all);
    }
  }
  return all;
}

}  // namespace warpglass
