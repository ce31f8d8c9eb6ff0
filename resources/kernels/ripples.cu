// Slow because of its literals. 0.5 is a double in C++, and so is any arithmetic that it touches: the square
// root and the sine below are the double ones.
//
// To cure it, put an f after each literal, as the reference does.

constexpr int drops = 16;

__global__ void ripples(float* heights, int width, int height) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) {
    return;
  }
  float sum = 0;
  for (int drop = 0; drop < drops; ++drop) {
    const float across = static_cast<float>(x) / width - static_cast<float>(drop * 7 % drops) / drops;
    const float down = static_cast<float>(y) / height - static_cast<float>(drop) / drops;
    sum += sin(80.0 * sqrt(across * across + down * down + 0.001)) * 0.1;
  }
  heights[y * width + x] = sum;
}

__global__ void ripples_in_float(float* heights, int width, int height) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) {
    return;
  }
  float sum = 0;
  for (int drop = 0; drop < drops; ++drop) {
    const float across = static_cast<float>(x) / width - static_cast<float>(drop * 7 % drops) / drops;
    const float down = static_cast<float>(y) / height - static_cast<float>(drop) / drops;
    sum += sinf(80.0f * sqrtf(across * across + down * down + 0.001f)) * 0.1f;
  }
  heights[y * width + x] = sum;
}
