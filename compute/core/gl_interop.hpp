#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "compute/core/frame.hpp"

namespace warpglass {

class Queue;

// Everything here needs the GL context current on the calling thread, destructors included.

/// Why CUDA cannot draw into the current GL context, or nothing if it can.
std::optional<std::string> why_no_interop();

enum class GlObject : std::uint8_t { rgba8_texture, vertex_buffer };

/// A GL object that is registered with CUDA. It must be destroyed before that object is.
class SharedWithGl {
 public:
  virtual ~SharedWithGl() = default;

  /// Maps the object while `draw` launches kernels on the queue. `target` brings the picture's size.
  virtual void write(Queue& queue, FrameTarget target,
                     const std::function<void(const FrameTarget&)>& draw) = 0;
};

/// Throws RunError if the driver refuses.
std::unique_ptr<SharedWithGl> share_with_gl(unsigned name, GlObject kind);

}  // namespace warpglass
