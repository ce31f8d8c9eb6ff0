#include "compute/raytracer/bvh/builder.hpp"

#include <tbb/parallel_sort.h>

#include "compute/core/device/launch.hpp"

namespace warpglass::raytracer {
namespace {

constexpr Stage build_stage{"build BVH"};

void sort_by_code(Queue& queue, Buffer<std::uint64_t>& codes, Buffer<int>& ids) {
  if constexpr (built_with_cuda) {
    if (queue.on_gpu()) {
      sort_on_gpu(queue, codes, ids);
      return;
    }
  }
  const auto scope = queue.measure(build_stage);
  tbb::parallel_sort(ids.data(), ids.data() + ids.size(), [keys = codes.data()](int a, int b) {
    return std::pair(keys[a], a) < std::pair(keys[b], b);
  });
}

void compact(Queue& queue, const Cluster* from, int count, Cluster* to, Buffer<std::byte>& scratch) {
  if constexpr (built_with_cuda) {
    if (queue.on_gpu()) {
      compact_on_gpu(queue, from, count, to, scratch);
      return;
    }
  }
  const auto scope = queue.measure(build_stage);
  std::copy_if(from, from + count, to, [](const Cluster& cluster) { return cluster.id >= 0; });
}

/// Builds the binary tree by PLOC, and returns its root. A search `radius` of 0 gives a balanced tree.
int cluster(Queue& queue, const BinaryTree& tree, const Bounds<float>& bounds, int radius) {
  Buffer<int> numbers(queue, tree.count);
  {
    Buffer<std::uint64_t> codes(queue, tree.count);
    launch(queue, build_stage, {tree.count},
           MortonCodes{tree.primitives, bounds, codes.data(), numbers.data()});
    sort_by_code(queue, codes, numbers);
  }
  const Buffer<Cluster> clusters(queue, 2 * static_cast<std::size_t>(tree.count));
  Cluster* merged = clusters.data() + tree.count;
  const Buffer<int> branch_count(queue, 1);
  Buffer<std::byte> scratch;
  launch(queue, build_stage, {tree.count}, StartClusters{tree.primitives, numbers.data(), clusters.data()});

  // Nested shapes would merge only one pair a round, so slow progress falls back to a balanced tree.
  constexpr int slowest_progress = 32;
  bool stalled = false;
  for (int count = tree.count; count > 1;) {
    launch(queue, build_stage, {count},
           FindPartners{clusters.data(), count, stalled ? 0 : radius, numbers.data()});
    launch(queue, build_stage, {count},
           MergePartners{tree, clusters.data(), numbers.data(), merged, branch_count.data()});
    compact(queue, merged, count, clusters.data(), scratch);
    const int left = tree.count - branch_count.at(0);
    stalled = count - left <= count / slowest_progress;
    count = left;
  }
  return clusters.at(0).id;
}

}  // namespace

BuiltTree::BuiltTree(Queue& queue, const Buffer<Primitive>& primitives, const Bounds<float>& bounds) {
  constexpr int search_radius = 16;
  if (primitives.size() == 0) {
    return;
  }
  const Buffer<Branch> branches(queue, primitives.size());
  const BinaryTree binary{primitives.data(), primitives.count(), branches.data()};
  if (!widen(queue, binary, cluster(queue, binary, bounds, search_radius))) {
    widen(queue, binary, cluster(queue, binary, bounds, 0));
  }
}

bool BuiltTree::widen(Queue& queue, const BinaryTree& binary, int root) {
  primitives_ = Buffer<Primitive>(queue, binary.count);
  Buffer<int> sources(queue, binary.count);
  const Buffer<Node> nodes(queue, binary.count);
  const Buffer<WideCounts> counts(queue, std::vector{WideCounts{1, 0}});
  sources.upload({root});
  int done = 0;
  for (int levels = 0, known = 1; done < known; ++levels) {
    if (levels == deepest_tree) {
      return false;
    }
    launch(queue, build_stage, {known - done, 1, 256},
           WidenLevel{binary, done, sources.data(), nodes.data(), primitives_.data(), counts.data()});
    done = std::exchange(known, counts.at(0).nodes);
  }
  nodes_ = Buffer<Node>(queue, done);
  launch(queue, build_stage, {done}, CopyNodes{nodes.data(), nodes_.data()});
  return true;
}

}  // namespace warpglass::raytracer
