// Slow because its window is not in registers. An array that is indexed at run time lives in local memory,
// which is as far away as global memory.
//
// To cure it, let the compiler unroll the loops, so that every index is a constant: set UNROLL to 25.

#ifndef UNROLL
#define UNROLL 1
#endif

constexpr int side = 5;
constexpr int window_size = side * side;
constexpr int unroll = UNROLL;

__global__ void median(const float* in, float* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) {
    return;
  }
  float window[window_size];
#pragma unroll unroll
  for (int i = 0; i < window_size; ++i) {
    const int column = min(max(x + i % side - side / 2, 0), width - 1);
    const int row = min(max(y + i / side - side / 2, 0), height - 1);
    window[i] = in[row * width + column];
  }

  // Sorts as far as the middle.
#pragma unroll unroll
  for (int i = 0; i <= window_size / 2; ++i) {
#pragma unroll unroll
    for (int j = i + 1; j < window_size; ++j) {
      const float least = fminf(window[i], window[j]);
      window[j] = fmaxf(window[i], window[j]);
      window[i] = least;
    }
  }
  out[y * width + x] = window[window_size / 2];
}
