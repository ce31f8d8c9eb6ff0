#include "compute/core/queue.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "compute/core/errors.hpp"

namespace warpglass {
namespace {

std::atomic<std::size_t>& held(Backend backend) {
  static std::array<std::atomic<std::size_t>, 2> bytes{};
  return bytes.at(static_cast<std::size_t>(backend));
}

}  // namespace

Queue::Scope::Scope(Queue& queue, const Stage& stage, bool on_device)
    : queue_(queue), stage_(stage), start_(queue.open_range(stage.name, on_device)) {}

Queue::Scope::~Scope() {
  const double milliseconds = 1e3 * clock_.seconds();
  queue_.open_frame_.push_back({stage_, milliseconds, start_, queue_.close_range(start_ != nullptr)});
}

std::unique_ptr<Queue> Queue::create(Backend backend) {
  if (backend == Backend::cuda && !gpu_info().usable) {
    throw RunError("the CUDA back end is not available: " + gpu_info().why_not);
  }
  return backend == Backend::cuda ? make_cuda_queue() : make_cpu_queue();
}

void* Queue::allocate(std::size_t bytes) {
  if (bytes == 0) {
    return nullptr;
  }
  void* memory = allocate_zeroed(bytes);
  held(backend_) += bytes;
  return memory;
}

void Queue::release(void* memory, std::size_t bytes) noexcept {
  if (memory != nullptr) {
    deallocate(memory);
    held(backend_) -= bytes;
  }
}

double Queue::bytes_held(Backend backend) {
  return static_cast<double>(held(backend));
}

std::int64_t Queue::end_frame() {
  closed_frames_.push_back(std::move(open_frame_));
  open_frame_.clear();
  return frames_taken_ + std::ssize(closed_frames_) - 1;
}

std::vector<FrameTiming> Queue::take_frames() {
  std::vector<FrameTiming> frames;
  while (!closed_frames_.empty()) {
    const auto& measurements = closed_frames_.front();
    const auto last_on_device = std::find_if(measurements.rbegin(), measurements.rend(),
                                             [](const Measurement& each) { return each.stop != nullptr; });
    if (last_on_device != measurements.rend() && !has_happened(last_on_device->stop)) {
      break;
    }
    FrameTiming& frame = frames.emplace_back(FrameTiming{.frame = frames_taken_++});
    for (const Measurement& each : measurements) {
      frame.add(each.stage, each.stop != nullptr ? retire(each.start, each.stop) : each.host_milliseconds);
    }
    closed_frames_.pop_front();
  }
  return frames;
}

void Queue::clear_timeline() {
  wait();
  end_frame();
  take_frames();
  frames_taken_ = 0;
}

}  // namespace warpglass
