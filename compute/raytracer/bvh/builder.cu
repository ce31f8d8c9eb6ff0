#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

#include "compute/core/device/launch.cuh"
#include "compute/raytracer/bvh/builder.hpp"

namespace warpglass::raytracer {
namespace {

struct IsAlive {
  __device__ bool operator()(const Cluster& cluster) const { return cluster.id >= 0; }
};

/// CUB is called twice: first to ask for the size of its temporary storage.
template <class Call>
void run_with_scratch(Queue& queue, Buffer<std::byte>& scratch, const Call& call) {
  std::size_t bytes = 0;
  check_cuda(call(nullptr, bytes), "building a BVH");
  if (bytes > scratch.size()) {
    scratch = Buffer<std::byte>(queue, bytes);
  }
  const auto scope = queue.measure({"build BVH"});
  check_cuda(call(scratch.data(), bytes), "building a BVH");
}

}  // namespace

void sort_on_gpu(Queue& queue, Buffer<std::uint64_t>& codes, Buffer<int>& ids) {
  constexpr int code_bits = 63;
  const Buffer<std::uint64_t> other_codes(queue, codes.size());
  Buffer<int> other_ids(queue, ids.size());
  cub::DoubleBuffer<std::uint64_t> keys(codes.data(), other_codes.data());
  cub::DoubleBuffer<int> values(ids.data(), other_ids.data());
  Buffer<std::byte> scratch;
  run_with_scratch(queue, scratch, [&](void* room, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(room, bytes, keys, values, ids.count(), 0, code_bits,
                                           queue.stream());
  });
  if (values.Current() != ids.data()) {
    ids = std::move(other_ids);
  }
}

void compact_on_gpu(Queue& queue, const Cluster* from, int count, Cluster* to, Buffer<std::byte>& scratch) {
  run_with_scratch(queue, scratch, [&](void* room, std::size_t& bytes) {
    return cub::DeviceSelect::If(room, bytes, from, to, static_cast<int*>(queue.scratch()), count, IsAlive{},
                                 queue.stream());
  });
}

}  // namespace warpglass::raytracer

using namespace warpglass::raytracer;

WG_GPU_BODY(MakePrimitives);
WG_GPU_BODY(MortonCodes);
WG_GPU_BODY(StartClusters);
WG_GPU_BODY(FindPartners);
WG_GPU_BODY(MergePartners);
WG_GPU_BODY(WidenLevel);
WG_GPU_BODY(CopyNodes);
