#pragma once

// The public API of warpglass::compute. It needs no Qt, and nvcc can compile it.

// Running a scene.
#include "compute/core/run.hpp"
#include "compute/core/validation.hpp"
#include "compute/io/run_files.hpp"
#include "compute/io/scene_file.hpp"
#include "compute/io/scene_text.hpp"

// Writing a simulation.
#include "compute/core/buffer.hpp"
#include "compute/core/launch.hpp"
#include "compute/core/simulation.hpp"
#include "compute/core/text.hpp"

#ifdef __CUDACC__
#include "compute/core/launch.cuh"
#endif
