#pragma once

// Runs a `WG_HOST_DEVICE` function object over a range, on either back end, as one timed stage.
// A simulation lists the objects that it launches in a .cu file: see launch.cuh.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "compute/core/device/parallel.hpp"
#include "compute/core/device/queue.hpp"
#include "compute/core/math/host_device.hpp"

namespace warpglass {

/// The index range of a launch. A body is called as `body(x, y)`, or as `body(x)` if it takes one index.
struct Extent {
  int width = 0;
  int height = 1;
  int cpu_grain = 2048;  ///< The calls in one CPU task. Use fewer for a costly body.

  std::int64_t count() const { return std::int64_t{width} * height; }
};

/// What a reducing body returns for one item: values to sum, and one to take the maximum of.
struct Totals {
  std::array<double, 3> sums{};
  float peak = 0;  ///< It must not be negative.

  WG_HOST_DEVICE void add(const Totals& other) {
    WG_UNROLL
    for (int i = 0; i < 3; ++i) {
      sums[i] += other.sums[i];
    }
    peak = max(peak, other.peak);
  }
};

/// Blocks add into different copies of the totals, because atomics on one address serialize.
inline constexpr int copies_of_totals = 64;
static_assert(copies_of_totals * sizeof(Totals) <= Queue::scratch_bytes);

inline Totals total_of(std::span<const Totals> parts) {
  Totals sum;
  for (const Totals& part : parts) {
    sum.add(part);
  }
  return sum;
}

/// Drops the digits that a GPU's unordered atomic additions change, so that runs are repeatable.
inline double rounded_sum(double sum) {
  int exponent = 0;
  const auto fraction = static_cast<float>(std::frexp(sum, &exponent));
  return std::ldexp(static_cast<double>(fraction), exponent);
}

template <class Body>
WG_HOST_DEVICE auto call_at(const Body& body, int x, [[maybe_unused]] int y) {
  if constexpr (std::is_invocable_v<Body, int>) {
    return body(x);
  } else {
    return body(x, y);
  }
}

/// `totals` is device memory for a reducing body, and null for any other.
template <class Body>
void launch_on_gpu(Queue& queue, Extent extent, const Body& body, Totals* totals);

template <class Visit>
void visit_range(Extent extent, std::int64_t begin, std::int64_t end, const Visit& visit) {
  for (auto y = static_cast<int>(begin / extent.width); begin < end; ++y) {
    const auto first = static_cast<int>(begin - std::int64_t{y} * extent.width);
    const auto last = static_cast<int>(std::min<std::int64_t>(extent.width, first + end - begin));
    for (int x = first; x < last; ++x) {
      visit(x, y);
    }
    begin += last - first;
  }
}

/// The items in one CPU task: the default, unless the kernel has been tuned. A small job is not split much
/// finer.
inline std::int64_t task_size(Queue& queue, const char* kernel, std::int64_t items,
                              std::int64_t default_value) {
  const int tasks = queue.choose_shape(kernel, {}).x;
  return tasks == 0 ? default_value
                    : std::max(divide_rounding_up<std::int64_t>(items, tasks), 1 + default_value / 8);
}

template <class Body>
void launch(Queue& queue, const Stage& stage, Extent extent, const Body& body) {
  if (extent.count() == 0) {
    return;
  }
  const auto scope = queue.measure(stage);
  if constexpr (built_with_cuda) {
    if (queue.on_gpu()) {
      launch_on_gpu(queue, extent, body, nullptr);
      return;
    }
  }
  const std::int64_t grain = task_size(queue, kernel_name<Body>(), extent.count(), extent.cpu_grain);
  parallel_for(extent.count(), grain, [&](std::int64_t begin, std::int64_t end) {
    visit_range(extent, begin, end, [&](int x, int y) { call_at(body, x, y); });
  });
}

/// Launches a body and reduces what it returns. The call waits, and only the totals cross the bus.
template <class Body>
Totals reduce(Queue& queue, const Stage& stage, Extent extent, const Body& body) {
  if (extent.count() == 0) {
    return {};
  }
  if constexpr (built_with_cuda) {
    if (queue.on_gpu()) {
      auto* totals = static_cast<Totals*>(queue.scratch());
      constexpr std::size_t bytes = copies_of_totals * sizeof(Totals);
      queue.zero(totals, bytes);
      {
        const auto scope = queue.measure(stage);
        launch_on_gpu(queue, extent, body, totals);
      }
      return total_of({static_cast<const Totals*>(queue.read_back(totals, bytes)), copies_of_totals});
    }
  }
  const auto scope = queue.measure(stage);
  const std::int64_t grain = task_size(queue, kernel_name<Body>(), extent.count(), extent.cpu_grain);
  std::vector<Totals> chunks(divide_rounding_up(extent.count(), grain));
  parallel_for(extent.count(), grain, [&](std::int64_t begin, std::int64_t end) {
    Totals sum;
    visit_range(extent, begin, end, [&](int x, int y) { sum.add(call_at(body, x, y)); });
    chunks[begin / grain] = sum;
  });
  return total_of(chunks);
}

}  // namespace warpglass
