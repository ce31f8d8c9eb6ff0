#pragma once

// The CPU's share of a bounce apart from the BVH, for as many paths at once as its vectors hold. No path's
// result depends on which others go beside it.

#include <array>
#include <span>
#include <vector>

#include "compute/raytracer/batch.hpp"

namespace warpglass::raytracer {

/// A wavefront that stays in its core's cache.
struct Task {
  static constexpr int most_paths = 256;

  int count = 0;
  std::array<Segment, most_paths> segments;
  std::array<Contact, most_paths> contacts;
  std::array<Path, most_paths> paths;
  std::array<Sampler, most_paths> samplers;
  std::vector<Connection> connections;
};

/// So few that a vector of rays tests them all in less time than each ray takes to walk a BVH.
struct LooseTriangles {
  static constexpr int most = 64;

  struct Triangle {
    Vec3i corners;
    int owner;
    int index;
  };

  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
};

/// Gives a task its paths, from a batch's sample `first` on.
void start_paths(const Batch& batch, int first, int count, Task& task);

/// Takes the path integrator's paths through their contacts, keeps those that go on, and adds their
/// connections.
void extend_paths(const Scenery& scenery, Task& task, SampleResult* results);

/// The nearest of the loose shapes and triangles, for each segment.
void find_nearest_loose(const Scenery& scenery, const LooseTriangles& triangles,
                        std::span<const Segment> segments, Contact* contacts);

/// Drops the connections that a loose shape or triangle blocks.
void drop_blocked_by_loose(const Scenery& scenery, const LooseTriangles& triangles,
                           std::vector<Connection>& connections);

}  // namespace warpglass::raytracer
