#pragma once

#include <span>

#include "compute/fdtd/grid/solids.hpp"

namespace warpglass::fdtd {

/// How far sample points are offset from a surface, in the grid's unit cells. It is well above the rounding
/// of a mesh's floats.
inline constexpr double nudge = 2e-4;

/// An interval of a line that is of one material.
struct Interval {
  double start;
  double end;
  int material;
  int object;   ///< The object that put the material there, or -1 for the background.
  Vec3 normal;  ///< The surface's normal at the start.

  double length() const { return end - start; }
};

/// A model's objects as solids.
class Geometry {
 public:
  /// Metal grows by `metal_margin`, and all else by `margin`. The model must outlive it.
  Geometry(const FieldModel& model, double metal_margin, double margin);

  const FieldModel& model() const { return model_; }

  /// Null for what has no volume: a wire, or a plate that takes whole edges.
  const Solid* solid(int object) const { return solids_[object].get(); }

  /// Makes lines wrap around the periodic walls of the model's grid.
  void wrap_around_walls();
  const Bounds<double>& walls() const { return walls_; }
  Vec3d periods() const { return periods_; }  ///< 0 along an axis that does not wrap.

 private:
  const FieldModel& model_;
  std::vector<std::unique_ptr<Solid>> solids_;
  Bounds<double> walls_{{}, {}};
  Vec3d periods_;
};

/// Finds the materials along lines, where later objects cover earlier ones. It is for one thread.
class Tracer {
 public:
  explicit Tracer(const Geometry& geometry)
      : base_material(geometry.model().background_material), geometry_(geometry) {}

  /// The objects to trace, in their order, and what lies beneath them.
  std::vector<int> objects;
  int base_object = -1;
  int base_material;

  /// The intervals of a segment, which last until the next call. Neighbours differ in material.
  std::span<const Interval> trace(Segment segment);

  int material_at(Vec3d point);

  /// Keeps those of `candidates` whose surfaces may cross a box, and makes the last that fills it the base.
  void focus(std::span<const int> candidates, const Bounds<double>& box);

 private:
  void trace_piece(const Segment& segment, double shift);
  void paint(const Chord& chord, int object, std::size_t first);

  const Geometry& geometry_;
  std::vector<Interval> intervals_;
  std::vector<Interval> painted_;
  std::vector<Chord> chords_;
};

}  // namespace warpglass::fdtd
