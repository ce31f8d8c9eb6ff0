#pragma once

#include "compute/core/device/cuda_check.hpp"

namespace warpglass::lab {

/// A texture object of float4s over memory that outlives it: 1-D, or 2-D if there is a height.
class CudaTexture {
 public:
  CudaTexture(const void* memory, std::size_t width, std::size_t height = 0) {
    void* const data = const_cast<void*>(memory);
    cudaResourceDesc resource{};
    if (height == 0) {
      resource.resType = cudaResourceTypeLinear;
      resource.res.linear = {data, cudaCreateChannelDesc<float4>(), sizeof(float4) * width};
    } else {
      resource.resType = cudaResourceTypePitch2D;
      resource.res.pitch2D = {data, cudaCreateChannelDesc<float4>(), width, height, sizeof(float4) * width};
    }
    const cudaTextureDesc sampling{};
    check_cuda(cudaCreateTextureObject(&object_, &resource, &sampling, nullptr), "creating a texture");
  }

  CudaTexture(const CudaTexture&) = delete;
  CudaTexture& operator=(const CudaTexture&) = delete;
  ~CudaTexture() { cudaDestroyTextureObject(object_); }

  cudaTextureObject_t get() const { return object_; }

 private:
  cudaTextureObject_t object_ = 0;
};

}  // namespace warpglass::lab
