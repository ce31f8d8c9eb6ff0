#pragma once

#include <QOpenGLExtraFunctions>

#include <array>
#include <mutex>

#include "compute/core/graphics/frame.hpp"

namespace warpglass {

/// A finished frame, in GL objects that every context of the program shares.
struct SharedFrame {
  FrameLayout layout;
  FrameNotes notes;
  bool isSpatial = false;  ///< Whether it is for the geometry view, and not the viewport.
  GLuint texture = 0;
  GLuint vertexBuffer = 0;
  GLuint indexBuffer = 0;
  /// A fence that the viewport sets. The worker waits for it before it writes again.
  GLsync lastRead = nullptr;

  void markRead(QOpenGLExtraFunctions& gl) {
    gl.glDeleteSync(lastRead);
    lastRead = gl.glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.glFlush();
  }
};

/// A triple buffer: the worker always has a frame to draw into, and the viewport always has the latest
/// finished one, and neither waits for the other. Only the worker creates and deletes the GL objects.
class FrameExchange {
 public:
  static constexpr int slotCount = 3;

  /// The slot that the worker draws into.
  int backSlot() const { return back_; }
  SharedFrame& slot(int index) { return frames_.at(index); }

  void publish() {
    const std::lock_guard lock(mutex_);
    std::swap(back_, ready_);
    fresh_ = true;
  }

  /// The frame for the viewport. Null until a frame has been published.
  SharedFrame* latest() {
    const std::lock_guard lock(mutex_);
    if (fresh_) {
      std::swap(front_, ready_);
      fresh_ = false;
    }
    SharedFrame& frame = frames_.at(front_);
    return frame.layout.width > 0 ? &frame : nullptr;
  }

 private:
  std::mutex mutex_;
  std::array<SharedFrame, slotCount> frames_;
  int front_ = 0;
  int ready_ = 1;
  int back_ = 2;
  bool fresh_ = false;
};

}  // namespace warpglass
