// Wavefront path tracing (Laine, Karras and Aila, 2013): a kernel for each stage of a bounce, with the
// surviving paths compacted between them. A path moves about 350 bytes a bounce, and in return traversal has
// few registers and full warps.

#include "compute/raytracer/bvh/traversal.hpp"
#include "compute/raytracer/gpu/gpu_kernels.hpp"
#include "compute/raytracer/gpu/persistent.cuh"

namespace warpglass::raytracer {
namespace {

// The highest occupancy that leaves each kernel the registers that it needs.
constexpr int resident_shading_blocks = 4;

constexpr int resident_traversal_blocks(bool mixed) {
  return mixed ? 5 : 8;
}

__device__ int thread_number() {
  return static_cast<int>(blockIdx.x * block_threads + threadIdx.x);
}

/// A streaming load. Rays are read once, so they should not evict the BVH from the cache.
template <class T>
__device__ T read_once(const T* from) {
  std::array<float4, sizeof(T) / sizeof(float4)> parts;
  WG_UNROLL
  for (std::size_t i = 0; i < parts.size(); ++i) {
    parts[i] = __ldcs(reinterpret_cast<const float4*>(from) + i);
  }
  T value;
  memcpy(&value, &parts, sizeof(T));
  return value;
}

struct NearestRays {
  static constexpr bool any = false;

  const Ray* rays;
  Hit* hits;

  __device__ Ray ray(int ray_index) const { return read_once(rays + ray_index); }
  __device__ void finish(int ray_index, const Hit& hit) const { hits[ray_index] = hit; }
};

struct ShadowRays {
  static constexpr bool any = true;

  const ShadowRay* shadow_rays;
  SampleResult* results;
  bool counts_steps;

  __device__ Ray ray(int ray_index) const { return read_once(&shadow_rays[ray_index].ray); }

  /// Nothing else adds to this sample meanwhile. The atomic addition only avoids waiting for the old value.
  __device__ void finish(int ray_index, const Hit& hit) const {
    if (!hit.found() || counts_steps) {
      const ShadowRay& shadow_ray = shadow_rays[ray_index];
      const Vec3 light = hit.found() ? Vec3{} : shadow_ray.light;
      SampleResult& result = results[shadow_ray.sample];
#if __CUDA_ARCH__ >= 900
      atomicAdd(reinterpret_cast<float4*>(&result),
                {light.x, light.y, light.z, static_cast<float>(hit.steps)});
#else
      result = {result.radiance + light, result.steps + static_cast<float>(hit.steps)};
#endif
    }
  }
};

template <bool mixed, class Source>
__global__ void __launch_bounds__(block_threads, resident_traversal_blocks(mixed))
    traverse_one_ray(const __grid_constant__ GpuScene scene, Source source, int count, int* /*next*/) {
  TraversalStack stack;
  if (const int ray_index = thread_number(); ray_index < count) {
    source.finish(ray_index,
                  traverse<mixed, Source::any>(scene.scene_data, scene.bvh, source.ray(ray_index), stack));
  }
}

/// Persistent threads: lanes whose rays have ended fetch new ones (Aila and Laine, 2009).
template <bool mixed, class Source>
__global__ void __launch_bounds__(block_threads, resident_traversal_blocks(mixed))
    traverse_persistently(const __grid_constant__ GpuScene scene, Source source, int count, int* next) {
  constexpr int idle_lanes_to_refill = 8;
  TraversalStack stack;
  Traversal<mixed, Source::any> traversal;
  int ray_index = count;
  bool busy = false;
  for (WorkQueue work_queue(next, count);;) {
    const unsigned idle = __ballot_sync(all_lanes, !busy);
    if (__popc(idle) >= (work_queue.has_more() ? idle_lanes_to_refill : warp_lanes)) {
      if (!busy && ray_index < count) {
        source.finish(ray_index, traversal.hit);
      }
      if (!work_queue.has_more()) {
        return;
      }
      const int taken = work_queue.take(idle);
      if (!busy) {
        ray_index = taken;
        busy = ray_index < count && traversal.begin(scene.scene_data, scene.bvh, source.ray(ray_index));
      }
    }
    if (busy) {
      busy = traversal.step(scene.scene_data, scene.bvh, stack);
    }
  }
}

template <class Source>
void traverse_rays(Queue& queue, const GpuScene& scene, Source source, int count, RayCoherence coherence,
                   int* next) {
  const bool persistent = coherence == RayCoherence::scattered;
  const auto of_mixed = persistent ? traverse_persistently<true, Source> : traverse_one_ray<true, Source>;
  const auto of_triangles =
      persistent ? traverse_persistently<false, Source> : traverse_one_ray<false, Source>;
  launch_for(queue, scene.bvh.is_mixed ? of_mixed : of_triangles, count, persistent, scene, source, count,
             next);
}

__global__ void start_paths(const __grid_constant__ Batch batch, Wave wave, SampleResult* results) {
  if (const int sample = thread_number(); sample < wave.count) {
    const Sampler sampler = batch.sampler(sample);
    wave.rays[sample] = batch.first_ray(sample, sampler);
    wave.paths[sample] = first_path(sample, sampler);
    results[sample] = {};
  }
}

/// A warp-aggregated atomic increment. The active lanes must all name the same counter.
__device__ int next_place(int* counter) {
  const unsigned together = __activemask();
  const unsigned below = together & ((1U << threadIdx.x % warp_lanes) - 1);
  return __shfl_sync(together, below == 0 ? atomicAdd(counter, __popc(together)) : 0,
                     __ffs(static_cast<int>(together)) - 1) +
         __popc(below);
}

template <Integrator which>
__global__ void __launch_bounds__(block_threads, resident_shading_blocks)
    shade_paths(const __grid_constant__ SceneData scene_data, const __grid_constant__ Batch batch,
                const __grid_constant__ ShadeJob job) {
  const int place = thread_number();
  if (place >= job.wave.count) {
    return;
  }
  Path path = read_once(job.wave.paths + place);
  Ray ray = read_once(job.wave.rays + place);
  const Hit hit = read_once(job.hits + place);
  const auto connect = [&](int slot, const Ray& shadow, Vec3 light) {
    job.shadow_rays[std::ptrdiff_t{slot} * job.slot_room + atomicAdd(job.counts + 1 + slot, 1)] = {
        shadow, light, path.sample};
  };
  Vec3 radiance;
  if (Batch::extend<which>(scene_data, batch.sampler(path.sample), path, ray, hit,
                           job.waiting + std::ptrdiff_t{path.sample} * WaitingBranch::maximum, radiance,
                           connect)) {
    const int next = next_place(job.counts);
    job.next_wave.paths[next] = path;
    job.next_wave.rays[next] = ray;
  }
  if (radiance.x != 0 || radiance.y != 0 || radiance.z != 0 || batch.counts_steps) {
    SampleResult& result = job.results[path.sample];
    result = {result.radiance + radiance, result.steps + static_cast<float>(hit.steps)};
  }
}

}  // namespace

void start_wave(Queue& queue, const Batch& batch, const Wave& wave, SampleResult* results) {
  launch_for(queue, start_paths, wave.count, false, batch, wave, results);
}

void find_nearest(Queue& queue, const GpuScene& scene, const Ray* rays, Hit* hits, int count,
                  RayCoherence coherence, int* next) {
  traverse_rays(queue, scene, NearestRays{rays, hits}, count, coherence, next);
}

void shade_wave(Queue& queue, const SceneData& scene_data, const Batch& batch, const ShadeJob& job) {
  const auto kernel =
      with_integrator(batch.integrator, [](auto which) { return shade_paths<decltype(which)::value>; });
  launch_for(queue, kernel, job.wave.count, false, scene_data, batch, job);
}

void trace_shadow_rays(Queue& queue, const GpuScene& scene, const ShadowRay* shadow_rays, int count,
                       SampleResult* results, bool counts_steps, RayCoherence coherence, int* next) {
  traverse_rays(queue, scene, ShadowRays{shadow_rays, results, counts_steps}, count, coherence, next);
}

}  // namespace warpglass::raytracer
