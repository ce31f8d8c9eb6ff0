#pragma once

#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/simulation.hpp"
#include "compute/fractal/scene/fractal_view.hpp"

namespace warpglass::fractal {

/// Resamples one view's pixels into another's, with `taps` taps along a pixel's side. Both are on the back
/// end.
void resample(Queue& queue, const FractalView& from, const Rgba* source, const FractalView& to, Rgba* target,
              int taps);

/// Renders the picture from top to bottom, in memory that does not grow with its height.
void render_in_bands(const Scene& scene, Queue& queue, const BandSink& sink, const ProgressReport& report);

/// `render_in_bands`, with bands of at most about `samples` samples.
void render_in_bands_of(std::int64_t samples, const Scene& scene, Queue& queue, const BandSink& sink,
                        const ProgressReport& report);

/// Renders the frames of `animate`. They share one reference orbit and, in a slow zoom, keyframes too.
void render_zoom_video(const Scene& scene, Queue& queue, int frames, const FrameSink& sink,
                       const ProgressReport& report);

}  // namespace warpglass::fractal
