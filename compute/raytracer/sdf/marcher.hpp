#pragma once

#include "compute/raytracer/sdf/field_kernel.hpp"
#include "compute/raytracer/sdf/interpreter.hpp"
#include "compute/raytracer/sdf/march.hpp"

namespace warpglass::raytracer {

/// Marches a job's rays on the calling thread.
void march_on_cpu(const FieldInterpreter& field, const MarchJob& job);

// These need a build with CUDA.

/// Launches a field's `march_rays` in the queue's open stage. `next` is a zeroed counter in device memory.
void march_on_gpu(Queue& queue, FieldKernel& kernel, MarchJob job, int* next);

}  // namespace warpglass::raytracer
