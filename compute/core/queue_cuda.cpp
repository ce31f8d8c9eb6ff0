#include <nvtx3/nvToolsExt.h>

#include "compute/core/cuda_check.hpp"
#include "compute/core/queue.hpp"
#include "compute/core/text.hpp"

namespace warpglass {
namespace {

template <class Handle, auto Destroy>
using Owner = std::unique_ptr<Handle, std::integral_constant<decltype(Destroy), Destroy>>;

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
  void wait() override { check_cuda(cudaStreamSynchronize(stream()), "running a kernel"); }

  void zero(void* memory, std::size_t bytes) override {
    check_cuda(cudaMemsetAsync(memory, 0, bytes, stream()), "clearing memory");
  }

  /// A copy from pageable memory has left that memory by the time the call returns.
  void upload(void* to, const void* from, std::size_t bytes) override {
    const Scope scope = measure(transfer("transfer", bytes));
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream()), "copying to the GPU");
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    copy_to_host(transfer("transfer", bytes), to, from, bytes);
  }

  const void* read_back(const void* from, std::size_t bytes) override {
    reserve_pinned(bytes);
    copy_to_host(transfer(bytes > scratch_bytes ? "read back" : "transfer", bytes), pinned_.get(), from,
                 bytes);
    return pinned_.get();
  }

 private:
  void reserve_pinned(std::size_t bytes) {
    if (bytes > pinned_bytes_) {
      void* memory = nullptr;
      check_cuda(cudaMallocHost(&memory, bytes), "allocating pinned memory");
      pinned_.reset(memory);
      pinned_bytes_ = bytes;
    }
  }

  void copy_to_host(const Stage& stage, void* to, const void* from, std::size_t bytes) {
    {
      const Scope scope = measure(stage);
      check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream()), "copying from the GPU");
    }
    wait();
  }

  void* allocate_zeroed(std::size_t bytes) override {
    void* memory = nullptr;
    const std::string doing = "allocating " + with_prefix(static_cast<double>(bytes), "B");
    check_cuda(cudaMalloc(&memory, bytes), doing.c_str());
    zero(memory, bytes);
    return memory;
  }

  void deallocate(void* memory) noexcept override { cudaFree(memory); }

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
    return record_event ? record() : nullptr;
  }

  CUevent_st* close_range(bool record_event) noexcept override {
    cudaEvent_t event = record_event ? record() : nullptr;
    nvtxRangePop();
    return event;
  }

  bool has_happened(CUevent_st* event) override { return cudaEventQuery(event) != cudaErrorNotReady; }

  double retire(CUevent_st* start, CUevent_st* stop) override {
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, start, stop), "reading a timer");
    idle_events_.insert(idle_events_.end(), {start, stop});
    return milliseconds;
  }

  Owner<CUstream_st, cudaStreamDestroy> stream_;
  Owner<void, cudaFree> scratch_;
  Owner<void, cudaFreeHost> pinned_;
  std::size_t pinned_bytes_ = 0;
  std::vector<Owner<CUevent_st, cudaEventDestroy>> events_;
  std::vector<cudaEvent_t> idle_events_;
};

}  // namespace

std::unique_ptr<Queue> make_cuda_queue() {
  return std::make_unique<CudaQueue>();
}

}  // namespace warpglass
