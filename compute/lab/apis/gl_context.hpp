#pragma once

#include <functional>
#include <string>

#include "compute/lab/measure/trial.hpp"

namespace warpglass::lab {

/// An OpenGL 4.3 context that needs no display, current on the thread that made it. It is on CUDA's GPU if
/// EGL offers that one, else on any other, else on Mesa's software renderer.
class GlContext {
 public:
  /// Throws Unavailable.
  GlContext();
  GlContext(const GlContext&) = delete;
  GlContext& operator=(const GlContext&) = delete;
  ~GlContext();

  const ExecutionSite& site() const { return site_; }
  bool is_software() const { return site_.hardware == Backend::cpu; }

  /// Issues commands as one stage, timed by the GPU if there is one, and waits for them.
  void run(Queue& queue, const Stage& stage, const std::function<void()>& commands) const;

 private:
  bool open(void* device);

  void* display_ = nullptr;
  void* context_ = nullptr;
  unsigned timer_ = 0;
  ExecutionSite site_;
};

}  // namespace warpglass::lab
