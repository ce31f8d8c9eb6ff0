#include "compute/raytracer/sdf/marcher.hpp"

namespace warpglass::raytracer {

void march_on_gpu(Queue& queue, FieldKernel& kernel, MarchJob job, int* next) {
  const int blocks =
      std::min(kernel.resident_blocks(), divide_rounding_up(job.count, FieldKernel::block_threads));
  kernel.launch(queue, blocks, {&job, static_cast<void*>(&next)});
}

}  // namespace warpglass::raytracer
