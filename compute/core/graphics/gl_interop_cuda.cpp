#include <cuda_gl_interop.h>

#include <algorithm>
#include <array>

#include "compute/core/device/cuda_check.hpp"
#include "compute/core/device/queue.hpp"
#include "compute/core/graphics/gl_interop.hpp"

namespace warpglass {
namespace {

void check_interop(cudaError_t status, const char* doing) {
  try {
    check_cuda(status, doing);
  } catch (const RunError& error) {
    throw InteropError(error.what());
  }
}

class Registration final : public SharedWithGl {
 public:
  Registration(unsigned name, GlObject kind) : kind_(kind) {
    check_interop(kind == GlObject::vertex_buffer
                      ? cudaGraphicsGLRegisterBuffer(&resource_, name, cudaGraphicsRegisterFlagsWriteDiscard)
                      : cudaGraphicsGLRegisterImage(&resource_, name, GL_TEXTURE_2D,
                                                    cudaGraphicsRegisterFlagsSurfaceLoadStore),
                  "registering a GL object");
  }

  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;

  ~Registration() override {
    destroy_surface();
    cudaGraphicsUnregisterResource(resource_);
  }

  void write(Queue& queue, FrameTarget target, const std::function<void(const FrameTarget&)>& draw) override {
    {
      const auto scope = queue.measure_on_host({.name = "map and unmap"});
      check_interop(cudaGraphicsMapResources(1, &resource_, queue.stream()), "mapping a GL object");
      queue.wait();  // keeps the GPU's switch from OpenGL to CUDA out of the first kernel's time
    }
    try {
      point_at_mapping(target);
      draw(target);
      queue.wait();  // the surface must outlive the kernels that write to it
    } catch (...) {
      cudaGraphicsUnmapResources(1, &resource_, queue.stream());
      throw;
    }
    const auto scope = queue.measure_on_host({.name = "map and unmap"});
    destroy_surface();
    check_interop(cudaGraphicsUnmapResources(1, &resource_, queue.stream()), "unmapping a GL object");
  }

 private:
  /// Fetches the mapped pointer or array, which may differ at each mapping.
  void point_at_mapping(FrameTarget& target) {
    if (kind_ == GlObject::vertex_buffer) {
      void* memory = nullptr;
      std::size_t bytes = 0;
      check_interop(cudaGraphicsResourceGetMappedPointer(&memory, &bytes, resource_),
                    "mapping a vertex buffer");
      target.vertices = static_cast<MeshVertex*>(memory);
      return;
    }
    destroy_surface();
    cudaResourceDesc description{};
    description.resType = cudaResourceTypeArray;
    check_interop(cudaGraphicsSubResourceGetMappedArray(&description.res.array.array, resource_, 0, 0),
                  "mapping a texture");
    check_interop(cudaCreateSurfaceObject(&surface_, &description), "creating a surface");
    target.picture.surface = surface_;
  }

  void destroy_surface() {
    if (surface_ != 0) {
      cudaDestroySurfaceObject(surface_);
      surface_ = 0;
    }
  }

  GlObject kind_;
  cudaGraphicsResource_t resource_ = nullptr;
  cudaSurfaceObject_t surface_ = 0;
};

}  // namespace

std::optional<std::string> why_no_interop() {
  if (!gpu_info().usable) {
    return gpu_info().why_not;
  }
  std::array<int, 16> devices{};
  unsigned count = 0;
  if (cudaGLGetDevices(&count, devices.data(), devices.size(), cudaGLDeviceListAll) != cudaSuccess) {
    cudaGetLastError();
    return "the display is not drawn by an NVIDIA GPU";
  }
  if (std::count(devices.begin(), devices.begin() + count, 0) == 0) {
    return "the display is on another GPU";
  }
  return std::nullopt;
}

std::unique_ptr<SharedWithGl> share_with_gl(unsigned name, GlObject kind) {
  return std::make_unique<Registration>(name, kind);
}

}  // namespace warpglass
