#include "compute/lab/measure/workbench.hpp"

#include "compute/lab/apis/gl_context.hpp"
#include "compute/lab/limits/measure_limits.hpp"

namespace warpglass::lab {

Workbench::Workbench(BenchOptions options) : options_(std::move(options)) {}

Workbench::~Workbench() = default;

StoppingCriterion Workbench::stopping() const {
  if (options_.quick) {
    return {0, 0, 0};
  }
  // With no GPU, all the cases must fit in a minute on two slow cores.
  return gpu_info().usable ? StoppingCriterion{} : StoppingCriterion{.maximum = 0.12, .for_three = 0.4};
}

Workbench::Device& Workbench::device(Backend backend) {
  if (backend == Backend::cuda && !gpu_info().usable) {
    throw Unavailable("it needs a GPU, and " + gpu_info().why_not);
  }
  return devices_.at(static_cast<std::size_t>(backend));
}

Queue& Workbench::queue(Backend backend) {
  auto& queue = device(backend).queue;
  if (!queue) {
    queue = Queue::create(backend);
  }
  return *queue;
}

GlContext& Workbench::gl() {
  if (!gl_) {
    gl_ = std::make_unique<GlContext>();
  }
  return *gl_;
}

const Limits& Workbench::limits(Backend backend) {
  auto& limits = device(backend).limits;
  if (!limits) {
    limits = device_limits(backend);
  }
  return *limits;
}

void Workbench::flush_cache(Backend backend) {
  auto& flush = device(backend).flush;
  if (!flush) {
    flush = (backend == Backend::cuda ? gpu_cache_flush : cpu_cache_flush)(limits(backend));
  }
  flush();
}

}  // namespace warpglass::lab
