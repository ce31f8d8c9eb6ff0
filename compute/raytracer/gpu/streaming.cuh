#pragma once

#include "compute/raytracer/gpu/persistent.cuh"
#include "compute/raytracer/shading/batch.hpp"

namespace warpglass::raytracer {

inline __device__ int thread_number() {
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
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

/// Adds to a sample's result. Nothing else does meanwhile, so the atomic addition only avoids waiting for the
/// old value.
inline __device__ void add_to(SampleResult& result, Vec3 light, int steps) {
#if __CUDA_ARCH__ >= 900
  atomicAdd(reinterpret_cast<float4*>(&result), {light.x, light.y, light.z, static_cast<float>(steps)});
#else
  result = {result.radiance + light, result.steps + static_cast<float>(steps)};
#endif
}

}  // namespace warpglass::raytracer
