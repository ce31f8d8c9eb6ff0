#include "compute/core/launch.cuh"
#include "compute/raytracer/denoiser.hpp"

using namespace warpglass::raytracer;

WG_GPU_BODY(AddSamples);
WG_GPU_BODY(AimAtCenters);
WG_GPU_BODY(RecordGuides);
WG_GPU_BODY(MeasureShown);
WG_GPU_BODY(PaintShown);
WG_GPU_BODY(PaintGuides);
WG_GPU_BODY(PoolVariance);
WG_GPU_BODY(FilterPass);
