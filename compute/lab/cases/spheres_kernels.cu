#include "compute/core/device/launch.cuh"
#include "compute/lab/cases/spheres.hpp"

namespace warpglass::lab::spheres {
namespace {

constexpr int block_threads = 128;
constexpr Stage trace_stage{"trace"};

struct NoProbe {
  __device__ void operator()(const Path& /*path*/) const {}
};

struct CountLanes {
  LaneCount* lanes;
  int width;

  __device__ void operator()(const Path& path) const {
    const auto together = static_cast<float>(__popc(__activemask()));
    LaneCount& mine = lanes[path.row * width + path.column];
    mine.rays += 1;
    mine.warp_casts += 1 / together;
  }
};

template <class Probe>
__device__ void follow_path(const Job& job, int column, int row, Probe probe) {
  Path path = first_ray(job.film, column, row);
  for (int bounces = 0; bounces <= job.world.max_bounces && bounce(job.world, path, probe); ++bounces) {
  }
  job.target.put(path.column, path.row, encode_srgb(path.sum));
}

/// A warp is 32 pixels of one row.
template <class Probe>
__global__ void trace_rows(const __grid_constant__ Job job, Probe probe) {
  const auto pixel = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int column = pixel % job.film.width;
  const int row = pixel / job.film.width;
  if (column < job.film.width && row < job.film.height) {
    follow_path(job, column, row, probe);
  }
}

/// A warp is 8 pixels by 4.
template <class Probe>
__global__ void trace_tiles(const __grid_constant__ Job job, Probe probe) {
  const auto column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (column < job.film.width && row < job.film.height) {
    follow_path(job, column, row, probe);
  }
}

/// Surviving paths are compacted for the next launch.
template <class Probe>
__global__ void trace_one_bounce(const __grid_constant__ Job job, Probe probe, int bounces) {
  const auto column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  const auto slot = static_cast<int>((blockIdx.y * gridDim.x + blockIdx.x) * block_threads +
                                     threadIdx.y * blockDim.x + threadIdx.x);
  const int pixels = job.film.width * job.film.height;
  if (bounces == 0 ? column >= job.film.width || row >= job.film.height
                   : slot >= job.survivors[bounces - 1]) {
    return;
  }
  Path path = bounces == 0 ? first_ray(job.film, column, row) : job.paths[bounces % 2 * pixels + slot];
  if (bounce(job.world, path, probe) && bounces < job.world.max_bounces) {
    job.paths[(bounces + 1) % 2 * pixels + atomicAdd(&job.survivors[bounces], 1)] = path;
  } else {
    job.target.put(path.column, path.row, encode_srgb(path.sum));
  }
}

template <class Probe>
void trace(Queue& queue, const Job& job, Launch launch, Probe probe) {
  const int pixels = job.film.width * job.film.height;
  const dim3 tile(8, block_threads / 8);
  const dim3 tiles = grid_over(job.film.width, job.film.height, tile);
  if (launch == Launch::each_bounce) {
    queue.zero(job.survivors, sizeof(int) * job.world.max_bounces);
    for (int bounces = 0; bounces <= job.world.max_bounces; ++bounces) {
      const auto scope = queue.measure(trace_stage);
      launch_kernel(queue, trace_one_bounce<Probe>, tiles, tile, 0, job, probe, bounces);
    }
    return;
  }
  const auto scope = queue.measure(trace_stage);
  if (launch == Launch::rows) {
    launch_kernel(queue, trace_rows<Probe>, divide_rounding_up(pixels, block_threads), block_threads, pixels,
                  job, probe);
  } else {
    launch_kernel(queue, trace_tiles<Probe>, tiles, tile, pixels, job, probe);
  }
}

}  // namespace

void trace_on_gpu(Queue& queue, const Job& job, Launch launch) {
  if (job.lanes != nullptr) {
    trace(queue, job, launch, CountLanes{job.lanes, job.film.width});
  } else {
    trace(queue, job, launch, NoProbe{});
  }
}

}  // namespace warpglass::lab::spheres
