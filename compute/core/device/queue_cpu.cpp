#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "compute/core/device/parallel.hpp"
#include "compute/core/device/queue.hpp"
#include "compute/core/errors.hpp"
#include "compute/core/math/host_device.hpp"
#include "compute/core/text.hpp"

namespace warpglass {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

class CpuQueue final : public Queue {
 public:
  CpuQueue() : Queue(Backend::cpu) {}

  /// Zeroes in parallel, so that first touch puts each page on the NUMA node of a thread that uses it.
  void zero(void* memory, std::size_t bytes) override {
    parallel_for(static_cast<std::int64_t>(bytes), huge_page, [&](std::int64_t begin, std::int64_t end) {
      std::memset(static_cast<char*>(memory) + begin, 0, end - begin);
    });
  }

  void upload(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  const void* read_back(const void* from, std::size_t /*bytes*/) override { return from; }

 private:
  void* allocate_zeroed(std::size_t bytes) override {
    const std::size_t alignment = bytes >= 4 * huge_page ? huge_page : cache_line;
    const std::size_t rounded = divide_rounding_up(bytes, alignment) * alignment;
    void* memory = std::aligned_alloc(alignment, rounded);
    if (memory == nullptr) {
      throw RunError("out of memory: could not allocate " + with_prefix(static_cast<double>(bytes), "B"));
    }
    if (alignment == huge_page) {
      madvise(memory, rounded, MADV_HUGEPAGE);
    }
    zero(memory, bytes);
    return memory;
  }

  void deallocate(void* memory, std::size_t /*bytes*/) noexcept override { std::free(memory); }
};

}  // namespace

std::unique_ptr<Queue> make_cpu_queue() {
  return std::make_unique<CpuQueue>();
}

}  // namespace warpglass
