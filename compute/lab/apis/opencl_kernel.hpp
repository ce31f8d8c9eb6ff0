#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <string>

#include "compute/core/owner.hpp"
#include "compute/lab/measure/trial.hpp"

namespace warpglass::lab {

/// An OpenCL kernel named `run`, whose one argument is its output. It is on a GPU if a driver offers one.
class OpenClKernel {
 public:
  /// Throws Unavailable with no driver, or no double precision where `in_double` asks for it.
  OpenClKernel(const std::string& source, const std::string& options, bool in_double,
               std::size_t output_bytes);

  const ExecutionSite& site() const { return site_; }

  // Each call is one stage, and waits. Work groups are 8 by 8.
  void launch(Queue& queue, const Stage& stage, std::size_t width, std::size_t height) const;
  void read_back(Queue& queue, void* to) const;

 private:
  ExecutionSite site_;
  std::size_t output_bytes_;
  Owner<_cl_context, clReleaseContext> context_;
  Owner<_cl_command_queue, clReleaseCommandQueue> commands_;
  Owner<_cl_program, clReleaseProgram> program_;
  Owner<_cl_kernel, clReleaseKernel> kernel_;
  Owner<_cl_mem, clReleaseMemObject> output_;
};

}  // namespace warpglass::lab
