#pragma once

#include "compute/core/queue.hpp"
#include "compute/fractal/deep/track.hpp"

namespace warpglass::fractal {

// Each works on a layer for a few hundredths of a second at most, for float and double. The pixels that are
// under way by then wait in `tracks`, so no iteration limit makes a slice long.

int tracks_on_cpu();
template <class T>
void perturb_on_cpu(const Course<T>& course, Track<T>* tracks, int track_count, Tally* tally);

int tracks_on_gpu();
template <class T>
void perturb_on_gpu(Queue& queue, const Course<T>& course, Track<T>* tracks, int track_count, Tally* tally);

}  // namespace warpglass::fractal
