#pragma once

// A kernel that NVRTC compiles around a field. This needs a build with CUDA, and throws RunError without
// NVRTC.

#include "compute/core/device/buffer.hpp"
#include "compute/core/device/runtime_compiler.hpp"
#include "compute/raytracer/sdf/field.hpp"

struct CUfunc_st;

namespace warpglass::raytracer {

/// CUDA that defines `FieldArguments`, and `distance_at(p, arguments, is_stopped)`. That sets the flag and
/// gives up if a loop is endless.
std::string cuda_definitions(const FieldProgram& program);

/// The invariants that `FieldArguments` holds, in its order.
std::vector<int> argument_instructions(const FieldProgram& program);

/// The CUDA that follows a field's definitions. Its kernel's first parameter is a FieldArguments.
struct KernelText {
  std::string text;
  std::string name;
};

/// The kernel of sdf/march_rays.cuh.
KernelText marching_kernel();

RuntimeBuild build_field_kernel(const FieldProgram& program, const KernelText& kernel);

class FieldKernel {
 public:
  static constexpr int block_threads = 128;

  FieldKernel(Queue& queue, const BoundField& field, const KernelText& kernel);

  /// Takes other values for the uniforms of the same program.
  void bind(const BoundField& field);

  int resident_blocks() const { return resident_blocks_; }

  /// `arguments` point to the kernel's parameters after the first.
  void launch(Queue& queue, int blocks, std::vector<void*> arguments);

  /// Throws RunError if a launch met an endless loop. It waits for the queue only if the field has loops.
  void check_loops(Queue& queue) const;

 private:
  BoundField field_;
  bool has_loops_;
  std::shared_ptr<void> module_;
  CUfunc_st* function_ = nullptr;
  int resident_blocks_ = 0;
  std::shared_ptr<Buffer<int>> stopped_;  ///< One more than the offset of an endless loop, or 0.
  std::vector<Word> arguments_;
};

}  // namespace warpglass::raytracer
