#pragma once

// The sphere-tracing kernel, which NVRTC compiles after a field's `cuda_definitions`. Marches differ greatly
// in length, so threads are persistent, and finished lanes take new rays a few at a time.

#include "compute/raytracer/sdf/march.hpp"

namespace warpglass::raytracer {

__global__ void __launch_bounds__(128) march_rays(const __grid_constant__ FieldArguments arguments,
                                                  const __grid_constant__ MarchJob job, int* next) {
  constexpr unsigned all_lanes = 0xffffffffU;
  const int idle_lanes_to_refill = job.is_coherent ? 32 : 8;
  const unsigned lane = threadIdx.x % 32;
  March march;
  int ray = -1;
  bool busy = false;
  for (bool has_more = true;;) {
    const unsigned idle = __ballot_sync(all_lanes, !busy);
    if (__popc(idle) >= (has_more ? idle_lanes_to_refill : 32)) {
      if (!busy && ray >= 0) {
        job.finish(march, ray);
      }
      if (!has_more) {
        return;
      }
      const int first = __shfl_sync(all_lanes, lane == 0 ? atomicAdd(next, __popc(idle)) : 0, 0);
      has_more = first + __popc(idle) < job.count;
      if (!busy) {
        ray = first + __popc(idle & ((1U << lane) - 1));
        busy = ray < job.count && job.begin(march, ray);
        ray = busy ? ray : -1;
      }
    }
    if (busy) {
      bool is_stopped = false;
      busy = march.take(job.field, distance_at(march.point(), arguments, is_stopped));
      if (is_stopped) {
        atomicMax(next, job.count);  // no warp starts another ray
        busy = false;
      }
    }
  }
}

}  // namespace warpglass::raytracer
