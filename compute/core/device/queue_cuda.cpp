#include <nvtx3/nvToolsExt.h>

#include <map>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "compute/core/device/cuda_check.hpp"
#include "compute/core/device/queue.hpp"
#include "compute/core/device/stream_delay.hpp"
#include "compute/core/owner.hpp"
#include "compute/core/text.hpp"

namespace warpglass {
namespace {

/// About 50 µs: long enough for the host to send an event, a kernel and another event.
constexpr int delay_cycles = 100'000;

Stage transfer(const char* name, std::size_t bytes) {
  return {.name = name, .bytes = static_cast<double>(bytes), .crosses_bus = true};
}

class CudaQueue final : public Queue {
 public:
  CudaQueue() : Queue(Backend::cuda) {
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    stream_.reset(stream);
    scratch_.reset(allocate_zeroed(scratch_bytes));
    reserve_pinned(scratch_bytes);
  }

  CUstream_st* stream() const override { return stream_.get(); }
  void* scratch() override { return scratch_.get(); }

  void wait() override {
    check_cuda(cudaStreamSynchronize(stream()), "running a kernel");
    has_kernel_in_flight_ = false;
  }

  void zero(void* memory, std::size_t bytes) override {
    check_cuda(cudaMemsetAsync(memory, 0, bytes, stream()), "clearing memory");
  }

  /// cudaMemcpyAsync has finished reading pageable memory by the time it returns.
  void upload(void* to, const void* from, std::size_t bytes) override {
    const Scope scope = measure(transfer("transfer", bytes));
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream()), "copying to the GPU");
  }

  void download(void* to, const void* from, std::size_t bytes) override { copy("transfer", to, from, bytes); }

  void copy(const char* name, void* to, const void* from, std::size_t bytes) override {
    {
      const Scope scope = measure(transfer(name, bytes));
      check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying across the bus");
    }
    wait();
  }

  const void* read_back(const void* from, std::size_t bytes) override {
    reserve_pinned(bytes);
    copy(bytes > scratch_bytes ? "read back" : "transfer", pinned_.get(), from, bytes);
    return pinned_.get();
  }

  void* staging(std::size_t bytes) override {
    reserve_pinned(bytes);
    return pinned_.get();
  }

  void load_kernel(const void* function) override {
    cudaEvent_t idle_since = std::exchange(open_start_, nullptr);
    if (loaded_.insert(function).second) {
      if (has_kernel_in_flight_) {
        wait();  // or the pending work would count as loading time
      }
      const Stopwatch clock;
      cudaFuncAttributes attributes{};
      check_cuda(cudaFuncGetAttributes(&attributes, function), "loading a kernel");
      if (idle_since != nullptr) {
        cudaEventRecord(idle_since, stream());
      }
      seconds_loading_ += clock.seconds();
    }
    has_kernel_in_flight_ = true;
  }

  double seconds_loading() const override { return seconds_loading_; }

 private:
  void reserve_pinned(std::size_t bytes) {
    if (bytes > pinned_bytes_) {
      void* memory = nullptr;
      check_cuda(cudaMallocHost(&memory, bytes), "allocating pinned memory");
      pinned_.reset(memory);
      pinned_bytes_ = bytes;
    }
  }

  void* allocate_zeroed(std::size_t bytes) override {
    void* memory = nullptr;
    if (auto spare = spare_blocks_.extract(bytes)) {
      memory = spare.mapped().release();
    } else {
      const std::string doing = "allocating " + with_prefix(static_cast<double>(bytes), "B");
      check_cuda(cudaMalloc(&memory, bytes), doing.c_str());
    }
    zero(memory, bytes);
    return memory;
  }

  /// cudaFree waits for every stream of the device, so some small blocks are kept for this one to use again.
  void deallocate(void* memory, std::size_t bytes) noexcept override {
    constexpr std::size_t max_spare_bytes = 1 << 19;
    constexpr std::size_t max_spares = 64;
    Owner<void, cudaFree> block(memory);
    if (bytes <= max_spare_bytes) {
      if (spare_blocks_.size() == max_spares) {
        spare_blocks_.clear();
      }
      spare_blocks_.emplace(bytes, std::move(block));
    }
  }

  /// A failure here means that the context is lost, which the next `wait` reports.
  cudaEvent_t record() noexcept {
    if (idle_events_.empty()) {
      cudaEvent_t fresh = nullptr;
      if (cudaEventCreate(&fresh) != cudaSuccess) {
        return nullptr;
      }
      events_.emplace_back(fresh);
      idle_events_.push_back(fresh);
    }
    cudaEvent_t event = idle_events_.back();
    idle_events_.pop_back();
    cudaEventRecord(event, stream());
    return event;
  }

  CUevent_st* open_range(const char* name, bool record_event) noexcept override {
    nvtxRangePushA(name);
    return open_start_ = record_event ? record() : nullptr;
  }

  CUevent_st* close_range(bool record_event) noexcept override {
    cudaEvent_t event = record_event ? record() : nullptr;
    open_start_ = nullptr;
    nvtxRangePop();
    return event;
  }

  bool has_happened(CUevent_st* event) override { return cudaEventQuery(event) != cudaErrorNotReady; }

  double between(CUevent_st* start, CUevent_st* stop) override {
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, start, stop), "reading a timer");
    return milliseconds;
  }

  double retire(CUevent_st* start, CUevent_st* stop) override {
    idle_events_.insert(idle_events_.end(), {start, stop});
    return between(start, stop);
  }

  void delay_launches() noexcept override { delay_stream(stream(), delay_cycles); }

  /// Event overhead: the time of one empty kernel between events, less what each further kernel adds.
  double measure_timer_cost() override {
    const auto time_empty_kernels = [&](int count) {
      std::vector<double> samples(15);
      for (double& sample : samples) {
        delay_stream(stream(), 2 * delay_cycles);
        cudaEvent_t start = record();
        for (int i = 0; i < count; ++i) {
          delay_stream(stream(), 0);
        }
        cudaEvent_t stop = record();
        wait();
        sample = retire(start, stop);
      }
      return percentile(samples, 0.5);
    };
    const double one = time_empty_kernels(1);
    return std::max(0.0, one - (time_empty_kernels(9) - one) / 8);
  }

  void complete(KernelFacts& facts, const void* function) override {
    const auto [entry, is_new] = compiled_.try_emplace({function, facts.block_threads, facts.shared_bytes});
    auto& [attributes, resident_blocks] = entry->second;
    if (is_new) {
      check_cuda(cudaFuncGetAttributes(&attributes, function), "asking about a kernel");
      check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident_blocks, function,
                                                               facts.block_threads, facts.shared_bytes),
                 "asking about occupancy");
    }
    facts.registers = attributes.numRegs;
    facts.local_bytes = static_cast<int>(attributes.localSizeBytes);
    facts.shared_bytes += static_cast<int>(attributes.sharedSizeBytes);
    facts.resident_blocks = resident_blocks;
  }

  Owner<CUstream_st, cudaStreamDestroy> stream_;
  Owner<void, cudaFree> scratch_;
  std::multimap<std::size_t, Owner<void, cudaFree>> spare_blocks_;
  Owner<void, cudaFreeHost> pinned_;
  std::size_t pinned_bytes_ = 0;
  std::vector<Owner<CUevent_st, cudaEventDestroy>> events_;
  std::vector<cudaEvent_t> idle_events_;
  cudaEvent_t open_start_ = nullptr;  ///< The open stage's first event, until its first launch.
  std::unordered_set<const void*> loaded_;
  bool has_kernel_in_flight_ = false;
  double seconds_loading_ = 0;

  /// Kernel attributes and blocks per multiprocessor, by function, block size and dynamic shared memory.
  std::map<std::tuple<const void*, int, int>, std::pair<cudaFuncAttributes, int>> compiled_;
};

}  // namespace

std::unique_ptr<Queue> make_cuda_queue() {
  return std::make_unique<CudaQueue>();
}

}  // namespace warpglass
