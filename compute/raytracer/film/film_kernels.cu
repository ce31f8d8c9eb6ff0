#include "compute/core/device/launch.cuh"
#include "compute/raytracer/film/denoiser.hpp"

using namespace warpglass::raytracer;

WG_GPU_BODY(AddSamples);
WG_GPU_BODY(AimAtCenters);
WG_GPU_BODY(RecordAovs);
WG_GPU_BODY(MeasureFalseColor);
WG_GPU_BODY(PaintFalseColor);
WG_GPU_BODY(PaintAovs);
WG_GPU_BODY(PoolVariance);
WG_GPU_BODY(FilterPass);
WG_GPU_BODY(ResolveFilm);
