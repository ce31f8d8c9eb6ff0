#pragma once

// Readers of a mesh's moving vertices: PC2 point caches and numbered sequences of mesh files.

#include <string>
#include <vector>

#include "compute/io/mesh/mesh.hpp"

namespace warpglass {

/// Every vertex's position at evenly spaced samples.
struct VertexAnimation {
  std::size_t vertices = 0;
  std::vector<Vec3> positions;  ///< One sample after another.
  double interval = 1;          ///< The time between samples.
  bool is_in_seconds = false;   ///< Otherwise the interval is in frames, whose rate the file does not give.
  int loop_start = 0;           ///< The sample that a loop returns to.

  int samples() const { return vertices > 0 ? static_cast<int>(positions.size() / vertices) : 0; }
  Vec3 at(int sample, int vertex) const { return positions[sample * vertices + vertex]; }
};

inline constexpr double max_animation_bytes = 2e9;

/// Throws InputError if so many samples exceed `max_animation_bytes`.
void require_room_for_animation(const std::string& path, double samples, std::size_t vertices);

/// Reads a .pc2 file, or a mesh file whose name ends in a number and the files that count on from it. Throws
/// InputError, also unless each sample has this many vertices.
VertexAnimation read_vertex_animation(const std::string& path, std::size_t vertices);

}  // namespace warpglass
