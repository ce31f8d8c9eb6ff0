#pragma once

#include <functional>

#include "compute/core/device/queue.hpp"
#include "compute/core/device/runtime_compiler.hpp"
#include "compute/raytracer/sdf/march.hpp"
#include "compute/raytracer/sdf/program.hpp"

namespace warpglass::raytracer {

/// A SIMD interpreter that runs a field's program for many points at once.
class CpuField {
 public:
  static constexpr int lanes = 64;

  explicit CpuField(const FieldProgram& program);

  /// Takes arrays of `lanes` floats, of which the first `count` are used.
  void evaluate(const float* x, const float* y, const float* z, int count, float* distances) const;

  /// Marches a job's rays on the calling thread.
  void march(const MarchJob& job) const;

 private:
  /// The program after register allocation: its operands are registers, which are reused.
  FieldProgram program_;
  std::vector<int> targets_;
  int registers_ = 0;
};

/// Launches a field's kernel in the queue's open stage. `next` is a zeroed counter in device memory.
using GpuField = std::function<void(Queue& queue, const MarchJob& job, int* next)>;

// These need a build with CUDA, and throw RunError without NVRTC.
RuntimeBuild build_field_kernel(const FieldProgram& program);
GpuField load_field_kernel(const FieldProgram& program);

}  // namespace warpglass::raytracer
