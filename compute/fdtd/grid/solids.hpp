#pragma once

#include <memory>
#include <vector>

#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// An interval of a line along z, in cells.
struct Chord {
  double enter;
  double leave;
  int material;
};

/// An object to voxelize, by intersecting it with lines along z.
class Solid {
 public:
  virtual ~Solid() = default;

  /// Appends the intervals of the line through (x, y) that are inside.
  virtual void cut(double /*x*/, double /*y*/, std::vector<Chord>& /*chords*/) const {}

  /// For a wire or a plate, which has no volume: appends the row's edges along `axis` that it covers.
  virtual void take_edges(int /*x*/, int /*y*/, int /*axis*/, std::vector<Chord>& /*chords*/) const {}
};

/// Simple shapes grow by `margin` cells. The object must outlive the solid.
std::unique_ptr<Solid> make_solid(const Object& object, const Grid& grid, double margin);

}  // namespace warpglass::fdtd
