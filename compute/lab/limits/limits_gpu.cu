// Microbenchmarks of a GPU's peak bandwidth, arithmetic rate and launch overhead.

#include "compute/core/device/buffer.hpp"
#include "compute/core/device/launch.cuh"
#include "compute/core/device/stream_delay.hpp"
#include "compute/core/owner.hpp"
#include "compute/lab/limits/measure_limits.hpp"

namespace warpglass::lab {
namespace {

constexpr int block_threads = 256;
constexpr std::size_t mebibyte = 1 << 20;
constexpr int chains = 8;

/// Zeros would draw less power, and so run faster, than real data.
__global__ void fill_with_noise(uint4* values) {
  const unsigned i = blockIdx.x * block_threads + threadIdx.x;
  values[i] = {i * 2654435761U, i * 2246822519U, i * 3266489917U, i * 668265263U};
}

__device__ uint4 load_past_l1(const uint4* from) {
  uint4 value;
  asm volatile("ld.global.cg.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
               : "l"(from));
  return value;
}

/// Blocks past the end wrap around, so that one launch can copy a small array many times.
__global__ void copy(const uint4* from, uint4* to, unsigned blocks_in_array) {
  constexpr unsigned per_thread = 2;
  const unsigned first =
      blockIdx.x % (blocks_in_array / per_thread) * per_thread * block_threads + threadIdx.x;
  const uint4 a = load_past_l1(from + first);
  const uint4 b = load_past_l1(from + first + block_threads);
  to[first] = a;
  to[first + block_threads] = b;
}

/// The values are zeros, so nothing is written, but the compiler cannot know that.
__global__ void read_all(uint4* values) {
  const unsigned i = blockIdx.x * block_threads + threadIdx.x;
  if (const uint4 value = load_past_l1(values + i); (value.x | value.y | value.z | value.w) != 0) {
    values[i] = {};
  }
}

template <class T>
__global__ void multiply_add(T* results, T factor, int rounds) {
  T values[chains];
  for (int chain = 0; chain < chains; ++chain) {
    values[chain] = static_cast<T>(threadIdx.x + chain);
  }
#pragma unroll 32
  for (int round = 0; round < rounds; ++round) {
    for (T& value : values) {
      value = value * factor + factor;
    }
  }
  T sum = 0;
  for (const T value : values) {
    sum += value;
  }
  results[blockIdx.x * block_threads + threadIdx.x] = sum;
}

/// The time of each of several launches in a row.
double seconds_each(Queue& queue, int launches, const std::function<void()>& launch) {
  const auto run = [&] {
    for (int i = 0; i < launches; ++i) {
      launch();
    }
    check_cuda(cudaGetLastError(), "measuring the GPU's limits");
    queue.wait();
  };
  return best_seconds(run) / launches;
}

unsigned blocks_for(double bytes) {
  return 2 * static_cast<unsigned>(bytes / (2.0 * block_threads * sizeof(uint4)));
}

double copy_rate(Queue& queue, double bytes, unsigned passes) {
  const unsigned blocks = blocks_for(bytes);
  const Buffer<uint4> from(queue, std::size_t{blocks} * block_threads);
  const Buffer<uint4> to(queue, from.size());
  fill_with_noise<<<blocks, block_threads, 0, queue.stream()>>>(from.data());
  return 2.0 * sizeof(uint4) * from.count() * passes / seconds_each(queue, 4, [&] {
           copy<<<passes * blocks / 2, block_threads, 0, queue.stream()>>>(from.data(), to.data(), blocks);
         });
}

template <class T>
double flop_rate(Queue& queue) {
  constexpr int rounds = 2048;
  const int blocks = 48 * gpu_info().multiprocessors;
  const Buffer<T> results(queue, static_cast<std::size_t>(blocks) * block_threads);
  return 2.0 * chains * rounds * results.count() / seconds_each(queue, 2, [&] {
           multiply_add<<<blocks, block_threads, 0, queue.stream()>>>(results.data(), T{0.75}, rounds);
         });
}

void measure_bus(Queue& queue, Limits& limits) {
  constexpr std::size_t bytes = 32 * mebibyte;
  const Buffer<char> device(queue, bytes);
  std::vector<char> pageable(bytes, 1);
  void* memory = nullptr;
  check_cuda(cudaMallocHost(&memory, bytes), "allocating pinned memory");
  const Owner<void, cudaFreeHost> pinned(memory);

  const auto rate = [&](void* to, const void* from) {
    return bytes / seconds_each(queue, 1,
                                [&] { cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue.stream()); });
  };
  limits.pageable_upload = rate(device.data(), pageable.data());
  limits.pageable_download = rate(pageable.data(), device.data());
  limits.pinned_download = rate(pinned.get(), device.data());
  limits.pinned_upload = rate(device.data(), pinned.get());
}

double attribute(cudaDeviceAttr which) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, which, gpu_info().number), "asking about the GPU");
  return value;
}

}  // namespace

void measure_gpu(Limits& limits) {
  const auto queue = Queue::create(Backend::cuda);
  limits.processors = gpu_info().multiprocessors;
  limits.cache_bytes = attribute(cudaDevAttrL2CacheSize);
  limits.threads_per_processor = attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  limits.registers_per_processor = attribute(cudaDevAttrMaxRegistersPerMultiprocessor);
  limits.shared_bytes_per_processor = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);

  limits.float_rate = flop_rate<float>(*queue);
  limits.double_rate = flop_rate<double>(*queue);
  limits.memory_bandwidth = copy_rate(*queue, std::min(1024.0 * mebibyte, free_gpu_memory() / 4), 1);

  // Where L2 has two partitions, each keeps its own copy of a line, so only a quarter of it is filled.
  limits.cache_bandwidth = copy_rate(*queue, limits.cache_bytes / 8, 256);
  measure_bus(*queue, limits);

  const auto launch_nothing = [&] { delay_stream(queue->stream(), 0); };
  limits.launch_seconds = seconds_each(*queue, 200, launch_nothing);
  limits.round_trip_seconds = seconds_each(*queue, 1, launch_nothing);
}

CacheFlush gpu_cache_flush(const Limits& limits) {
  struct Filler {
    std::unique_ptr<Queue> queue = Queue::create(Backend::cuda);
    Buffer<uint4> values;
  };
  const unsigned blocks = blocks_for(4 * limits.cache_bytes);
  const auto filler = std::make_shared<Filler>();
  filler->values = Buffer<uint4>(*filler->queue, std::size_t{blocks} * block_threads);

  // Flush by reading, which leaves no dirty lines for the next kernel to write back.
  return [filler, blocks] {
    read_all<<<blocks, block_threads, 0, filler->queue->stream()>>>(filler->values.data());
    filler->queue->wait();
  };
}

}  // namespace warpglass::lab
