#pragma once

#include "compute/cloth/setup/surface.hpp"

namespace warpglass::cloth {

/// A body's node that is inside another part.
struct Intruder {
  int node = 0;
  int part = 0;
  Surface::Nearest exit;

  double depth() const { return length(exit.points.offset); }
};

/// The nodes that a part winds around, among those of the other bodies.
std::vector<Intruder> find_intruders(const MeshLayout& layout, int part);

}  // namespace warpglass::cloth
