#pragma once

#include <memory>
#include <vector>

#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// A piece of a line along one axis, in metres.
struct Segment {
  int axis;
  Vec3d point;  ///< Any point of the line.
  double from;
  double to;
};

/// An interval of a line that is inside a solid, and the surface's unit normals at its ends, in either sense.
struct Chord {
  double enter;
  double leave;
  int material;
  Vec3 enter_normal;
  Vec3 leave_normal;
};

/// An object with a volume, which is sampled by intersecting it with lines.
class Solid {
 public:
  virtual ~Solid() = default;

  /// Appends the intervals of the segment's line that are inside. They may reach beyond the segment.
  virtual void cut(const Segment& segment, std::vector<Chord>& chords) const = 0;

  /// False if the surface certainly misses a box.
  virtual bool may_cross(const Bounds<double>& box) const = 0;
};

/// Simple shapes grow by `margin`. Null for a wire. The object must outlive the solid.
std::unique_ptr<Solid> make_solid(const Object& object, double margin);
std::unique_ptr<Solid> make_mesh_solid(const Object& object);
std::unique_ptr<Solid> make_prism_solid(const Object& object, double margin);

inline bool overlap(const Bounds<double>& a, const Bounds<double>& b) {
  return max_component(a.low - b.high) <= 0 && max_component(b.low - a.high) <= 0;
}

/// An edge of the grid: the one that leaves a node along an axis.
struct Edge {
  Vec3i node;
  int axis;
};

/// A wire as the staircase of edges nearest to its straight line, without those outside the grid.
std::vector<Edge> edges_of_wire(const Object& wire, const FieldModel& model);

}  // namespace warpglass::fdtd
