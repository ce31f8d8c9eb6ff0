#pragma once

#include <QOpenGLContext>
#include <QOpenGLExtraFunctions>
#include <array>
#include <memory>

#include "compute/core/device/buffer.hpp"
#include "compute/core/graphics/gl_interop.hpp"
#include "compute/core/run/run.hpp"
#include "widgets/viewport/frame_exchange.hpp"

namespace warpglass {

/// Delivers a simulation's frames into the exchange's GL objects, from the worker thread's own context. With
/// CUDA-GL interop, kernels draw straight into them. Otherwise a frame goes through pinned memory.
class FramePublisher : private QOpenGLExtraFunctions {
 public:
  using Share = std::function<std::unique_ptr<SharedWithGl>(unsigned name, GlObject kind)>;

  /// Throws RunError if there is no OpenGL.
  FramePublisher(FrameExchange& exchange, QSurface& surface, Share share = share_with_gl);
  FramePublisher(const FramePublisher&) = delete;
  FramePublisher& operator=(const FramePublisher&) = delete;
  ~FramePublisher();

  void allowInterop(bool allowed) { interopAllowed_ = allowed; }

  /// With `inSpace`, the frame is for the geometry view if the simulation can draw one. Throws RunError if it
  /// is too large for the display.
  void publish(const Run& run, bool inSpace = false);

  /// Call before the last published run is destroyed.
  void forgetRun() { staging_ = {}; }

  /// How the last frame reached the display, in words.
  const QString& path() const { return path_; }
  bool usedInterop() const { return usedInterop_; }

 private:
  void waitForViewport(SharedFrame& frame);
  void reshape(int slot, const FrameLayout& layout);
  void release(int slot);

  /// Returns false, and gives up interop for good, if the driver refuses.
  bool drawThroughInterop(const Run& run, int slot);
  void drawThroughMemory(const Run& run, SharedFrame& frame);

  FrameExchange& exchange_;
  Share share_;
  QOpenGLContext context_;
  std::array<std::unique_ptr<SharedWithGl>, FrameExchange::slotCount> registrations_;
  Buffer<std::byte> staging_;
  std::optional<std::string> whyNoInterop_;
  bool interopAllowed_ = true;
  bool usedInterop_ = false;
  QString path_;
};

}  // namespace warpglass
