#pragma once

// The recorder is a shared library that CUDA's driver loads into a profiled program. Warpglass links it too,
// so that the loader finds its file, and calls only these.

extern "C" {

/// The library's path, for CUDA_INJECTION64_PATH and NVTX_INJECTION64_PATH.
[[gnu::visibility("default")]] const char* warpglass_recorder_path();

/// Why this computer cannot record, or null if it can.
[[gnu::visibility("default")]] const char* warpglass_recorder_fault();

/// The time that this thread has spent in the recorder's callbacks.
[[gnu::visibility("default")]] double warpglass_recorder_seconds();
}
