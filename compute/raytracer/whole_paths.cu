// A thread follows a path from the camera to its end, so nothing but its result goes through memory.

#include "compute/raytracer/bvh/walker.hpp"
#include "compute/raytracer/gpu_kernels.hpp"
#include "compute/raytracer/persistent.cuh"

namespace warpglass::raytracer {
namespace {

/// Five blocks leave a thread 96 registers. The few spills cost less than the extra warps gain.
constexpr int resident_blocks = 5;

/// What the scene's BVH holds. Each has a kernel of its own, with only the code that it needs.
enum class Contents : std::uint8_t { nothing, triangles, mixed };

/// Every lane calls this, and those that are `busy` search. The votes keep the warp together.
template <Contents contents, bool any>
__device__ Contact search(const GpuScene& scene, const Segment& segment, bool busy, WalkStack& stack) {
  if constexpr (contents == Contents::nothing) {
    return scene.scenery.nearest_loose(segment);
  } else {
    Walker<contents == Contents::mixed, any> walker;
    busy = busy && walker.begin(scene.scenery, scene.forest, segment);
    while (__any_sync(all_lanes, busy)) {
      busy = busy && walker.step(scene.scenery, scene.forest, stack);
    }
    return walker.contact;
  }
}

template <Contents contents>
struct Traveller {
  Sampler sampler;
  Segment segment;
  Path path;
  Vec3 radiance;
  unsigned rays = 0;
  bool busy = false;

  __device__ void begin(const Batch& batch, int sample) {
    sampler = batch.sampler(sample);
    segment = batch.first_segment(sample, sampler);
    path = first_path(sample, sampler);
    radiance = {};
    busy = true;
  }

  /// Every lane calls this. Shadow rays wait until the shading is over, so that its registers are free.
  __device__ void bounce(const GpuScene& scene, SampleResult* results, WalkStack& stack) {
    union Waiting {
      __device__ Waiting() {}
      Connection connection;
    };
    std::array<Waiting, lamps_at_once> others;
    Connection latest;
    int connections = 0;
    const auto connect = [&](int /*slot*/, const Segment& shadow, Vec3 light) {
      if (connections++ > 0) {
        others[connections - 2].connection = latest;
      }
      latest = {shadow, light};
    };
    const Contact contact = search<contents, false>(scene, segment, busy, stack);
    const bool goes_on =
        busy && extend_path(scene.scenery, sampler, path, segment, contact, radiance, connect);
    rays += (busy ? 1 : 0) + connections;
    for (; __any_sync(all_lanes, connections > 0); --connections) {
      if (!search<contents, true>(scene, latest.segment, connections > 0, stack).found() && connections > 0) {
        radiance += latest.light;
      }
      if (connections > 1) {
        latest = others[connections - 2].connection;
      }
    }
    if (busy && !goes_on) {
      results[path.sample] = {radiance};
    }
    busy = goes_on;
  }

  /// Every lane calls this.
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

/// A warp is busy until its longest path ends.
template <Contents contents>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    follow_one_path(const __grid_constant__ GpuScene scene, const __grid_constant__ Batch batch,
                    SampleResult* results, int* /*next*/, unsigned long long* rays) {
  WalkStack stack;
  Traveller<contents> traveller;
  if (const auto sample = static_cast<int>(blockIdx.x * block_threads + threadIdx.x); sample < batch.size()) {
    traveller.begin(batch, sample);
  }
  while (__any_sync(all_lanes, traveller.busy)) {
    traveller.bounce(scene, results, stack);
  }
  traveller.add_rays(rays);
}

/// Lanes whose paths have ended start new ones (Novák, Havran and Dachsbacher, 2010).
template <Contents contents>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    follow_path_after_path(const __grid_constant__ GpuScene scene, const __grid_constant__ Batch batch,
                           SampleResult* results, int* next, unsigned long long* rays) {
  constexpr int idle_lanes_to_refill = 4;
  WalkStack stack;
  Traveller<contents> traveller;
  for (Supply supply(next, batch.size());;) {
    const unsigned idle = __ballot_sync(all_lanes, !traveller.busy);
    if (supply.has_more() && __popc(idle) >= idle_lanes_to_refill) {
      if (const int sample = supply.take(idle); !traveller.busy && sample < batch.size()) {
        traveller.begin(batch, sample);
      }
    } else if (idle == all_lanes) {
      break;
    }
    traveller.bounce(scene, results, stack);
  }
  traveller.add_rays(rays);
}

template <Contents contents>
auto kernel_for(bool persistent) {
  return persistent ? follow_path_after_path<contents> : follow_one_path<contents>;
}

}  // namespace

void follow_paths(Queue& queue, const GpuScene& scene, const Batch& batch, SampleResult* results,
                  bool persistent, int* next, unsigned long long* rays) {
  auto kernel = kernel_for<Contents::nothing>(persistent);
  if (scene.forest.top.nodes != nullptr) {
    kernel = scene.forest.is_mixed ? kernel_for<Contents::mixed>(persistent)
                                   : kernel_for<Contents::triangles>(persistent);
  }
  launch_for(queue, kernel, batch.size(), persistent, scene, batch, results, next, rays);
}

}  // namespace warpglass::raytracer
