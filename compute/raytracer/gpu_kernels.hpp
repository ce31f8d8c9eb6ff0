#pragma once

// The GPU's kernels for paths. Each launches inside the queue's open stage. `next` is a zero in device
// memory, from which persistent threads take their work.

#include "compute/core/queue.hpp"
#include "compute/raytracer/bvh/node.hpp"
#include "compute/raytracer/renderer.hpp"

namespace warpglass::raytracer {

struct GpuScene {
  Scenery scenery;
  Forest forest;
};

/// Whole paths in one kernel, for the path integrator in a scene without fields. Adds their rays to `rays`.
void follow_paths(Queue& queue, const GpuScene& scene, const Batch& batch, SampleResult* results,
                  bool persistent, int* next, unsigned long long* rays);

/// The paths that are at one bounce.
struct Wave {
  Segment* segments = nullptr;
  Path* paths = nullptr;
  int count = 0;
};

struct ShadeJob {
  Wave wave;
  const Contact* contacts;
  Wave next_wave;
  Connection* connections;  ///< `slot_room` for each slot.
  int slot_room;
  int* counts;  ///< Of the next wave, and then of each slot's connections.
  WaitingBranch* waiting;
  SampleResult* results;
};

void start_wave(Queue& queue, const Batch& batch, const Wave& wave, SampleResult* results);
void find_nearest(Queue& queue, const GpuScene& scene, const Segment* segments, Contact* contacts, int count,
                  Rays rays, int* next);
void shade_wave(Queue& queue, const Scenery& scenery, const Batch& batch, const ShadeJob& job);

/// No two connections may belong to one sample.
void add_unblocked_light(Queue& queue, const GpuScene& scene, const Connection* connections, int count,
                         SampleResult* results, bool counts_steps, Rays rays, int* next);

}  // namespace warpglass::raytracer
