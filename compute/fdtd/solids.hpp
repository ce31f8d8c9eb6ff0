#pragma once

#include <memory>
#include <vector>

#include "compute/fdtd/model.hpp"

namespace warpglass::fdtd {

/// A stretch of a line along z, in cells.
struct Chord {
  double enter;
  double leave;
  int material;
};

/// An object, as lines along z see it.
class Solid {
 public:
  virtual ~Solid() = default;

  /// Appends the stretches of the line through (x, y) that are inside.
  virtual void cut(double /*x*/, double /*y*/, std::vector<Chord>& /*chords*/) const {}

  /// A wire or a plate has no inside, and takes edges: those along `axis` that leave a row's nodes.
  virtual void take_edges(int /*x*/, int /*y*/, int /*axis*/, std::vector<Chord>& /*chords*/) const {}
};

/// Simple shapes grow by `margin` cells. The object must outlive the solid.
std::unique_ptr<Solid> make_solid(const Object& object, const Grid& grid, double margin);

}  // namespace warpglass::fdtd
