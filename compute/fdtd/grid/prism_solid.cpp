// An extruded polygon as a solid, by the nonzero winding rule.

#include <algorithm>

#include "compute/fdtd/grid/solids.hpp"

namespace warpglass::fdtd {
namespace {

struct OutlineEdge {
  Vec3d from;
  Vec3d to;
};

/// An outline's edges, binned into strips that run along one direction of its plane.
class Strips {
 public:
  struct Crossing {
    double distance;  ///< Along the strips' direction, from the outline's origin.
    int sense;
    const OutlineEdge* edge;
  };

  Strips(const std::vector<OutlineEdge>& edges, Vec3d along) : along_(along), across_{-along.y, along.x, 0} {
    double high = -low_;
    double travelled = 0;
    for (const OutlineEdge& edge : edges) {
      low_ = min(low_, dot(edge.from, across_));
      high = max(high, dot(edge.from, across_));
      travelled += std::abs(dot(edge.to - edge.from, across_));
    }
    // Each edge then lies in about three strips.
    width_ = max(0.5 * travelled / static_cast<double>(edges.size()),
                 (high - low_) / static_cast<double>(edges.size()));
    strips_.resize(static_cast<std::size_t>((high - low_) / width_) + 1);
    for (const OutlineEdge& edge : edges) {
      const auto [first, last] = std::minmax({strip_of(edge.from), strip_of(edge.to)});
      for (std::size_t strip = first; strip <= last; ++strip) {
        strips_[strip].push_back(&edge);
      }
    }
  }

  /// Where the line through a point crosses the edges, in order. They last until this thread's next call.
  const std::vector<Crossing>& crossings(Vec3d point) const {
    thread_local std::vector<Crossing> found;
    found.clear();
    const double level = dot(point, across_);
    for (const OutlineEdge* edge : strips_[strip_of(point)]) {
      const double first = dot(edge->from, across_) - level;
      const double second = dot(edge->to, across_) - level;
      if ((first > 0) != (second > 0)) {
        const double distance =
            (second * dot(edge->from, along_) - first * dot(edge->to, along_)) / (second - first);
        found.push_back({distance, first > 0 ? 1 : -1, edge});
      }
    }
    std::ranges::sort(found, {}, &Crossing::distance);
    return found;
  }

  bool contains(Vec3d point) const {
    int winding = 0;
    for (const Crossing& crossing : crossings(point)) {
      winding += crossing.distance < dot(point, along_) ? crossing.sense : 0;
    }
    return winding != 0;
  }

  bool has_edge_in(const Bounds<double>& box) const {
    const auto meets = [&](const OutlineEdge* edge) {
      const Vec3d normal{edge->to.y - edge->from.y, edge->from.x - edge->to.x, 0};
      return overlap(box, Bounds<double>{}.with(edge->from).with(edge->to)) &&
             std::abs(dot(normal, box.center() - edge->from)) <= 0.5 * dot(absolute(normal), box.size());
    };
    const auto [first, last] = std::minmax({strip_of(box.low), strip_of(box.high)});
    return std::any_of(&strips_[first], &strips_[last] + 1,
                       [&](const auto& strip) { return std::ranges::any_of(strip, meets); });
  }

 private:
  std::size_t strip_of(Vec3d point) const {
    return static_cast<std::size_t>(
        clamped((dot(point, across_) - low_) / width_, 0.0, static_cast<double>(strips_.size() - 1)));
  }

  Vec3d along_;
  Vec3d across_;
  double low_ = 1e300;
  double width_ = 0;
  std::vector<std::vector<const OutlineEdge*>> strips_;
};

/// An extruded outline. Its own coordinates have the outline in x and y, and the heights along z.
class PrismSolid final : public Solid {
 public:
  PrismSolid(const Object& object, double margin)
      : object_(object), margin_(margin), to_own_(inverse(object.frame)), heights_(object.heights) {
    if (object.axis >= 0) {
      heights_ = {to_own_.point(object.extent.low).z, to_own_.point(object.extent.high).z};
    }
    heights_ = {heights_[0] - margin, heights_[1] + margin};
    object.outline->for_each_edge([this](Vec3d from, Vec3d to) { edges_.push_back({from, to}); });
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3d drift = drift_of(axis);
      strips_.emplace_back(edges_, length(drift) > parallel ? normalized(drift) : Vec3d{1, 0, 0});
    }
    strips_.emplace_back(edges_, Vec3d{1, 0, 0});
  }

  void cut(const Segment& segment, std::vector<Chord>& chords) const override {
    constexpr double far = 1e30;
    Vec3d origin = segment.point;
    origin[segment.axis] = 0;
    const Vec3d start = to_own_.point(origin);
    const Vec3 cap = object_.frame.z.as<float>();
    Chord between{-far, far, object_.material, cap, cap};
    if (const double climb = object_.frame.z[segment.axis]; std::abs(climb) > parallel) {
      std::tie(between.enter, between.leave) =
          std::minmax<double>({(heights_[0] - start.z) / climb, (heights_[1] - start.z) / climb});
    } else if (start.z <= heights_[0] || start.z >= heights_[1]) {
      return;
    }

    const Strips& strips = strips_[segment.axis];
    const Vec3d drift = drift_of(segment.axis);
    if (length(drift) <= parallel) {
      if (strips.contains(start)) {
        chords.push_back(between);
      }
      return;
    }

    const double speed = length(drift);
    const auto position = [&](const Strips::Crossing& at) {
      return (at.distance - dot(start, drift) / speed) / speed;
    };
    const std::vector<Strips::Crossing>& crossings = strips.crossings(start);
    int winding = 0;
    for (std::size_t first = 0, last = 0; last < crossings.size(); ++last) {
      winding += crossings[last].sense;
      // Polygons that abut leave a gap of a rounding error.
      const bool goes_on =
          last + 1 < crossings.size() &&
          crossings[last + 1].distance - crossings[last].distance < 1e-12 * object_.extent.reach();
      if (winding != 0 || goes_on) {
        continue;
      }
      Chord chord = between;
      if (const double enter = position(crossings[first]) - margin_; enter > chord.enter) {
        chord.enter = enter;
        chord.enter_normal = normal_of(*crossings[first].edge);
      }
      if (const double leave = position(crossings[last]) + margin_; leave < chord.leave) {
        chord.leave = leave;
        chord.leave_normal = normal_of(*crossings[last].edge);
      }
      if (chord.enter < chord.leave) {
        chords.push_back(chord);
      }
      first = last + 1;
    }
  }

  bool may_cross(const Bounds<double>& box) const override {
    Bounds<double> own = box.moved(to_own_);
    if (own.high.z < heights_[0] || own.low.z > heights_[1]) {
      return false;
    }
    const bool meets_cap = own.low.z <= heights_[0] || own.high.z >= heights_[1];
    own.low.z = own.high.z = 0;
    return strips_.back().has_edge_in(own.grown(margin_)) ||
           (meets_cap && strips_.back().contains(own.center()));
  }

 private:
  static constexpr double parallel = 1e-12;

  /// How a line along one of the model's axes moves in the outline's plane.
  Vec3d drift_of(int axis) const { return {object_.frame.x[axis], object_.frame.y[axis], 0}; }

  Vec3 normal_of(const OutlineEdge& edge) const {
    return normalized(cross(object_.frame.vector(edge.to - edge.from), object_.frame.z)).as<float>();
  }

  const Object& object_;
  double margin_;
  Affine<double> to_own_;
  std::array<double, 2> heights_;
  std::vector<OutlineEdge> edges_;
  std::vector<Strips> strips_;  ///< For lines along each of the model's axes, and along the outline's x.
};

}  // namespace

std::unique_ptr<Solid> make_prism_solid(const Object& object, double margin) {
  return std::make_unique<PrismSolid>(object, margin);
}

}  // namespace warpglass::fdtd
