#include "compute/core/device/stream_delay.hpp"

namespace warpglass {
namespace {

__global__ void spin(int cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

}  // namespace

void delay_stream(CUstream_st* stream, int cycles) noexcept {
  spin<<<1, 1, 0, stream>>>(cycles);
}

}  // namespace warpglass
