// The GPU instantiations of the FDTD launches other than the field updates.

#include "compute/core/device/launch.cuh"
#include "compute/fdtd/monitors/cell_losses.hpp"
#include "compute/fdtd/monitors/channel_sampler.hpp"
#include "compute/fdtd/monitors/energy.hpp"
#include "compute/fdtd/monitors/lent_fields.hpp"
#include "compute/fdtd/monitors/line_monitor.hpp"
#include "compute/fdtd/monitors/probe.hpp"
#include "compute/fdtd/monitors/surface.hpp"
#include "compute/fdtd/monitors/volumes.hpp"
#include "compute/fdtd/solver/bloch_walls.hpp"
#include "compute/fdtd/sources/sources.hpp"
#include "compute/fdtd/view/volume_painters.hpp"

WG_GPU_BODY(warpglass::fdtd::SpreadSignals);
WG_GPU_BODY(warpglass::fdtd::ComputeBoundaryTerms);
WG_GPU_BODY(warpglass::fdtd::ComputeSheetTerms);
WG_GPU_BODY(warpglass::fdtd::SumTermGroups);
WG_GPU_BODY(warpglass::fdtd::SumChannels);
WG_GPU_BODY(warpglass::fdtd::RemoveCorrections);
WG_GPU_BODY(warpglass::fdtd::SolveCorrections);
WG_GPU_BODY(warpglass::fdtd::AddCorrections);
WG_GPU_BODY(warpglass::fdtd::ResampleTaggedCells);
WG_GPU_BODY(warpglass::fdtd::SwapTags);
WG_GPU_BODY(warpglass::fdtd::CopySpans);
WG_GPU_BODY(warpglass::fdtd::GatherChannels);
WG_GPU_BODY(warpglass::fdtd::SampleProbe);
WG_GPU_BODY(warpglass::fdtd::ComputePhaseFactors);
WG_GPU_BODY(warpglass::fdtd::AccumulatePhasors);
WG_GPU_BODY(warpglass::fdtd::SampleSentinels);
WG_GPU_BODY(warpglass::fdtd::GatherSentinelSums);
WG_GPU_BODY(warpglass::fdtd::ShiftAcrossWall);
WG_GPU_BODY(warpglass::fdtd::CopyScattered);
WG_GPU_BODY(warpglass::fdtd::PhasorMagnitudes);
WG_GPU_BODY(warpglass::fdtd::SampleSnapshot);
WG_GPU_BODY(warpglass::fdtd::RadiationIntegral);
WG_GPU_BODY(warpglass::fdtd::CellEnergy);
WG_GPU_BODY(warpglass::fdtd::FindLossySpans);
WG_GPU_BODY(warpglass::fdtd::ListCells);
WG_GPU_BODY(warpglass::fdtd::ComputeLosses);
WG_GPU_BODY(warpglass::fdtd::DivideByMass);
WG_GPU_BODY(warpglass::fdtd::MeasureTissueRows);
WG_GPU_BODY(warpglass::fdtd::FillCubeTable);
WG_GPU_BODY(warpglass::fdtd::SumAlongAxis<warpglass::Vec3d>);
WG_GPU_BODY(warpglass::fdtd::SumAlongAxis<int>);
WG_GPU_BODY(warpglass::fdtd::AverageCentredCubes);
WG_GPU_BODY(warpglass::fdtd::AverageSurfaceCubes);
WG_GPU_BODY(warpglass::fdtd::FindInRows);
WG_GPU_BODY(warpglass::fdtd::SampleSlice);
WG_GPU_BODY(warpglass::fdtd::ClearPicture);
WG_GPU_BODY(warpglass::fdtd::ColorSlice);
WG_GPU_BODY(warpglass::fdtd::SampleTexture);
WG_GPU_BODY(warpglass::fdtd::RenderVolume);
WG_GPU_BODY(warpglass::fdtd::ColorTexels);
WG_GPU_BODY(warpglass::fdtd::PlacePicture);
