#pragma once

// The GPU's path-tracing kernels. Each launches in the queue's open stage. `next` is a zeroed counter in
// device memory, from which persistent threads take their work.

#include "compute/core/device/queue.hpp"
#include "compute/raytracer/bvh/traversal.hpp"
#include "compute/raytracer/renderer.hpp"

namespace warpglass::raytracer {

struct GpuScene {
  SceneData scene_data;
  TwoLevelBvh bvh;
};

/// The megakernel, for the path integrator in a scene without distance fields. Adds its ray count to `rays`.
void trace_megakernel(Queue& queue, const GpuScene& scene, const Batch& batch, SampleResult* results,
                      bool persistent, int* next, unsigned long long* rays);

/// A wavefront's queue: the paths that are at one bounce.
struct Wave {
  Ray* rays = nullptr;
  Path* paths = nullptr;
  int count = 0;
};

struct ShadeJob {
  Wave wave;
  const Hit* hits;
  Wave next_wave;
  ShadowRay* shadow_rays;  ///< The shadow rays, with room for `slot_room` in each light slot.
  int slot_room;
  int* counts;  ///< The counts of the next wave's paths, and then of each slot's shadow rays.
  WaitingBranch* waiting;
  SampleResult* results;
};

/// A ray that has been tested against the BVH's root, and has some of its children yet to visit.
struct SuspendedRay {
  Ray ray;
  NodeGroup children{};
  int index = 0;
};

/// What a traversal needs in device memory. The counters must be zero.
struct TraversalScratch {
  int* next;
  int* suspended_count;
  SuspendedRay*
      suspended;  ///< Room for every ray, or null to traverse in one kernel, which counts all steps.
};

void start_wave(Queue& queue, const Batch& batch, const Wave& wave, SampleResult* results);
void find_nearest(Queue& queue, const GpuScene& scene, const Ray* rays, Hit* hits, int count,
                  RayCoherence coherence, const TraversalScratch& scratch);
void shade_wave(Queue& queue, const SceneData& scene_data, const Batch& batch, const ShadeJob& job);

/// Traces shadow rays, and adds the light of unoccluded ones. No two may belong to the same sample.
void trace_shadow_rays(Queue& queue, const GpuScene& scene, const ShadowRay* shadow_rays, int count,
                       SampleResult* results, bool counts_steps, RayCoherence coherence,
                       const TraversalScratch& scratch);

}  // namespace warpglass::raytracer
