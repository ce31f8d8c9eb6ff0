#pragma once

#include <functional>

#include "compute/core/queue.hpp"
#include "compute/core/runtime_compiler.hpp"
#include "compute/raytracer/field/march.hpp"
#include "compute/raytracer/field/program.hpp"

namespace warpglass::raytracer {

/// Runs a program for many points at once, one instruction at a time across vector lanes.
class CpuField {
 public:
  static constexpr int lanes = 64;

  explicit CpuField(const FieldProgram& program);

  /// Arrays of `lanes` floats, of which the first `count` matter.
  void evaluate(const float* x, const float* y, const float* z, int count, float* distances) const;

  /// On the calling thread.
  void march(const MarchJob& job) const;

 private:
  FieldProgram program_;  ///< Its operands are registers, which are used again once their value is dead.
  std::vector<int> targets_;
  int registers_ = 0;
};

/// Launches inside the queue's open stage. `next` is a zero in device memory.
using GpuField = std::function<void(Queue& queue, const MarchJob& job, int* next)>;

// These need a build with CUDA, and throw RunError without NVRTC.
RuntimeBuild build_field_kernel(const FieldProgram& program);
GpuField load_field_kernel(const FieldProgram& program);

}  // namespace warpglass::raytracer
