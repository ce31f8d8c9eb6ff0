// Wavefront path tracing (Laine, Karras and Aila, 2013): a kernel for each stage of a bounce, with the
// surviving paths compacted between them. A path moves about 350 bytes a bounce, and in return traversal has
// few registers and full warps.

#include "compute/raytracer/gpu/gpu_kernels.hpp"
#include "compute/raytracer/gpu/streaming.cuh"

namespace warpglass::raytracer {
namespace {

/// Five blocks leave a thread 96 registers. Without layers, the few spills cost less than the extra warps
/// gain.
constexpr int resident_shading_blocks(bool layered) {
  return layered ? 4 : 5;
}

__global__ void start_paths(const __grid_constant__ Batch batch, Wave wave, SampleResult* results) {
  if (const int sample = thread_number(); sample < wave.count) {
    const Sampler sampler = batch.sampler(sample);
    wave.rays[sample] = batch.first_ray(sample, sampler);
    wave.paths[sample] = first_path(sample, sampler);
    results[sample] = {};
  }
}

/// A warp-aggregated atomic increment of one of some counters.
__device__ int next_place(int* counters, int which) {
  const unsigned together = __match_any_sync(__activemask(), which);
  const unsigned below = together & ((1U << threadIdx.x % warp_lanes) - 1);
  return __shfl_sync(together, below == 0 ? atomicAdd(counters + which, __popc(together)) : 0,
                     __ffs(static_cast<int>(together)) - 1) +
         __popc(below);
}

template <Integrator which, bool layered>
__global__ void __launch_bounds__(block_threads, resident_shading_blocks(layered))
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
    job.shadow_rays[std::ptrdiff_t{slot} * job.slot_room + next_place(job.counts, 1 + slot)] = {shadow, light,
                                                                                                path.sample};
  };
  Vec3 radiance;
  if (Batch::extend<which, layered>(scene_data, batch.sampler(path.sample), path, ray, hit,
                                    job.waiting + std::ptrdiff_t{path.sample} * WaitingBranch::maximum,
                                    radiance, connect)) {
    const int next = next_place(job.counts, 0);
    job.next_wave.paths[next] = path;
    job.next_wave.rays[next] = ray;
  }
  if (radiance.x != 0 || radiance.y != 0 || radiance.z != 0 || batch.counts_steps) {
    add_to(job.results[path.sample], radiance, hit.steps);
  }
}

}  // namespace

void start_wave(Queue& queue, const Batch& batch, const Wave& wave, SampleResult* results) {
  launch_for(queue, start_paths, wave.count, false, batch, wave, results);
}

void shade_wave(Queue& queue, const SceneData& scene_data, const Batch& batch, const ShadeJob& job) {
  const auto kernel = batch.integrator == Integrator::path && scene_data.has_layers
                          ? shade_paths<Integrator::path, true>
                          : with_integrator(batch.integrator, [](auto which) {
                              return shade_paths<decltype(which)::value, false>;
                            });
  launch_for(queue, kernel, job.wave.count, false, scene_data, batch, job);
}

}  // namespace warpglass::raytracer
