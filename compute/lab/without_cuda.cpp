// Takes the place of the lab's CUDA sources in a build without nvcc. Only `compile` can be reached: the rest
// need a queue on a GPU.

#include "compute/lab/cases/cloth_force.hpp"
#include "compute/lab/cases/fdtd_update.hpp"
#include "compute/lab/cases/mandelbrot.hpp"
#include "compute/lab/cases/sdf.hpp"
#include "compute/lab/cases/spheres.hpp"
#include "compute/lab/kernel/loaded_kernel.hpp"
#include "compute/lab/limits/measure_limits.hpp"
#include "compute/lab/measure/stage_counters.hpp"

namespace warpglass::lab {
namespace {

[[noreturn]] void refuse() {
  throw Unavailable(gpu_info().why_not);
}

}  // namespace

Compiled compile(const KernelSource& /*source*/, const std::vector<std::string>& /*options*/,
                 Build /*kind*/) {
  refuse();
}

LoadedKernel load_kernel(const Compiled& /*compiled*/, const Launch& /*launch*/, KernelFacts /*facts*/,
                         const ConstantValues& /*constants*/) {
  refuse();
}

std::shared_ptr<const std::uint64_t> make_texture(const Argument& /*argument*/, const Sides& /*size*/,
                                                  const void* /*values*/) {
  refuse();
}

void copy_on_gpu(Queue& /*queue*/, void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) {
  refuse();
}

void read_stage_counters(Trial& /*trial*/, Workbench& /*bench*/, FrameTiming& /*frame*/) {
  refuse();
}

void measure_gpu(Limits& /*limits*/) {
  refuse();
}

CacheFlush gpu_cache_flush(const Limits& /*limits*/) {
  refuse();
}

void mandelbrot::count_on_gpu(Queue& /*queue*/, const View& /*view*/, Loop /*loop*/,
                              std::int32_t* /*counts*/) {
  refuse();
}

std::function<void()> fdtd_update::plain_step_on_gpu(Queue& /*queue*/, const Arrays& /*arrays*/,
                                                     Approach /*approach*/) {
  refuse();
}

std::function<void()> cloth_force::force_on_gpu(Queue& /*queue*/, const Vertices& /*vertices*/,
                                                Blocks /*blocks*/, Loads /*loads*/) {
  refuse();
}

void spheres::trace_on_gpu(Queue& /*queue*/, const Job& /*job*/, Launch /*launch*/) {
  refuse();
}

void sdf::march_on_gpu(Queue& /*queue*/, Marcher /*marcher*/, bool /*floats*/,
                       const PictureTarget& /*target*/) {
  refuse();
}

std::function<void(const PictureTarget&)> sdf::add_on_gpu(Queue& /*queue*/, const Texel* /*a*/,
                                                          const Texel* /*b*/, int /*width*/, int /*height*/) {
  refuse();
}

}  // namespace warpglass::lab
