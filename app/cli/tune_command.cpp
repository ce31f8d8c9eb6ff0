#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "compute/core/device/device_cache.hpp"
#include "compute/lab/measure/tuner.hpp"
#include "compute/lab/report/report.hpp"

namespace warpglass {
namespace {

void forgetShapes(std::optional<Backend> chosen) {
  for (const Backend backend : {Backend::cpu, Backend::cuda}) {
    if (chosen.value_or(backend) == backend && (backend == Backend::cpu || gpu_info().usable)) {
      remember_shapes(backend, {});
      fmt::print("Runs on {} now use the default launch shapes.\n", device_name(backend));
    }
  }
}

void printKernels(const std::vector<lab::TunedKernel>& kernels) {
  std::size_t width = 0;
  for (const lab::TunedKernel& kernel : kernels) {
    width = std::max(width, kernel.name.size());
  }
  fmt::print("{:<{}}  {:<22}  best of the candidates\n", "kernel", width, "usual shape");
  const auto cell = [](const lab::ShapeTime& each) {
    return fmt::format("{:<12}{:>10}", each.shape.text(), lab::duration_text(each.time.median));
  };
  for (const lab::TunedKernel& kernel : kernels) {
    const lab::ShapeTime& best = kernel.best();
    fmt::print("{:<{}}  {}  {}\n", kernel.name, width, cell(kernel.default_shape),
               &best == &kernel.default_shape
                   ? fmt::format("none of {} is clearly faster", kernel.candidates.size())
                   : cell(best) + ", " + lab::verdict(best.time, kernel.default_shape.time));
  }
}

}  // namespace

void tuneCommand(const TuneOptions& options) {
  if (options.forget) {
    forgetShapes(options.backend);
    return;
  }
  if (options.scene.empty()) {
    throw InputError({}, "", "name a scene, as in: warpglass tune mandelbrot");
  }

  exitOnInterrupt();
  Run run(options.load(), options.backend);
  const Backend backend = run.queue().backend();
  if (!options.backend && !gpu_info().usable) {
    fmt::print(stderr, "Tuning the CPU's tasks: {}.\n", gpu_info().why_not);
  }

  std::vector<lab::TunedKernel> kernels;
  {
    ProgressLine progress;
    kernels = lab::tune(run, [&](double fraction) { progress.show(fraction); });
  }
  printKernels(kernels);
  deferInterrupts();
  const auto file = remember_shapes(backend, lab::with_best_shapes(recall_shapes(backend), kernels));
  fmt::print("Later runs on {} use the best. They are in {}\n", device_name(backend), file.string());
  throwIfInterrupted();
}

}  // namespace warpglass
