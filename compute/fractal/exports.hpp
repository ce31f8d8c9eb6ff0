#pragma once

#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/simulation.hpp"
#include "compute/fractal/subject.hpp"

namespace warpglass::fractal {

/// Redraws one view's pixels as another's, with so many taps along a pixel's side. Both are on the back end.
void resample(Queue& queue, const Subject& from, const Rgba* source, const Subject& to, Rgba* target,
              int taps);

/// The picture from top to bottom, in memory that does not grow with its height.
void render_in_bands(const Scene& scene, Queue& queue, const BandSink& sink, const ProgressReport& report);

/// The same, in bands of at most about so many samples.
void render_in_bands_of(std::int64_t samples, const Scene& scene, Queue& queue, const BandSink& sink,
                        const ProgressReport& report);

/// The frames of `animate`. They share one reference orbit and, in a slow zoom, pictures too.
void film_zoom(const Scene& scene, Queue& queue, int frames, const FrameSink& sink,
               const ProgressReport& report);

}  // namespace warpglass::fractal
