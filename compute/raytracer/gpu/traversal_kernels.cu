// The wavefront's traversal kernels. Most scattered rays are settled at the BVH's root, by a wall or a floor
// or by missing all the rest. One kernel does that much with full warps, and leaves the other rays to
// persistent threads.

#include "compute/raytracer/bvh/traversal.hpp"
#include "compute/raytracer/gpu/gpu_kernels.hpp"
#include "compute/raytracer/gpu/streaming.cuh"

namespace warpglass::raytracer {
namespace {

/// The highest occupancy that leaves a kernel the registers that it needs.
constexpr int resident_traversal_blocks(bool mixed) {
  return mixed ? 5 : 8;
}
constexpr int resident_root_blocks = 10;

// A source of rays has an item for each, and takes its hit. `suspend` takes the hit at the root, for a ray
// that goes on. Once it is resumed, only a nearer hit counts as found.

struct NearestRays {
  static constexpr bool any = false;

  const Ray* items;
  Hit* hits;

  __device__ static const Ray* ray_of(const Ray* ray) { return ray; }
  __device__ void suspend(int index, const Hit& hit) const { hits[index] = hit; }

  __device__ void finish(int index, const Ray& /*ray*/, const Hit& hit, bool was_resumed) const {
    if (!was_resumed || hit.found()) {
      hits[index] = hit;
    }
  }
};

struct ShadowRays {
  static constexpr bool any = true;

  const ShadowRay* items;
  SampleResult* results;
  bool counts_steps;

  __device__ static const Ray* ray_of(const ShadowRay* shadow_ray) { return &shadow_ray->ray; }
  __device__ void suspend(int /*index*/, const Hit& /*hit*/) const {}

  __device__ void finish(int /*index*/, const ShadowRay& shadow_ray, const Hit& hit,
                         bool /*was_resumed*/) const {
    if (!hit.found() || counts_steps) {
      add_to(results[shadow_ray.sample], hit.found() ? Vec3{} : shadow_ray.light, hit.steps);
    }
  }
};

template <class Source>
__device__ Ray ray_at(const Source& source, int index) {
  return read_once(Source::ray_of(source.items + index));
}

template <bool mixed, class Source>
__global__ void __launch_bounds__(block_threads, resident_traversal_blocks(mixed))
    traverse_one_ray(const __grid_constant__ GpuScene scene, Source source, int count) {
  TraversalStack stack;
  if (const int ray_index = thread_number(); ray_index < count) {
    source.finish(ray_index, source.items[ray_index],
                  traverse<mixed, Source::any>(scene.scene_data, scene.bvh, ray_at(source, ray_index), stack),
                  false);
  }
}

/// The next place in a list for each thread that `adds`, with one atomic addition for the block. Every thread
/// must call this.
__device__ int place_in_list(int* count, bool adds) {
  __shared__ int in_block;
  __shared__ int first;
  if (threadIdx.x == 0) {
    in_block = 0;
  }
  __syncthreads();
  const int rank = adds ? atomicAdd(&in_block, 1) : 0;
  __syncthreads();
  if (threadIdx.x == 0 && in_block > 0) {
    first = atomicAdd(count, in_block);
  }
  __syncthreads();
  return adds ? first + rank : 0;
}

template <class Source>
__global__ void __launch_bounds__(block_threads, resident_root_blocks)
    traverse_root(const __grid_constant__ GpuScene scene, Source source, int count,
                  TraversalScratch scratch) {
  const int ray_index = thread_number();
  SuspendedRay suspended{.index = ray_index};
  bool goes_on = false;
  if (ray_index < count) {
    Traversal<false, Source::any> traversal;
    const auto item = read_once(source.items + ray_index);
    suspended.ray = *Source::ray_of(&item);
    goes_on = traversal.begin(scene.scene_data, scene.bvh, suspended.ray) &&
              traversal.visit_root(scene.scene_data, scene.bvh, suspended.children);
    suspended.ray.limit = traversal.hit.distance;
    goes_on ? source.suspend(ray_index, traversal.hit) : source.finish(ray_index, item, traversal.hit, false);
  }
  if (const int place = place_in_list(scratch.suspended_count, goes_on); goes_on) {
    scratch.suspended[place] = suspended;
  }
}

/// Visits a node in each lane that can. Primitives wait until enough lanes have some. Every lane must call
/// this.
template <class Traversal>
__device__ bool step_together(const GpuScene& scene, Traversal& traversal, TraversalStack& stack, bool busy) {
  constexpr int max_primitives = 2;
  constexpr int busy_lanes_a_testing_one = 4;
  if (busy && !traversal.has_primitives()) {
    traversal.visit_node(scene.bvh, stack);
  }
  const int busy_lanes = __popc(__ballot_sync(all_lanes, busy));
#pragma unroll 1
  for (int tested = 0; tested < max_primitives; ++tested) {
    const bool tests = busy && traversal.has_primitives();
    if (busy_lanes_a_testing_one * __popc(__ballot_sync(all_lanes, tests)) <= busy_lanes) {
      break;
    }
    if (tests) {
      traversal.test_primitive(scene.scene_data, scene.bvh, stack);
    }
  }
  return busy && traversal.go_on(scene.bvh, stack);
}

/// Persistent threads: lanes whose rays have ended fetch new ones (Aila and Laine, 2009).
template <bool mixed, bool resumes, class Source>
__global__ void __launch_bounds__(block_threads, resident_traversal_blocks(mixed))
    traverse_persistently(const __grid_constant__ GpuScene scene, Source source, int all_rays,
                          TraversalScratch scratch) {
  constexpr int idle_lanes_to_refill = 8;
  const int count = resumes ? *scratch.suspended_count : all_rays;
  TraversalStack stack;
  Traversal<mixed, Source::any> traversal;
  int ray_index = -1;
  bool busy = false;
  for (WorkQueue work_queue(scratch.next, count);;) {
    const unsigned idle = __ballot_sync(all_lanes, !busy);
    if (__popc(idle) >= (work_queue.has_more() ? idle_lanes_to_refill : warp_lanes)) {
      if (!busy && ray_index >= 0) {
        source.finish(ray_index, source.items[ray_index], traversal.hit, resumes);
        ray_index = -1;
      }
      if (!work_queue.has_more()) {
        return;
      }
      if (const int taken = work_queue.take(idle); !busy && taken < count) {
        if constexpr (resumes) {
          const SuspendedRay suspended = read_once(scratch.suspended + taken);
          traversal.resume(scene.bvh, suspended.ray, suspended.children);
          ray_index = suspended.index;
          busy = true;
        } else {
          ray_index = taken;
          busy = traversal.begin(scene.scene_data, scene.bvh, ray_at(source, taken));
        }
      }
    }
    busy = step_together(scene, traversal, stack, busy);
  }
}

template <class Source>
void traverse_rays(Queue& queue, const GpuScene& scene, Source source, int count, RayCoherence coherence,
                   const TraversalScratch& scratch) {
  const bool is_mixed = scene.bvh.is_mixed;
  if (coherence != RayCoherence::scattered) {
    launch_for(queue, is_mixed ? traverse_one_ray<true, Source> : traverse_one_ray<false, Source>, count,
               false, scene, source, count);
  } else if (scratch.suspended == nullptr) {
    launch_for(
        queue,
        is_mixed ? traverse_persistently<true, false, Source> : traverse_persistently<false, false, Source>,
        count, true, scene, source, count, scratch);
  } else {
    launch_for(queue, traverse_root<Source>, count, false, scene, source, count, scratch);
    launch_for(queue, traverse_persistently<false, true, Source>, count, true, scene, source, count, scratch);
  }
}

}  // namespace

void find_nearest(Queue& queue, const GpuScene& scene, const Ray* rays, Hit* hits, int count,
                  RayCoherence coherence, const TraversalScratch& scratch) {
  traverse_rays(queue, scene, NearestRays{rays, hits}, count, coherence, scratch);
}

void trace_shadow_rays(Queue& queue, const GpuScene& scene, const ShadowRay* shadow_rays, int count,
                       SampleResult* results, bool counts_steps, RayCoherence coherence,
                       const TraversalScratch& scratch) {
  traverse_rays(queue, scene, ShadowRays{shadow_rays, results, counts_steps}, count, coherence, scratch);
}

}  // namespace warpglass::raytracer
