#include "compute/core/run/memory_check.hpp"

#include <fmt/format.h>

#include "compute/core/device/queue.hpp"
#include "compute/core/text.hpp"

namespace warpglass {

void require_memory(const Footprint& footprint, const Scene& scene, Backend backend, Replacing replacing) {
  const auto require = [&](double needed, Backend owner) {
    const bool gpu = owner == Backend::cuda;
    const double free = (gpu ? free_gpu_memory() : free_host_memory()) +
                        (replacing == Replacing::yes ? Queue::bytes_held(owner) : 0);
    if (needed <= free) {
      return;
    }
    Diagnostic diagnostic = footprint.blame;
    diagnostic.cause += fmt::format(" needs {}, and this {} has {} free.", with_prefix(needed, "B"),
                                    gpu ? "GPU" : "computer", with_prefix(free, "B"));
    if (footprint.advice != nullptr) {
      constexpr double headroom = 0.9;
      diagnostic.cause += " " + footprint.advice(scene, headroom * free / needed);
    }
    throw InputError({diagnostic});
  };

  if (backend == Backend::cuda) {
    require(footprint.working_bytes, Backend::cuda);
    require(footprint.host_bytes, Backend::cpu);
  } else {
    require(footprint.working_bytes + footprint.host_bytes, Backend::cpu);
  }
}

Footprint share_of(Footprint whole, int ranks) {
  const double of_the_others = 1 - 1.0 / ranks;
  whole.working_bytes -= of_the_others * whole.divided_working_bytes;
  whole.host_bytes -= of_the_others * whole.divided_host_bytes;
  whole.blame.cause += ranks > 1 ? fmt::format(", on each of {} ranks,", ranks) : "";
  return whole;
}

}  // namespace warpglass
