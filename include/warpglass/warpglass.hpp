#pragma once

// The public API of warpglass::compute, which docs/using/library.md describes. It needs no Qt, and nvcc can
// compile it.

// Running a scene.
#include "compute/core/run/run.hpp"
#include "compute/io/io.hpp"

// Writing a simulation.
#include "compute/core/device/buffer.hpp"
#include "compute/core/device/launch.hpp"
#include "compute/core/simulation.hpp"
#include "compute/core/state_archive.hpp"

#ifdef __CUDACC__
#include "compute/core/device/launch.cuh"
#endif
