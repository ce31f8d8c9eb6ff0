#include "compute/fdtd/grid/solids.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace warpglass::fdtd {
namespace {

class SimpleSolid : public Solid {
 public:
  SimpleSolid(const Object& object, const Grid& grid, double margin)
      : object_(object), stretch_(grid.stretch), margin_(margin) {}

 protected:
  const Object& object_;
  Vec3d stretch_;
  double margin_;
};

class SphereSolid final : public SimpleSolid {
 public:
  using SimpleSolid::SimpleSolid;

  void cut(double x, double y, std::vector<Chord>& chords) const override {
    const Vec3d center = object_.from;
    const double squared = square(object_.radius + margin_) - square(stretch_.x * (x - center.x)) -
                           square(stretch_.y * (y - center.y));
    if (squared > 0) {
      const double half = std::sqrt(squared) / stretch_.z;
      chords.push_back({center.z - half, center.z + half, object_.material});
    }
  }
};

class BoxSolid final : public SimpleSolid {
 public:
  using SimpleSolid::SimpleSolid;

  void cut(double x, double y, std::vector<Chord>& chords) const override {
    const Vec3d low = object_.bounds.low - margin_ * Vec3d{1, 1, 1};
    const Vec3d high = object_.bounds.high + margin_ * Vec3d{1, 1, 1};
    if (x > low.x && x < high.x && y > low.y && y < high.y) {
      chords.push_back({low.z, high.z, object_.material});
    }
  }
};

class CylinderSolid final : public SimpleSolid {
 public:
  using SimpleSolid::SimpleSolid;

  /// Intersects the line, which starts level with the cylinder's first end. t runs along z.
  void cut(double x, double y, std::vector<Chord>& chords) const override {
    constexpr double parallel = 1e-12;
    constexpr double far = 1e30;
    const Vec3d axis = stretch_ * (object_.to - object_.from);
    const Vec3d along = normalized(axis);
    const Vec3d start = stretch_ * Vec3d{x - object_.from.x, y - object_.from.y, 0};
    const double height = dot(start, along);

    double enter = -far;
    double leave = far;
    if (std::abs(along.z) > parallel) {
      std::tie(enter, leave) =
          std::minmax<double>({(-margin_ - height) / along.z, (length(axis) + margin_ - height) / along.z});
    } else if (height < -margin_ || height > length(axis) + margin_) {
      return;
    }
    const double a = square(along.x) + square(along.y);
    const double half_b = -height * along.z;
    const double c = dot(start, start) - square(height) - square(object_.radius + margin_);
    if (a > parallel && square(half_b) > a * c) {
      const double root = std::sqrt(square(half_b) - a * c);
      enter = max(enter, (-half_b - root) / a);
      leave = min(leave, (-half_b + root) / a);
    } else if (a > parallel || c > 0) {
      return;
    }
    chords.push_back(
        {object_.from.z + enter / stretch_.z, object_.from.z + leave / stretch_.z, object_.material});
  }
};

class PlateSolid final : public SimpleSolid {
 public:
  using SimpleSolid::SimpleSolid;

  void take_edges(int x, int y, int axis, std::vector<Chord>& chords) const override {
    const Vec3d last = object_.bounds.high - unit_vector<double>(axis);
    if (x >= object_.bounds.low.x && x <= last.x && y >= object_.bounds.low.y && y <= last.y) {
      chords.push_back({object_.bounds.low.z, last.z + 1, object_.material});
    }
  }
};

/// A thin wire, as the staircase of edges nearest to its straight line.
class WireSolid final : public Solid {
 public:
  WireSolid(const Object& object, const Grid& grid) {
    const Vec3i whole = (object.to - object.from).as<int>();
    Vec3i node = object.from.as<int>();
    for (Vec3i taken; taken != whole;) {
      const auto due = [&](int axis) { return (std::abs(taken[axis]) + 0.5) / std::abs(whole[axis]); };
      const int axis = due(2) <= min(due(0), due(1)) ? 2 : (due(1) <= due(0) ? 1 : 0);
      const Vec3i step = (whole[axis] > 0 ? 1 : -1) * unit_vector<int>(axis);
      const Vec3i start = whole[axis] > 0 ? node : node + step;
      if (max_component(-start) <= 0 && max_component(start - grid.cells) <= 0) {
        edges_[{start.x, start.y, axis}].push_back({1.0 * start.z, start.z + 1.0, object.material});
      }
      node += step;
      taken += step;
    }
  }

  void take_edges(int x, int y, int axis, std::vector<Chord>& chords) const override {
    if (const auto found = edges_.find({x, y, axis}); found != edges_.end()) {
      chords.insert(chords.end(), found->second.begin(), found->second.end());
    }
  }

 private:
  std::map<std::array<int, 3>, std::vector<Chord>> edges_;
};

class VoxelSolid final : public SimpleSolid {
 public:
  using SimpleSolid::SimpleSolid;

  void cut(double x, double y, std::vector<Chord>& chords) const override {
    const Voxels& voxels = *object_.voxels;
    const Vec3d size = object_.bounds.high - object_.bounds.low;
    const double i = std::floor((x - object_.bounds.low.x) / size.x * voxels.counts.x);
    const double j = std::floor((y - object_.bounds.low.y) / size.y * voxels.counts.y);
    if (i < 0 || j < 0 || i >= voxels.counts.x || j >= voxels.counts.y) {
      return;
    }
    const std::uint16_t* row =
        &voxels.labels[static_cast<std::size_t>(i * voxels.counts.y + j) * voxels.counts.z];
    const auto place = [&](int k) { return object_.bounds.low.z + size.z * k / voxels.counts.z; };
    for (int first = 0, end = 0; first < voxels.counts.z; first = end) {
      while (end < voxels.counts.z && row[end] == row[first]) {
        ++end;
      }
      if (row[first] != Voxels::empty && object_.material_of_label[row[first]] >= 0) {
        chords.push_back({place(first), place(end), object_.material_of_label[row[first]]});
      }
    }
  }
};

/// Voxelizes a closed mesh by ray casting. Overlapping shells with the same winding make their union.
class MeshSolid final : public Solid {
 public:
  MeshSolid(const Object& object, const Grid& grid) : object_(object) {
    for (const Vec3d vertex : object.mesh->vertices) {
      places_.push_back(object.place_of(vertex));
    }
    const auto column = [&](double place, int axis) {
      return static_cast<int>(std::floor(clamped(place, -1.0, 1.0 * grid.cells[axis])));
    };
    low_ = {column(object.bounds.low.x, 0), column(object.bounds.low.y, 1), 0};
    high_ = {column(object.bounds.high.x, 0), column(object.bounds.high.y, 1), 0};
    columns_.resize(static_cast<std::size_t>(high_.x - low_.x + 1) * (high_.y - low_.y + 1));
    for (std::size_t i = 0; i < object.mesh->triangles.size(); ++i) {
      const auto [a, b, c] = corners_of(i);
      const auto [left, right] = std::minmax({a.x, b.x, c.x});
      for (int x = column(left, 0); x <= column(right, 0); ++x) {
        const auto [bottom, top] = extent_in_strip({a, b, c}, x);
        for (int y = column(bottom, 1); bottom <= top && y <= column(top, 1); ++y) {
          columns_[index(x, clamped(y, low_.y, high_.y))].push_back(static_cast<int>(i));
        }
      }
    }
  }

  void cut(double x, double y, std::vector<Chord>& chords) const override {
    if (x < low_.x || y < low_.y || x >= high_.x + 1 || y >= high_.y + 1) {
      return;
    }
    std::vector<std::pair<double, int>> crossings;
    int last = -1;
    for (const int triangle :
         columns_[index(static_cast<int>(std::floor(x)), static_cast<int>(std::floor(y)))]) {
      if (std::exchange(last, triangle) == triangle) {
        continue;
      }
      const auto [a, b, c] = corners_of(triangle);
      const std::array sides{side(b, c, x, y), side(c, a, x, y), side(a, b, x, y)};
      const double area = sides[0].first + sides[1].first + sides[2].first;
      if (std::abs(sides[0].second + sides[1].second + sides[2].second) == 3) {
        const double z =
            area != 0 ? (sides[0].first * a.z + sides[1].first * b.z + sides[2].first * c.z) / area : a.z;
        crossings.emplace_back(z, sides[0].second);
      }
    }
    std::sort(crossings.begin(), crossings.end());
    int winding = 0;
    for (std::size_t i = 0; i + 1 < crossings.size(); ++i) {
      winding += crossings[i].second;
      if (object_.mesh->oriented ? winding != 0 : winding % 2 != 0) {
        chords.push_back({crossings[i].first, crossings[i + 1].first, object_.material});
      }
    }
  }

 private:
  std::size_t index(int x, int y) const {
    return static_cast<std::size_t>(x - low_.x) * (high_.y - low_.y + 1) + (y - low_.y);
  }

  std::array<Vec3d, 3> corners_of(std::size_t triangle) const {
    const auto& corners = object_.mesh->triangles[triangle];
    return {places_[corners[0]], places_[corners[1]], places_[corners[2]]};
  }

  /// The y range of a triangle between x and x + 1, so that a long, thin one is binned into few columns.
  static std::pair<double, double> extent_in_strip(const std::array<Vec3d, 3>& corners, int x) {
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
  static std::pair<double, int> side(Vec3d a, Vec3d b, double x, double y) {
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

  const Object& object_;
  std::vector<Vec3d> places_;
  Vec3i low_;
  Vec3i high_;
  std::vector<std::vector<int>> columns_;  ///< The triangles over each cell of the x-y plane.
};

}  // namespace

std::unique_ptr<Solid> make_solid(const Object& object, const Grid& grid, double margin) {
  switch (object.kind) {
    case Object::Kind::sphere:
      return std::make_unique<SphereSolid>(object, grid, margin);
    case Object::Kind::cylinder:
      return std::make_unique<CylinderSolid>(object, grid, margin);
    case Object::Kind::wire:
      return std::make_unique<WireSolid>(object, grid);
    case Object::Kind::plate:
      return std::make_unique<PlateSolid>(object, grid, margin);
    case Object::Kind::mesh:
      return std::make_unique<MeshSolid>(object, grid);
    case Object::Kind::voxels:
      return std::make_unique<VoxelSolid>(object, grid, margin);
    default:
      return std::make_unique<BoxSolid>(object, grid, margin);
  }
}

}  // namespace warpglass::fdtd
