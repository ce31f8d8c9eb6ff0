#pragma once

#include <cstdint>
#include <functional>

namespace warpglass {

/// Calls `body(begin, end)` on the CPU's threads for each chunk of `grain` items in [0, count). The chunks
/// do not depend on the number of threads, so neither does a sum that is kept by chunk.
/// Denormal floats are flushed to zero meanwhile: a wave's leading edge is full of them, and they are slow.
void parallel_for(std::int64_t count, std::int64_t grain,
                  const std::function<void(std::int64_t, std::int64_t)>& body);

}  // namespace warpglass
