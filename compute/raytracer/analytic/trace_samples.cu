// The analytic tracer's kernels. One thread follows all of a pixel's rays. Every lane of a warp reads the
// same shape at once, so the scene is broadcast from the cache, and a pixel moves 16 bytes each way.

#include "compute/core/device/launch.cuh"
#include "compute/raytracer/analytic/trace_samples.hpp"

using namespace warpglass::raytracer;

WG_GPU_BODY(TraceSamples<Integrator::whitted>);
WG_GPU_BODY(TraceSamples<Integrator::normals>);
