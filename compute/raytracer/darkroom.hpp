#pragma once

#include "compute/core/buffer.hpp"
#include "compute/raytracer/film_kernels.hpp"
#include "compute/raytracer/options.hpp"

namespace warpglass::raytracer {

/// Turns what has been traced into the picture on show.
class Darkroom {
 public:
  struct Negative {
    Film film;
    int samples = 0;
    const Guide* guides = nullptr;  ///< Where the options need them.
    const float* costs = nullptr;   ///< Likewise.
  };

  explicit Darkroom(Queue& queue) : queue_(queue) {}

  /// Returns the notes, with the end of a caption.
  FrameNotes develop(const Negative& negative, const Options& options, const PictureTarget& target);

 private:
  Film denoised(const Negative& negative);
  ColorBar paint_in_false_color(const Shown& shown, const PictureTarget& target);

  Queue& queue_;
  Buffer<Pixel> filtered_;
  Buffer<Rgba> color_map_;
};

}  // namespace warpglass::raytracer
