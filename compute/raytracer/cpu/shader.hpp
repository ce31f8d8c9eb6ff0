#pragma once

// SIMD path shading on the CPU: all of a bounce except BVH traversal. No path's result depends on the other
// paths in its vector.

#include <array>
#include <span>
#include <vector>

#include "compute/raytracer/shading/batch.hpp"

namespace warpglass::raytracer {

/// A wavefront that is small enough to stay in one core's cache.
struct Task {
  static constexpr int max_paths = 256;

  int count = 0;
  std::array<Ray, max_paths> rays;
  std::array<Hit, max_paths> hits;
  std::array<Path, max_paths> paths;
  /// Each path's Sampler, a word in each array. They have room for a whole vector after the last.
  std::array<std::array<std::uint32_t, max_paths + 16>, 2> samplers;
  std::vector<ShadowRay> shadow_rays;
};

/// Triangles that are so few that testing them all with SIMD is quicker than traversing a BVH.
struct LooseTriangles {
  static constexpr int maximum = 64;

  struct Triangle {
    Vec3i corners;
    int owner;
    int index;
  };

  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
};

/// Generates a task's camera rays, from a batch's sample `first` on.
void start_paths(const Batch& batch, int first, int count, Task& task);

/// Shades the paths at their hits, keeps those that continue, and queues their shadow rays.
void extend_paths(const SceneData& scene_data, Task& task, SampleResult* results);

/// Finds each ray's closest hit among the loose shapes and triangles.
void find_nearest_loose(const SceneData& scene_data, const LooseTriangles& triangles,
                        std::span<const Ray> rays, Hit* hits);

/// Drops the shadow rays that a loose shape or triangle occludes.
void drop_blocked_by_loose(const SceneData& scene_data, const LooseTriangles& triangles,
                           std::vector<ShadowRay>& shadow_rays);

}  // namespace warpglass::raytracer
