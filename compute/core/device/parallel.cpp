#include "compute/core/device/parallel.hpp"

#include <sys/mman.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <memory>

#ifdef __SSE__
#include <pmmintrin.h>
#endif

#include "compute/core/math/host_device.hpp"

namespace warpglass {
namespace {

#ifdef __SSE__
class FlushDenormals {
 public:
  FlushDenormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
};
#else
struct FlushDenormals {};
#endif

}  // namespace

void parallel_for(std::int64_t count, std::int64_t grain,
                  const std::function<void(std::int64_t, std::int64_t)>& body) {
  const auto run_chunk = [&](std::int64_t chunk) {
    [[maybe_unused]] const FlushDenormals flush;
    body(chunk * grain, std::min(count, (chunk + 1) * grain));
  };
  const std::int64_t chunks = divide_rounding_up(count, grain);
  if (chunks == 1) {
    run_chunk(0);
  } else {
    // Otherwise an exception in an enclosing loop would cancel this one, which would return as if it were
    // complete.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(std::int64_t{0}, chunks, run_chunk, context);
  }
}

/// Both calls are only advice, which an older kernel may refuse.
void populate_pages(void* memory, std::size_t bytes) {
  constexpr std::int64_t huge_page = 1 << 21;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    const auto whole = static_cast<std::int64_t>(bytes / huge_page * huge_page);
    madvise(memory, whole, MADV_HUGEPAGE);
    parallel_for(whole, 8 * huge_page, [&](std::int64_t begin, std::int64_t end) {
      madvise(static_cast<char*>(memory) + begin, end - begin, MADV_POPULATE_WRITE);
    });
  }
}

}  // namespace warpglass
