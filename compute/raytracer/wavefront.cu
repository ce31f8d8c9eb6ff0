// A kernel for each step of a bounce, with the surviving paths packed together between them (Laine, Karras
// and Aila, 2013). A path moves about 350 bytes a bounce, and in return the walk has few registers and full
// warps.

#include "compute/raytracer/bvh/walker.hpp"
#include "compute/raytracer/gpu_kernels.hpp"
#include "compute/raytracer/persistent.cuh"

namespace warpglass::raytracer {
namespace {

// The most that leave each kernel the registers that it needs.
constexpr int resident_shading_blocks = 4;

constexpr int resident_walking_blocks(bool mixed) {
  return mixed ? 5 : 8;
}

__device__ int thread_number() {
  return static_cast<int>(blockIdx.x * block_threads + threadIdx.x);
}

/// Rays are read once, so they should not push the tree out of the cache.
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

  const Segment* segments;
  Contact* contacts;

  __device__ Segment segment(int ray) const { return read_once(segments + ray); }
  __device__ void finish(int ray, const Contact& contact) const { contacts[ray] = contact; }
};

struct ShadowRays {
  static constexpr bool any = true;

  const Connection* connections;
  SampleResult* results;
  bool counts_steps;

  __device__ Segment segment(int ray) const { return read_once(&connections[ray].segment); }

  /// Nothing else adds to this sample meanwhile. An atomic addition just saves waiting for the old value.
  __device__ void finish(int ray, const Contact& contact) const {
    if (!contact.found() || counts_steps) {
      const Connection& connection = connections[ray];
      const Vec3 light = contact.found() ? Vec3{} : connection.light;
      SampleResult& result = results[connection.sample];
#if __CUDA_ARCH__ >= 900
      atomicAdd(reinterpret_cast<float4*>(&result),
                {light.x, light.y, light.z, static_cast<float>(contact.steps)});
#else
      result = {result.radiance + light, result.steps + static_cast<float>(contact.steps)};
#endif
    }
  }
};

template <bool mixed, class Source>
__global__ void __launch_bounds__(block_threads, resident_walking_blocks(mixed))
    walk_one_ray(const __grid_constant__ GpuScene scene, Source source, int count, int* /*next*/) {
  WalkStack stack;
  if (const int ray = thread_number(); ray < count) {
    source.finish(ray, walk<mixed, Source::any>(scene.scenery, scene.forest, source.segment(ray), stack));
  }
}

/// Lanes whose rays have ended take new ones (Aila and Laine, 2009).
template <bool mixed, class Source>
__global__ void __launch_bounds__(block_threads, resident_walking_blocks(mixed))
    walk_ray_after_ray(const __grid_constant__ GpuScene scene, Source source, int count, int* next) {
  constexpr int idle_lanes_to_refill = 8;
  WalkStack stack;
  Walker<mixed, Source::any> walker;
  int ray = count;
  bool busy = false;
  for (Supply supply(next, count);;) {
    const unsigned idle = __ballot_sync(all_lanes, !busy);
    if (__popc(idle) >= (supply.has_more() ? idle_lanes_to_refill : warp_lanes)) {
      if (!busy && ray < count) {
        source.finish(ray, walker.contact);
      }
      if (!supply.has_more()) {
        return;
      }
      const int taken = supply.take(idle);
      if (!busy) {
        ray = taken;
        busy = ray < count && walker.begin(scene.scenery, scene.forest, source.segment(ray));
      }
    }
    if (busy) {
      busy = walker.step(scene.scenery, scene.forest, stack);
    }
  }
}

template <class Source>
void walk_rays(Queue& queue, const GpuScene& scene, Source source, int count, Rays rays, int* next) {
  const bool persistent = rays == Rays::scattered;
  const auto of_mixed = persistent ? walk_ray_after_ray<true, Source> : walk_one_ray<true, Source>;
  const auto of_triangles = persistent ? walk_ray_after_ray<false, Source> : walk_one_ray<false, Source>;
  launch_for(queue, scene.forest.is_mixed ? of_mixed : of_triangles, count, persistent, scene, source, count,
             next);
}

__global__ void start_paths(const __grid_constant__ Batch batch, Wave wave, SampleResult* results) {
  if (const int sample = thread_number(); sample < wave.count) {
    const Sampler sampler = batch.sampler(sample);
    wave.segments[sample] = batch.first_segment(sample, sampler);
    wave.paths[sample] = first_path(sample, sampler);
    results[sample] = {};
  }
}

/// One addition for the lanes that are here together, which must all name the same counter.
__device__ int next_place(int* counter) {
  const unsigned together = __activemask();
  const unsigned below = together & ((1U << threadIdx.x % warp_lanes) - 1);
  return __shfl_sync(together, below == 0 ? atomicAdd(counter, __popc(together)) : 0,
                     __ffs(static_cast<int>(together)) - 1) +
         __popc(below);
}

template <Integrator which>
__global__ void __launch_bounds__(block_threads, resident_shading_blocks)
    shade_paths(const __grid_constant__ Scenery scenery, const __grid_constant__ Batch batch,
                const __grid_constant__ ShadeJob job) {
  const int place = thread_number();
  if (place >= job.wave.count) {
    return;
  }
  Path path = read_once(job.wave.paths + place);
  Segment segment = read_once(job.wave.segments + place);
  const Contact contact = read_once(job.contacts + place);
  const auto connect = [&](int slot, const Segment& shadow, Vec3 light) {
    job.connections[std::ptrdiff_t{slot} * job.slot_room + atomicAdd(job.counts + 1 + slot, 1)] = {
        shadow, light, path.sample};
  };
  Vec3 radiance;
  if (Batch::extend<which>(scenery, batch.sampler(path.sample), path, segment, contact,
                           job.waiting + std::ptrdiff_t{path.sample} * WaitingBranch::most, radiance,
                           connect)) {
    const int next = next_place(job.counts);
    job.next_wave.paths[next] = path;
    job.next_wave.segments[next] = segment;
  }
  if (radiance.x != 0 || radiance.y != 0 || radiance.z != 0 || batch.counts_steps) {
    SampleResult& result = job.results[path.sample];
    result = {result.radiance + radiance, result.steps + static_cast<float>(contact.steps)};
  }
}

}  // namespace

void start_wave(Queue& queue, const Batch& batch, const Wave& wave, SampleResult* results) {
  launch_for(queue, start_paths, wave.count, false, batch, wave, results);
}

void find_nearest(Queue& queue, const GpuScene& scene, const Segment* segments, Contact* contacts, int count,
                  Rays rays, int* next) {
  walk_rays(queue, scene, NearestRays{segments, contacts}, count, rays, next);
}

void shade_wave(Queue& queue, const Scenery& scenery, const Batch& batch, const ShadeJob& job) {
  const auto kernel =
      with_integrator(batch.integrator, [](auto which) { return shade_paths<decltype(which)::value>; });
  launch_for(queue, kernel, job.wave.count, false, scenery, batch, job);
}

void add_unblocked_light(Queue& queue, const GpuScene& scene, const Connection* connections, int count,
                         SampleResult* results, bool counts_steps, Rays rays, int* next) {
  walk_rays(queue, scene, ShadowRays{connections, results, counts_steps}, count, rays, next);
}

}  // namespace warpglass::raytracer
