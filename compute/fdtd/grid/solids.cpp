#include "compute/fdtd/grid/solids.hpp"

#include <algorithm>

namespace warpglass::fdtd {
namespace {

class SphereSolid final : public Solid {
 public:
  SphereSolid(const Object& object, double margin) : object_(object), radius_(object.radius + margin) {}

  void cut(const Segment& segment, std::vector<Chord>& chords) const override {
    const Vec3d along = unit_vector<double>(segment.axis);
    Vec3d nearest = segment.point - object_.from;
    nearest[segment.axis] = 0;
    if (const double squared = square(radius_) - dot(nearest, nearest); squared > 0) {
      const double half = std::sqrt(squared);
      const double center = object_.from[segment.axis];
      chords.push_back({center - half, center + half, object_.material,
                        ((1 / radius_) * (nearest - half * along)).as<float>(),
                        ((1 / radius_) * (nearest + half * along)).as<float>()});
    }
  }

  bool may_cross(const Bounds<double>& box) const override {
    const Vec3d offset = absolute(box.center() - object_.from);
    const Vec3d nearest = component_max(offset - 0.5 * box.size(), Vec3d{});
    const Vec3d farthest = offset + 0.5 * box.size();
    return dot(nearest, nearest) <= square(radius_) && dot(farthest, farthest) >= square(radius_);
  }

 private:
  const Object& object_;
  double radius_;
};

class BoxSolid final : public Solid {
 public:
  BoxSolid(const Object& object, double margin)
      : box_(object.extent.grown(margin)), material_(object.material) {}

  void cut(const Segment& segment, std::vector<Chord>& chords) const override {
    const auto is_within = [&](int axis) {
      return segment.point[axis] > box_.low[axis] && segment.point[axis] < box_.high[axis];
    };
    if (is_within(next_axis(segment.axis)) && is_within(last_axis(segment.axis))) {
      const Vec3 normal = unit_vector<float>(segment.axis);
      chords.push_back({box_.low[segment.axis], box_.high[segment.axis], material_, normal, normal});
    }
  }

  bool may_cross(const Bounds<double>& box) const override {
    return overlap(box, box_) &&
           (max_component(box_.low - box.low) >= 0 || max_component(box.high - box_.high) >= 0);
  }

 private:
  Bounds<double> box_;
  int material_;
};

class CylinderSolid final : public Solid {
 public:
  CylinderSolid(const Object& object, double margin)
      : object_(object),
        along_(normalized(object.to - object.from)),
        center_(0.5 * (object.from + object.to)),
        radius_(object.radius + margin),
        half_length_(0.5 * length(object.to - object.from) + margin) {}

  /// The line's parameter is 0 where it is level with the cylinder's centre.
  void cut(const Segment& segment, std::vector<Chord>& chords) const override {
    constexpr double parallel = 1e-12;
    constexpr double far = 1e30;
    Vec3d start = segment.point - center_;
    start[segment.axis] = 0;
    const double height = dot(start, along_);
    const double climb = along_[segment.axis];

    Chord chord{-far, far, object_.material, along_.as<float>(), along_.as<float>()};
    if (std::abs(climb) > parallel) {
      std::tie(chord.enter, chord.leave) =
          std::minmax<double>({(-half_length_ - height) / climb, (half_length_ - height) / climb});
    } else if (std::abs(height) > half_length_) {
      return;
    }
    const Vec3d radial = start - height * along_;
    const Vec3d drift = unit_vector<double>(segment.axis) - climb * along_;
    const double a = dot(drift, drift);
    const double half_b = dot(radial, drift);
    const double c = dot(radial, radial) - square(radius_);
    if (a > parallel && square(half_b) > a * c) {
      const double root = std::sqrt(square(half_b) - a * c);
      const auto normal_at = [&](double t) { return ((1 / radius_) * (radial + t * drift)).as<float>(); };
      if (const double t = (-half_b - root) / a; t > chord.enter) {
        chord.enter = t;
        chord.enter_normal = normal_at(t);
      }
      if (const double t = (-half_b + root) / a; t < chord.leave) {
        chord.leave = t;
        chord.leave_normal = normal_at(t);
      }
    } else if (a > parallel || c > 0) {
      return;
    }
    chord.enter += center_[segment.axis];
    chord.leave += center_[segment.axis];
    chords.push_back(chord);
  }

  bool may_cross(const Bounds<double>& box) const override {
    const Vec3d offset = box.center() - center_;
    const Vec3d half = 0.5 * box.size();
    const double height = std::abs(dot(offset, along_));
    const double distance = length(cross(offset, along_));
    const double height_spread = dot(half, absolute(along_));
    double spread = 0;
    for (const Vec3d signs : {Vec3d{1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {-1, 1, 1}}) {
      spread = max(spread, length(cross(signs * half, along_)));
    }
    const bool outside = height - height_spread > half_length_ || distance - spread > radius_;
    return !outside && (height + height_spread >= half_length_ || distance + spread >= radius_);
  }

 private:
  const Object& object_;
  Vec3d along_;
  Vec3d center_;
  double radius_;
  double half_length_;
};

class VoxelSolid final : public Solid {
 public:
  explicit VoxelSolid(const Object& object) : object_(object) {}

  void cut(const Segment& segment, std::vector<Chord>& chords) const override {
    const Voxels& voxels = *object_.voxels;
    const Bounds<double>& box = object_.extent;
    const int axis = segment.axis;
    const auto index_at = [&](int along, double position) {
      // A sample that lies between two voxels takes the higher, however its position was rounded.
      const double place = (position - box.low[along]) / box.size()[along] * voxels.counts[along] + 1e-9;
      return static_cast<int>(std::floor(clamped(place, -1.0, 1.0 * voxels.counts[along])));
    };
    Vec3i voxel;
    for (const int across : {next_axis(axis), last_axis(axis)}) {
      voxel[across] = index_at(across, segment.point[across]);
      if (voxel[across] < 0 || voxel[across] >= voxels.counts[across]) {
        return;
      }
    }
    const Vector3<std::size_t> strides{static_cast<std::size_t>(voxels.counts.y) * voxels.counts.z,
                                       static_cast<std::size_t>(voxels.counts.z), 1};
    const std::uint16_t* row = &voxels.labels[dot(strides, voxel.as<std::size_t>())];
    const auto label = [&, stride = strides[axis]](int k) { return row[k * stride]; };
    const auto position = [&](int k) {
      return box.low[axis] + box.size()[axis] * (k - 1e-9) / voxels.counts[axis];
    };
    const int count = min(index_at(axis, segment.to) + 1, voxels.counts[axis]);
    const Vec3 normal = unit_vector<float>(axis);
    for (int first = max(index_at(axis, segment.from), 0), end = first; first < count; first = end) {
      while (end < count && label(end) == label(first)) {
        ++end;
      }
      if (label(first) != Voxels::empty && object_.material_of_label[label(first)] >= 0) {
        chords.push_back(
            {position(first), position(end), object_.material_of_label[label(first)], normal, normal});
      }
    }
  }

  bool may_cross(const Bounds<double>& box) const override { return overlap(box, object_.extent); }

 private:
  const Object& object_;
};

/// Voxels at an angle to the lines, which are walked from voxel to voxel (Amanatides and Woo, 1987).
class TurnedVoxelSolid final : public Solid {
 public:
  explicit TurnedVoxelSolid(const Object& object) : object_(object), to_voxels_(inverse(object.frame)) {}

  void cut(const Segment& segment, std::vector<Chord>& chords) const override {
    const Voxels& voxels = *object_.voxels;
    const Vec3 normal = unit_vector<float>(segment.axis);
    const Vec3d way = to_voxels_.vector(normal.as<double>());
    const double overshoot = 1e-6 / length(way);
    const double end = min(segment.to, object_.extent.high[segment.axis]);
    Vec3d point = segment.point;
    for (double at = max(segment.from, object_.extent.low[segment.axis]); at < end;) {
      point[segment.axis] = at + overshoot;
      const Vec3d place = to_voxels_.point(point);
      Vec3i voxel;
      double step = end - at;
      for (int axis = 0; axis < 3; ++axis) {
        voxel[axis] = static_cast<int>(clamped(std::floor(place[axis]), -1e9, 1e9));
        step = way[axis] == 0
                   ? step
                   : min(step, std::abs((voxel[axis] + (way[axis] > 0 ? 1 : 0) - place[axis]) / way[axis]));
      }
      const double next = at + overshoot + step;
      const std::uint16_t label = voxels.at(voxel);
      if (label != Voxels::empty && object_.material_of_label[label] >= 0) {
        chords.push_back({at, next, object_.material_of_label[label], normal, normal});
      }
      at = next;
    }
  }

  bool may_cross(const Bounds<double>& box) const override { return overlap(box, object_.extent); }

 private:
  const Object& object_;
  Affine<double> to_voxels_;
};

}  // namespace

std::unique_ptr<Solid> make_solid(const Object& object, double margin) {
  switch (object.kind) {
    case Object::Kind::sphere:
      return std::make_unique<SphereSolid>(object, margin);
    case Object::Kind::cylinder:
      return std::make_unique<CylinderSolid>(object, margin);
    case Object::Kind::wire:
    case Object::Kind::edges:
      return nullptr;
    case Object::Kind::polygon:
      return make_prism_solid(object, margin);
    case Object::Kind::mesh:
      return make_mesh_solid(object);
    case Object::Kind::voxels:
      if (object.is_turned) {
        return std::make_unique<TurnedVoxelSolid>(object);
      }
      return std::make_unique<VoxelSolid>(object);
    default:
      return std::make_unique<BoxSolid>(object, margin);
  }
}

std::vector<Edge> edges_of_wire(const Object& wire, const FieldModel& model) {
  const Vec3i first = nearest_node(model.lines.to_cells(wire.from));
  const Vec3i whole = nearest_node(model.lines.to_cells(wire.to)) - first;
  std::vector<Edge> edges;
  for (Vec3i taken; taken != whole;) {
    // The share of the wire's length at which it passes the middle of the next cell along an axis.
    const auto due = [&](int axis) {
      const Axis& lines = model.lines[axis];
      if (lines.is_uniform() || whole[axis] == 0) {
        return (std::abs(taken[axis]) + 0.5) / std::abs(whole[axis]);
      }
      const double middle = lines.position(first[axis] + taken[axis] + (whole[axis] > 0 ? 0.5 : -0.5));
      return (middle - wire.from[axis]) / (wire.to[axis] - wire.from[axis]);
    };
    const int axis = due(2) <= min(due(0), due(1)) ? 2 : (due(1) <= due(0) ? 1 : 0);
    const Vec3i step = (whole[axis] > 0 ? 1 : -1) * unit_vector<int>(axis);
    const Vec3i start = first + taken + (whole[axis] > 0 ? Vec3i{} : step);
    if (max_component(-start) <= 0 && max_component(start - model.grid.cells) < 0) {
      edges.push_back({start, axis});
    }
    taken += step;
  }
  return edges;
}

}  // namespace warpglass::fdtd
