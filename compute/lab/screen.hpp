#pragma once

#include <functional>
#include <memory>

#include "compute/core/buffer.hpp"
#include "compute/core/gl_interop.hpp"
#include "compute/lab/trial.hpp"

namespace warpglass::lab {

class GlTexture;

/// How a frame gets from a kernel to OpenGL.
enum class Route : std::uint8_t { stays, read_back, interop };

struct ScreenOptions {
  int width = 0;
  int height = 0;
  Route route = Route::stays;
  bool floats = false;  ///< Four floats a pixel, at `PictureTarget::pixels`. Not for interop.
};

/// Where a rung's picture ends up.
class Screen {
 public:
  using Draw = std::function<void(const FrameTarget&)>;

  /// Throws Unavailable if the route is closed.
  Screen(Workbench& bench, Queue& queue, const ScreenOptions& options);
  ~Screen();

  void show(const Draw& draw);

  /// The picture at the end of the route.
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

/// Red, green and blue, as whole levels from 0 to 255, of pixels of four floats from 0 to 1.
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
