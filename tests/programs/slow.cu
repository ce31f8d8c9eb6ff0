// Programs with one fault each, for the profiler's tests: slow NAME FRAMES [cured]
// It prints its loop's seconds. A line that a finding should name ends with the program's name.

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <numeric>
#include <string>
#include <vector>

namespace {

constexpr int block = 256;

__device__ int thread_index() {
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

__global__ void decay(float* values) {
  values[thread_index()] = 0.5F * values[thread_index()] + 1;
}

__global__ void add(const float4* from, float4* to) {
  const float4 a = from[thread_index()];
  const float4 b = to[thread_index()];
  to[thread_index()] = {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

__global__ void scale_matrix(float* matrix, int row_stride, int column_stride) {
  const int row = static_cast<int>(blockIdx.y);
  matrix[row * row_stride + thread_index() * column_stride] *= 0.5F;  // by-columns
}

__global__ void iterate(float* values, int group) {
  float value = values[thread_index()];
  const int turns = thread_index() / group % 8 == 0 ? 4000 : 0;
  for (int i = 0; i < turns; ++i) {
    value = value * value * 0.25F + 0.5F;  // uneven-loops
  }
  values[thread_index()] = value;
}

template <class Real>
__global__ void smooth(float* values) {
  float value = values[thread_index()];
  for (int i = 0; i < 200; ++i) {
    value = static_cast<float>(value * Real(0.99) + Real(0.01));  // literals
  }
  values[thread_index()] = value;
}

__global__ void decay_all(float* values, int count) {
  for (int i = thread_index(); i < count; i += static_cast<int>(gridDim.x * blockDim.x)) {
    values[i] = 0.5F * values[i] + 1;
  }
}

template <class T>
T* on_gpu(std::size_t count) {
  T* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

struct Loop {
  int frames = 0;
  bool is_cured = false;

  /// Times `frames / batch` calls, after one to warm up.
  template <class Frame>
  void run(const Frame& frame, int batch = 1) const {
    frame();
    cudaDeviceSynchronize();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < frames / batch; ++i) {
      frame();
    }
    cudaDeviceSynchronize();
    std::printf("%.6f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
};

void both_ways(const Loop& loop) {
  constexpr int count = 1 << 18;
  std::vector<float> host(count);
  auto* values = on_gpu<float>(count);
  loop.run([&] {
    if (!loop.is_cured) {
      cudaMemcpy(values, host.data(), count * sizeof(float), cudaMemcpyHostToDevice);  // both-ways
    }
    decay<<<count / block, block>>>(values);
    if (!loop.is_cured) {
      cudaMemcpy(host.data(), values, count * sizeof(float), cudaMemcpyDeviceToHost);
    }
  });
}

void same_scene(const Loop& loop) {
  constexpr int count = 1 << 19;
  const std::vector<float4> host(count);
  auto* scene = on_gpu<float4>(count);
  auto* image = on_gpu<float4>(count);
  loop.run([&] {
    if (!loop.is_cured) {
      cudaMemcpy(scene, host.data(), count * sizeof(float4), cudaMemcpyHostToDevice);  // same-scene
    }
    add<<<count / block, block>>>(scene, image);
  });
}

void new_input(const Loop& loop) {
  constexpr int count = 1 << 22;
  std::vector<float> host(count);
  if (loop.is_cured) {
    cudaHostRegister(host.data(), count * sizeof(float), 0);
  }
  auto* values = on_gpu<float>(count);
  loop.run([&] {
    host[count / 3] += 1;
    cudaMemcpy(values, host.data(), count * sizeof(float), cudaMemcpyHostToDevice);  // new-input
    decay<<<count / block, block>>>(values);
  });
}

void row_by_row(const Loop& loop) {
  constexpr int side = 64;
  std::vector<float> host(std::size_t{side} * side);
  auto* values = on_gpu<float>(host.size());
  const std::size_t piece = loop.is_cured ? host.size() : side;
  loop.run([&] {
    std::iota(host.begin(), host.end(), host.back());
    for (std::size_t at = 0; at < host.size(); at += piece) {
      cudaMemcpy(values + at, &host[at], piece * sizeof(float), cudaMemcpyHostToDevice);  // row-by-row
    }
    decay<<<side, side>>>(values);
  });
}

void synchronizing(const Loop& loop) {
  constexpr int count = 1 << 20;
  auto* values = on_gpu<float>(count);
  loop.run([&] {
    decay<<<count / block, block>>>(values);
    if (!loop.is_cured) {
      cudaDeviceSynchronize();  // synchronizing
    }
  });
}

void residual(const Loop& loop) {
  constexpr int count = 1 << 21;
  auto* values = on_gpu<float>(count);
  float value = 0;
  loop.run([&] {
    const nvtxRangeId_t range = nvtxRangeStartA("iteration");
    decay<<<count / block, block>>>(values);
    if (!loop.is_cured) {
      cudaMemcpy(&value, values, sizeof(value), cudaMemcpyDeviceToHost);  // residual
    }
    nvtxRangeEnd(range);
  });
}

void scratch(const Loop& loop) {
  constexpr int count = 1 << 22;
  auto* kept = on_gpu<float>(count);
  loop.run([&] {
    float* values = kept;
    if (!loop.is_cured) {
      cudaMalloc(&values, count * sizeof(float));  // scratch
    }
    decay<<<count / block, block>>>(values);
    if (!loop.is_cured) {
      cudaFree(values);
    }
  });
}

void tiny_kernels(const Loop& loop) {
  constexpr int batch = 100;
  auto* values = on_gpu<float>(block);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  const auto step = [&] { decay<<<1, block, 0, stream>>>(values); };  // tiny-kernels
  if (!loop.is_cured) {
    loop.run(step);
    return;
  }
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t steps = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < batch; ++i) {
    step();
  }
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&steps, graph);
  loop.run([&] { cudaGraphLaunch(steps, stream); }, batch);
}

[[gnu::noinline]] float solve_on_host(float value) {
  for (int i = 0; i < 200'000; ++i) {  // host-loop
    value = std::sqrt(value + 2);
  }
  return value;
}

void host_loop(const Loop& loop) {
  constexpr int count = 1 << 24;
  auto* values = on_gpu<float>(count);
  volatile float value = 0;
  loop.run([&] {
    value = loop.is_cured ? 0 : solve_on_host(value);
    decay<<<count / block, block>>>(values);
  });
}

void sleeping(const Loop& loop) {
  constexpr int count = 1 << 24;
  auto* values = on_gpu<float>(count);
  loop.run([&] {
    if (!loop.is_cured && usleep(2000) != 0) {
      std::abort();  // the profiler must not interrupt a sleep
    }
    decay<<<count / block, block>>>(values);  // sleeping
  });
}

void managed(const Loop& loop) {
  constexpr int count = 1 << 20;
  float* values = nullptr;
  cudaMallocManaged(&values, count * sizeof(float));
  loop.run([&] {
    for (int i = 0; i < count && !loop.is_cured; i += 1024) {
      values[i] += 1;
    }
    decay<<<count / block, block>>>(values);  // managed
    cudaDeviceSynchronize();
  });
}

void by_columns(const Loop& loop) {
  constexpr int side = 4096;
  auto* matrix = on_gpu<float>(std::size_t{side} * side);
  loop.run([&] {
    scale_matrix<<<dim3(side / block, side), block>>>(matrix, loop.is_cured ? side : 1,
                                                      loop.is_cured ? 1 : side);
  });
}

void uneven_loops(const Loop& loop) {
  constexpr int count = 1 << 21;
  auto* values = on_gpu<float>(count);
  loop.run([&] { iterate<<<count / block, block>>>(values, loop.is_cured ? block : 1); });
}

void literals(const Loop& loop) {
  constexpr int count = 1 << 22;
  auto* values = on_gpu<float>(count);
  loop.run([&] { (loop.is_cured ? smooth<float> : smooth<double>)<<<count / block, block>>>(values); });
}

void one_block(const Loop& loop) {
  constexpr int count = 1 << 20;
  auto* values = on_gpu<float>(count);
  loop.run([&] { decay_all<<<loop.is_cured ? count / block : 1, block>>>(values, count); });  // one-block
}

/// Its kernel takes about 50 µs on an H100.
void streaming(const Loop& loop) {
  constexpr int count = 3 << 20;
  auto* from = on_gpu<float4>(count);
  auto* to = on_gpu<float4>(count);
  loop.run([&] { add<<<count / block, block>>>(from, to); });
}

void crashing(const Loop& loop) {
  synchronizing(loop);
  std::abort();
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Loop&)> programs{{"both-ways", both_ways},
                                                              {"same-scene", same_scene},
                                                              {"new-input", new_input},
                                                              {"row-by-row", row_by_row},
                                                              {"synchronizing", synchronizing},
                                                              {"residual", residual},
                                                              {"scratch", scratch},
                                                              {"tiny-kernels", tiny_kernels},
                                                              {"host-loop", host_loop},
                                                              {"sleeping", sleeping},
                                                              {"managed", managed},
                                                              {"by-columns", by_columns},
                                                              {"uneven-loops", uneven_loops},
                                                              {"literals", literals},
                                                              {"one-block", one_block},
                                                              {"streaming", streaming},
                                                              {"crashing", crashing}};
  const auto program = argc > 2 ? programs.find(argv[1]) : programs.end();
  if (program == programs.end()) {
    return 2;
  }
  program->second({std::atoi(argv[2]), argc > 3});
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
