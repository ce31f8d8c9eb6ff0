#pragma once

#include "compute/core/device/buffer.hpp"
#include "compute/raytracer/film/film_kernels.hpp"
#include "compute/raytracer/scene/options.hpp"

namespace warpglass::raytracer {

/// Turns the film into the displayed picture: denoising, tone mapping and false colour.
class PostProcessor {
 public:
  struct FilmBuffers {
    Film film;
    int samples = 0;
    const Aov* aovs = nullptr;     ///< Null unless the options need AOVs.
    const float* costs = nullptr;  ///< Null unless the options need costs.
  };

  explicit PostProcessor(Queue& queue) : queue_(queue) {}

  /// Draws the picture. The notes that it returns hold the end of a caption.
  FrameNotes resolve(const FilmBuffers& buffers, const Options& options, const PictureTarget& target);

 private:
  Film denoised(const FilmBuffers& buffers);
  ColorBar paint_in_false_color(const FalseColorSource& shown, const PictureTarget& target);

  Queue& queue_;
  Buffer<Pixel> filtered_;
  Buffer<Rgba> color_map_;
};

}  // namespace warpglass::raytracer
