// A closed triangle mesh as a solid, by ray casting. Overlapping shells with the same winding make their
// union.

#include <algorithm>
#include <mutex>
#include <utility>

#include "compute/fdtd/grid/solids.hpp"

namespace warpglass::fdtd {
namespace {

using Triangle = std::array<Vec3d, 3>;

/// The y range of a triangle between x and x + 1, so that a long, thin one is binned into few columns.
std::pair<double, double> extent_in_strip(const Triangle& corners, int x) {
  constexpr double rounding = 1e-6;
  std::pair extent{1e300, -1e300};
  for (int i = 0; i < 3; ++i) {
    const Vec3d a = corners.at(i);
    const Vec3d b = corners.at((i + 1) % 3);
    for (int end = 0; end < 2 && max(a.x, b.x) >= x && min(a.x, b.x) <= x + 1; ++end) {
      const double y =
          std::lerp(a.y, b.y, a.x == b.x ? end : clamped((x + end - a.x) / (b.x - a.x), 0.0, 1.0));
      extent = {min(extent.first, y - rounding), max(extent.second, y + rounding)};
    }
  }
  return extent;
}

/// The edge function: twice the signed area of an edge and a point, and its sign. Both triangles of an edge
/// evaluate it from the same end, so a point exactly on the edge falls in just one.
std::pair<double, int> side(Vec3d a, Vec3d b, double x, double y) {
  if (a.x == b.x && a.y == b.y) {
    return {0, 0};
  }
  const int way = std::tie(a.x, a.y) < std::tie(b.x, b.y) ? 1 : -1;
  if (way < 0) {
    std::swap(a, b);
  }
  const double area = (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);
  return {way * area, area >= 0 ? way : -way};
}

/// The mesh as lines along one axis see it: in axes that make that one z, with its triangles in columns.
class Projection {
 public:
  Projection(const Object& object, int axis)
      : mesh_(*object.mesh), axis_(axis), low_(turned(object.extent.low)) {
    constexpr double max_columns = 1024;
    side_ =
        static_cast<int>(clamped(std::sqrt(static_cast<double>(mesh_.triangles.size())), 1.0, max_columns));
    const Vec3d size = component_max(turned(object.extent.size()), Vec3d{1e-30, 1e-30, 1e-30});
    scale_ = {side_ / size.x, side_ / size.y, 1};
    for (const Vec3d vertex : mesh_.vertices) {
      places_.push_back(place_of(object.place_of(vertex)));
    }
    columns_.resize(square<std::size_t>(side_));
    for (int i = 0; i < std::ssize(mesh_.triangles); ++i) {
      const Triangle corners = corners_of(i);
      const auto [left, right] = std::minmax({corners[0].x, corners[1].x, corners[2].x});
      for (int x = column(left); x <= column(right); ++x) {
        const auto [bottom, top] = extent_in_strip(corners, x);
        for (int y = column(bottom); bottom <= top && y <= column(top); ++y) {
          columns_[x * side_ + y].push_back(i);
        }
      }
    }
  }

  void cut(Vec3d point, int material, std::vector<Chord>& chords) const {
    struct Crossing {
      double z;
      int sense;
      int triangle;
    };
    const Vec3d at = place_of(point);
    thread_local std::vector<Crossing> crossings;
    crossings.clear();
    for (const int triangle : columns_[column(at.x) * side_ + column(at.y)]) {
      const auto [a, b, c] = corners_of(triangle);
      const std::array sides{side(b, c, at.x, at.y), side(c, a, at.x, at.y), side(a, b, at.x, at.y)};
      const double area = sides[0].first + sides[1].first + sides[2].first;
      if (std::abs(sides[0].second + sides[1].second + sides[2].second) == 3) {
        const double z =
            area != 0 ? (sides[0].first * a.z + sides[1].first * b.z + sides[2].first * c.z) / area : a.z;
        crossings.push_back({low_.z + z, sides[0].second, triangle});
      }
    }
    std::sort(crossings.begin(), crossings.end(), [](const Crossing& a, const Crossing& b) {
      return std::tie(a.z, a.sense) < std::tie(b.z, b.sense);
    });
    int winding = 0;
    for (std::size_t i = 0; i + 1 < crossings.size(); ++i) {
      winding += crossings[i].sense;
      if (mesh_.oriented ? winding != 0 : winding % 2 != 0) {
        chords.push_back({crossings[i].z, crossings[i + 1].z, material, normal_of(crossings[i].triangle),
                          normal_of(crossings[i + 1].triangle)});
      }
    }
  }

  bool may_cross(const Bounds<double>& region) const {
    const Bounds<double> box{place_of(region.low), place_of(region.high)};
    const auto meets = [&](int triangle) {
      const auto [a, b, c] = corners_of(triangle);
      if (!overlap(box, Bounds<double>{a, a}.with(b).with(c))) {
        return false;
      }
      const Vec3d normal = cross(b - a, c - a);
      return std::abs(dot(normal, box.center() - a)) <= 0.5 * dot(absolute(normal), box.size());
    };
    for (int x = column(box.low.x); x <= column(box.high.x); ++x) {
      for (int y = column(box.low.y); y <= column(box.high.y); ++y) {
        if (std::ranges::any_of(columns_[x * side_ + y], meets)) {
          return true;
        }
      }
    }
    return false;
  }

 private:
  Vec3d turned(Vec3d vector) const {
    return {vector[next_axis(axis_)], vector[last_axis(axis_)], vector[axis_]};
  }
  Vec3d place_of(Vec3d position) const { return scale_ * (turned(position) - low_); }
  int column(double place) const { return static_cast<int>(clamped(place, 0.0, side_ - 1.0)); }

  Triangle corners_of(int triangle) const {
    const auto& corners = mesh_.triangles[triangle];
    return {places_[corners[0]], places_[corners[1]], places_[corners[2]]};
  }

  Vec3 normal_of(int triangle) const {
    const auto [a, b, c] = corners_of(triangle);
    const Vec3d turned_normal = scale_ * cross(b - a, c - a);
    Vec3d normal;
    normal[next_axis(axis_)] = turned_normal.x;
    normal[last_axis(axis_)] = turned_normal.y;
    normal[axis_] = turned_normal.z;
    return length(normal) > 0 ? normalized(normal).as<float>() : unit_vector<float>(axis_);
  }

  const ClosedMesh& mesh_;
  int axis_;
  Vec3d low_;
  Vec3d scale_;
  int side_ = 1;
  std::vector<Vec3d> places_;  ///< The vertices, in columns across and in metres along the axis.
  std::vector<std::vector<int>> columns_;
};

class MeshSolid final : public Solid {
 public:
  explicit MeshSolid(const Object& object) : object_(object) {}

  void cut(const Segment& segment, std::vector<Chord>& chords) const override {
    Vec3d point = segment.point;
    point[segment.axis] = object_.extent.low[segment.axis];
    if (overlap({point, point}, object_.extent)) {
      along(segment.axis).cut(point, object_.material, chords);
    }
  }

  bool may_cross(const Bounds<double>& box) const override {
    return overlap(box, object_.extent) && along(2).may_cross(box);
  }

 private:
  const Projection& along(int axis) const {
    std::call_once(made_.at(axis),
                   [&] { projections_.at(axis) = std::make_unique<Projection>(object_, axis); });
    return *projections_.at(axis);
  }

  const Object& object_;
  mutable std::array<std::once_flag, 3> made_;
  mutable std::array<std::unique_ptr<Projection>, 3> projections_;
};

}  // namespace

std::unique_ptr<Solid> make_mesh_solid(const Object& object) {
  return std::make_unique<MeshSolid>(object);
}

}  // namespace warpglass::fdtd
