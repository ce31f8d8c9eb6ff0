// The path-tracing megakernel: a thread follows a path from the camera to its end, so only its result goes
// through memory.

#include "compute/raytracer/bvh/traversal.hpp"
#include "compute/raytracer/gpu/gpu_kernels.hpp"
#include "compute/raytracer/gpu/persistent.cuh"

namespace warpglass::raytracer {
namespace {

/// Five blocks leave a thread 96 registers. The few spills cost less than the extra warps gain.
constexpr int resident_blocks = 5;

/// What the scene's BVH holds. Each has a kernel of its own, with only the code that it needs.
enum class Contents : std::uint8_t { nothing, triangles, mixed };

/// Finds the closest hit for the `busy` lanes. Every lane must call this; the votes keep the warp converged.
template <Contents contents, bool any>
__device__ Hit search(const GpuScene& scene, const Ray& ray, bool busy, TraversalStack& stack) {
  if constexpr (contents == Contents::nothing) {
    return scene.scene_data.nearest_loose(ray);
  } else {
    Traversal<contents == Contents::mixed, any> traversal;
    busy = busy && traversal.begin(scene.scene_data, scene.bvh, ray);
    while (__any_sync(all_lanes, busy)) {
      busy = busy && traversal.step(scene.scene_data, scene.bvh, stack);
    }
    return traversal.hit;
  }
}

template <Contents contents>
struct PathState {
  Sampler sampler;
  Ray ray;
  Path path;
  Vec3 radiance;
  unsigned rays = 0;
  bool busy = false;

  __device__ void begin(const Batch& batch, int sample) {
    sampler = batch.sampler(sample);
    ray = batch.first_ray(sample, sampler);
    path = first_path(sample, sampler);
    radiance = {};
    busy = true;
  }

  /// One bounce. Every lane must call this. Shadow rays are traced after shading, when its registers are
  /// free.
  __device__ void bounce(const GpuScene& scene, SampleResult* results, TraversalStack& stack) {
    union Waiting {
      __device__ Waiting() {}
      ShadowRay shadow_ray;
    };
    std::array<Waiting, punctual_slots> others;
    ShadowRay latest;
    int shadow_rays = 0;
    const auto connect = [&](int /*slot*/, const Ray& shadow, Vec3 light) {
      if (shadow_rays++ > 0) {
        others[shadow_rays - 2].shadow_ray = latest;
      }
      latest = {shadow, light};
    };
    const Hit hit = search<contents, false>(scene, ray, busy, stack);
    const bool goes_on =
        busy && extend_path<false>(scene.scene_data, sampler, path, ray, hit, radiance, connect);
    rays += (busy ? 1 : 0) + shadow_rays;
    for (; __any_sync(all_lanes, shadow_rays > 0); --shadow_rays) {
      if (!search<contents, true>(scene, latest.ray, shadow_rays > 0, stack).found() && shadow_rays > 0) {
        radiance += latest.light;
      }
      if (shadow_rays > 1) {
        latest = others[shadow_rays - 2].shadow_ray;
      }
    }
    if (busy && !goes_on) {
      results[path.sample] = {radiance};
    }
    busy = goes_on;
  }

  /// Adds the warp's ray count to the total. Every lane must call this.
  __device__ void add_rays(unsigned long long* total) const {
    unsigned sum = rays;
    for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
      sum += from_lane_above(sum, distance);
    }
    if (threadIdx.x % warp_lanes == 0) {
      atomicAdd(total, sum);
    }
  }
};

/// One path a thread, so a warp is busy until its longest path ends.
template <Contents contents>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    trace_one_path(const __grid_constant__ GpuScene scene, const __grid_constant__ Batch batch,
                   SampleResult* results, int* /*next*/, unsigned long long* rays) {
  TraversalStack stack;
  PathState<contents> path_state;
  if (const auto sample = static_cast<int>(blockIdx.x * block_threads + threadIdx.x); sample < batch.size()) {
    path_state.begin(batch, sample);
  }
  while (__any_sync(all_lanes, path_state.busy)) {
    path_state.bounce(scene, results, stack);
  }
  path_state.add_rays(rays);
}

/// Path regeneration: lanes whose paths have ended start new ones (Novák, Havran and Dachsbacher, 2010).
template <Contents contents>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    trace_with_regeneration(const __grid_constant__ GpuScene scene, const __grid_constant__ Batch batch,
                            SampleResult* results, int* next, unsigned long long* rays) {
  constexpr int idle_lanes_to_refill = 4;
  TraversalStack stack;
  PathState<contents> path_state;
  for (WorkQueue work_queue(next, batch.size());;) {
    const unsigned idle = __ballot_sync(all_lanes, !path_state.busy);
    if (work_queue.has_more() && __popc(idle) >= idle_lanes_to_refill) {
      if (const int sample = work_queue.take(idle); !path_state.busy && sample < batch.size()) {
        path_state.begin(batch, sample);
      }
    } else if (idle == all_lanes) {
      break;
    }
    path_state.bounce(scene, results, stack);
  }
  path_state.add_rays(rays);
}

template <Contents contents>
auto kernel_for(bool persistent) {
  return persistent ? trace_with_regeneration<contents> : trace_one_path<contents>;
}

}  // namespace

void trace_megakernel(Queue& queue, const GpuScene& scene, const Batch& batch, SampleResult* results,
                      bool persistent, int* next, unsigned long long* rays) {
  auto kernel = kernel_for<Contents::nothing>(persistent);
  if (scene.bvh.top.nodes != nullptr) {
    kernel = scene.bvh.is_mixed ? kernel_for<Contents::mixed>(persistent)
                                : kernel_for<Contents::triangles>(persistent);
  }
  launch_for(queue, kernel, batch.size(), persistent, scene, batch, results, next, rays);
}

}  // namespace warpglass::raytracer
