// One thread follows all of a pixel's rays. Every lane of a warp reads the same shape at once, so the
// scene comes from the cache by broadcast, and a pixel moves 16 bytes each way.

#include "compute/core/launch.cuh"
#include "compute/raytracer/kernels.hpp"

using namespace warpglass::raytracer;

WG_GPU_BODY(TraceSamples<Integrator::whitted>);
WG_GPU_BODY(TraceSamples<Integrator::normals>);
WG_GPU_BODY(DevelopFilm);
