#include "compute/cloth/view/display_kernels.hpp"
#include "compute/core/device/launch.cuh"

WG_GPU_BODY(warpglass::cloth::KeepNodes);
WG_GPU_BODY(warpglass::cloth::RecallNodes);
WG_GPU_BODY(warpglass::cloth::MeasureElements);
WG_GPU_BODY(warpglass::cloth::MeasureNodes);
WG_GPU_BODY(warpglass::cloth::DrawNodes);
WG_GPU_BODY(warpglass::cloth::SumPositions);
WG_GPU_BODY(warpglass::cloth::PickFace);
