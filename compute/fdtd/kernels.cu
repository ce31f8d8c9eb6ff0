// What runs on the GPU beside the field updates.

#include "compute/core/launch.cuh"
#include "compute/fdtd/energy.hpp"
#include "compute/fdtd/line_monitor.hpp"
#include "compute/fdtd/monitors/probe.hpp"
#include "compute/fdtd/monitors/surface.hpp"
#include "compute/fdtd/monitors/volumes.hpp"
#include "compute/fdtd/sources.hpp"
#include "compute/fdtd/view/volume_painters.hpp"

WG_GPU_BODY(warpglass::fdtd::SpreadSignals);
WG_GPU_BODY(warpglass::fdtd::RemoveCorrections);
WG_GPU_BODY(warpglass::fdtd::SolveCorrections);
WG_GPU_BODY(warpglass::fdtd::AddCorrections);
WG_GPU_BODY(warpglass::fdtd::ResampleMarks);
WG_GPU_BODY(warpglass::fdtd::CopyPieces);
WG_GPU_BODY(warpglass::fdtd::GatherChannels);
WG_GPU_BODY(warpglass::fdtd::SampleProbe);
WG_GPU_BODY(warpglass::fdtd::TurnPhasors);
WG_GPU_BODY(warpglass::fdtd::AccumulatePhasors);
WG_GPU_BODY(warpglass::fdtd::PhasorMagnitudes);
WG_GPU_BODY(warpglass::fdtd::SampleSnapshot);
WG_GPU_BODY(warpglass::fdtd::Radiate);
WG_GPU_BODY(warpglass::fdtd::CellEnergy);
WG_GPU_BODY(warpglass::fdtd::SampleSlice);
WG_GPU_BODY(warpglass::fdtd::ColorSlice);
WG_GPU_BODY(warpglass::fdtd::SampleTexture);
WG_GPU_BODY(warpglass::fdtd::RenderVolume);
WG_GPU_BODY(warpglass::fdtd::PlacePicture);
