#pragma once

#include <functional>
#include <memory>

#include "compute/core/device/buffer.hpp"
#include "compute/core/graphics/gl_interop.hpp"
#include "compute/lab/measure/trial.hpp"

namespace warpglass::lab {

class GlTexture;

/// How a frame gets from a kernel to OpenGL.
enum class Route : std::uint8_t { stays, read_back, interop };

struct ScreenOptions {
  int width = 0;
  int height = 0;
  Route route = Route::stays;
  /// Whether pixels are four floats, at `PictureTarget::pixels`. Interop does not support that.
  bool floats = false;
};

/// The destination of a variant's picture.
class Screen {
 public:
  using Draw = std::function<void(const FrameTarget&)>;

  /// Throws Unavailable if this computer lacks the route.
  Screen(Workbench& bench, Queue& queue, const ScreenOptions& options);
  ~Screen();

  void show(const Draw& draw);

  /// The picture as it arrived at the end of the route.
  std::vector<float> levels() const;

  const ScreenOptions& options() const { return options_; }

 private:
  Queue& queue_;
  ScreenOptions options_;
  Buffer<Rgba> pixels_;
  std::vector<Rgba> host_pixels_;
  std::unique_ptr<GlTexture> texture_;
  std::unique_ptr<SharedWithGl> registration_;
};

/// Converts RGBA floats from 0 to 1 into red, green and blue levels from 0 to 255.
std::vector<float> levels_of(const std::vector<float>& pixels);

/// A trial whose result is a picture.
class PictureTrial : public Trial {
 public:
  PictureTrial(Workbench& bench, Backend backend, const ScreenOptions& options)
      : Trial(bench.queue(backend)), screen_(bench, queue(), options) {}

  std::vector<float> result() override { return screen_.levels(); }

 protected:
  Screen& screen() { return screen_; }

 private:
  Screen screen_;
};

}  // namespace warpglass::lab
