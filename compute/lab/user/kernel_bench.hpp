#pragma once

#include <functional>

#include "compute/lab/report.hpp"
#include "compute/lab/user/kernel_file.hpp"
#include "compute/lab/workbench.hpp"

namespace warpglass::lab {

/// What the process that runs a user's kernel tells the one that watches it.
struct KernelListener {
  /// The launch at hand, what is about to be done with it, and the seconds after which that has hung.
  std::function<void(std::size_t launch, const std::string& doing, double seconds)> expect;

  /// A case with one more variant, or with the picture.
  std::function<void(const Case&)> deliver;
};

/// Compiles, checks and times a file's launches from `first` on. It runs the user's code, which may hang or
/// ruin the CUDA context, so it belongs in a process of its own. Throws InputError if the kernel as written
/// or the reference does not compile, and RunError after a fault.
void bench_kernel(const KernelFile& file, std::size_t first, Workbench& bench,
                  const KernelListener& listener);

/// A launch's variant, before anything is known of it.
Variant describe_launch(const KernelFile& file, std::size_t launch);

/// Adds the heat map and the findings, once every launch has its variant.
void conclude_kernel_case(const KernelFile& file, Case& into);

}  // namespace warpglass::lab
