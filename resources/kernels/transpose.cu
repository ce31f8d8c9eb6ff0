// Slow because of how it touches memory. A warp reads 32 floats side by side, but writes them a whole row
// apart, so each write uses 4 bytes of a 32-byte sector.
//
// To cure it, set name = "transpose_tiled" in the .toml file.

#ifndef BLOCK_X
#define BLOCK_X 32
#define BLOCK_Y 8
#endif

__global__ void transpose(const float* in, float* out, int width, int height) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) {
    out[x * height + y] = in[y * width + x];
  }
}

// The block turns its tile in shared memory, so that both its reads and its writes run along rows.
__global__ void transpose_tiled(const float* in, float* out, int width, int height) {
  __shared__ float tile[BLOCK_Y][BLOCK_X + 1];
  const unsigned left = blockIdx.x * BLOCK_X;
  const unsigned top = blockIdx.y * BLOCK_Y;
  if (left + threadIdx.x < width && top + threadIdx.y < height) {
    tile[threadIdx.y][threadIdx.x] = in[(top + threadIdx.y) * width + left + threadIdx.x];
  }
  __syncthreads();

  const unsigned thread = threadIdx.y * BLOCK_X + threadIdx.x;
  const unsigned x = thread / BLOCK_Y;
  const unsigned y = thread % BLOCK_Y;
  if (left + x < width && top + y < height) {
    out[(left + x) * height + top + y] = tile[y][x];
  }
}
