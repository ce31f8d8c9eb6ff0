#pragma once

#include <map>
#include <string>

#include "compute/core/scene/scene.hpp"
#include "compute/lab/kernel/kernel_file.hpp"
#include "compute/lab/kernel/signature.hpp"

namespace warpglass::lab {

/// The values of a kernel's numbers, by name.
using InferredValues = std::map<std::string, double>;

/// Fills in the size, block and shared memory that a kernel's file leaves out, and chooses its numbers. They
/// come from the source's own launch where its constants give them, and otherwise from the signature.
InferredValues infer_launch(const KernelSource& source, const Signature& signature, Scene& scene);

/// A number's value by its name alone: a side of the problem, its item count, or 1.
double usual_value(const Slot& slot, const Sides& size);

}  // namespace warpglass::lab
