#pragma once

// Chooses the few launches whose hardware counters are read, and reads them. That pauses the program for
// about half a second a kernel, so a program's first kernels are counted while it warms up, and later ones
// only once they have proved to matter.

#include <cuda.h>

#include "compute/recorder/api_functions.hpp"

namespace warpglass::recorder {

struct Launch {
  const char* symbol = nullptr;
  CUcontext context = nullptr;
  std::uint32_t correlation = 0;
  std::uint64_t blocks = 0;
  int block_threads = 0;
  int dynamic_shared_bytes = 0;
  bool is_plain = true;  ///< False for a cooperative launch, or one with attributes.
  CUfunction function = nullptr;
  void** parameters = nullptr;
};

void enable_counting();

// What the choice rests on: the program's calls, and its kernels' times.
void note_for_counting(ApiFunction::Role role);
void note_for_counting(const char* symbol, const Work& kernel);

/// Call this before each launch, and `end_counting` after it. That returns whether it was counted.
void begin_counting_if_wanted(const Launch& launch);
bool end_counting();

}  // namespace warpglass::recorder
