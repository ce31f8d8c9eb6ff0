#pragma once

#include <functional>

#include "compute/lab/kernel/kernel_file.hpp"
#include "compute/lab/measure/workbench.hpp"
#include "compute/lab/report/report.hpp"

namespace warpglass::lab {

/// Callbacks from the process that runs a user's kernel to its watchdog.
struct KernelListener {
  /// Announces a launch, what is about to be done with it, and the seconds after which that counts as hung.
  std::function<void(std::size_t launch, const std::string& doing, double seconds)> expect;

  /// Delivers a case with one more variant, or with the picture.
  std::function<void(const Case&)> deliver;
};

/// Compiles, checks and times a file's launches from `first` on. The user's code may hang or corrupt the CUDA
/// context, so run this in a process of its own. Throws InputError if the kernel as written or the reference
/// does not compile, and RunError after a fault.
void bench_kernel(const KernelFile& file, std::size_t first, Workbench& bench,
                  const KernelListener& listener);

/// A launch's variant, before anything is known of it.
VariantResult describe_launch(const KernelFile& file, std::size_t launch);

/// Adds the heat map and the findings, once every launch has its variant.
void conclude_kernel_case(const KernelFile& file, Case& into);

}  // namespace warpglass::lab
