#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace warpglass {

/// Calls `body(begin, end)` on the CPU's threads for each chunk of `grain` items in [0, count). The chunks
/// do not depend on the number of threads, so neither does a sum that is kept by chunk.
/// Denormal floats are flushed to zero meanwhile: a wave's leading edge is full of them, and they are slow.
void parallel_for(std::int64_t count, std::int64_t grain,
                  const std::function<void(std::int64_t, std::int64_t)>& body);

/// Has the system provide fresh memory now, on all threads. Left to a first write, that takes one thread
/// longer than most work on the memory does.
void populate_pages(void* memory, std::size_t bytes);

/// A vector of zeros that may take gigabytes.
template <class T>
std::vector<T> large_vector(std::size_t size) {
  std::vector<T> values;
  values.reserve(size);
  populate_pages(values.data(), sizeof(T) * size);
  values.resize(size);
  return values;
}

}  // namespace warpglass
