#pragma once

#include "compute/core/device/queue.hpp"
#include "compute/fractal/perturbation/pixel_orbit.hpp"

namespace warpglass::fractal {

// The perturbation solvers, for float and double. Each works on a layer for a few hundredths of a second at
// most. Unfinished pixels wait in `pixel_orbits`, so no iteration limit makes a slice long.

int orbits_on_cpu();
template <class T>
void perturb_on_cpu(const LayerParameters<T>& parameters, PixelOrbit<T>* pixel_orbits, int orbit_count,
                    LayerProgress* progress);

int orbits_on_gpu();
template <class T>
void perturb_on_gpu(Queue& queue, const LayerParameters<T>& parameters, PixelOrbit<T>* pixel_orbits,
                    int orbit_count, LayerProgress* progress);

}  // namespace warpglass::fractal
