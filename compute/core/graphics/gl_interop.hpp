#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "compute/core/errors.hpp"
#include "compute/core/graphics/frame.hpp"

namespace warpglass {

class Queue;

// Everything here needs the GL context current on the calling thread, destructors included.

/// Why CUDA cannot draw into the current GL context, or nothing if it can.
std::optional<std::string> why_no_interop();

/// The driver would not share or map a GL object. A copy through main memory may still work.
class InteropError : public RunError {
 public:
  using RunError::RunError;
};

enum class GlObject : std::uint8_t { rgba8_texture, vertex_buffer };

/// A GL object that is registered with CUDA. It must be destroyed before that object is.
class SharedWithGl {
 public:
  virtual ~SharedWithGl() = default;

  /// Maps the object while `draw` launches kernels on the queue. `target` brings the picture's size.
  /// Throws InteropError if the driver refuses.
  virtual void write(Queue& queue, FrameTarget target,
                     const std::function<void(const FrameTarget&)>& draw) = 0;
};

/// Throws InteropError if the driver refuses.
std::unique_ptr<SharedWithGl> share_with_gl(unsigned name, GlObject kind);

}  // namespace warpglass
