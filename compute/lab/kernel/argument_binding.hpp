#pragma once

#include "compute/lab/kernel/launch_inference.hpp"

namespace warpglass::lab {

/// Gives a file its arguments: one for each slot of the kernel's parameters and constants. The file's own
/// tables come first, and the rest is inferred. Without a signature, the tables are taken as they are.
/// Throws InputError if a table does not suit its parameter.
void bind_arguments(const Scene& scene, const std::optional<Signature>& signature,
                    const InferredValues& values, KernelFile& file);

/// Throws InputError unless the reference takes the same types as the kernel.
void require_same_parameters(const Signature& kernel, const Signature& reference, const KernelSource& source);

}  // namespace warpglass::lab
