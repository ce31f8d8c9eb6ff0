#include "compute/core/device/queue.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "compute/core/errors.hpp"

namespace warpglass {
namespace {

std::atomic<std::size_t>& held(Backend backend) {
  static std::array<std::atomic<std::size_t>, 2> bytes{};
  return bytes.at(static_cast<std::size_t>(backend));
}

}  // namespace

Queue::Scope::Scope(Queue& queue, const Stage& stage, bool on_device)
    : queue_(queue),
      stage_(stage),
      observation_(queue.observer_ ? queue.observer_(stage) : nullptr),
      start_(queue.open_stage(stage, on_device)),
      began_(queue.now()) {}

Queue::Scope::~Scope() {
  const double milliseconds = reported_.value_or(queue_.now() - began_);
  CUevent_st* stop = queue_.close_range(start_ != nullptr);
  if (queue_.timing_ != Timing::off) {
    queue_.open_frame_.push_back({stage_, queue_.open_launch_, began_, milliseconds,
                                  stop == nullptr && !reported_, queue_.timing_ == Timing::exact, start_,
                                  stop});
  }
}

CUevent_st* Queue::open_stage(const Stage& stage, bool on_device) {
  open_launch_ = {};
  if (on_device && timing_ == Timing::exact) {
    delay_launches();
  }
  return open_range(stage.name, on_device && timing_ != Timing::off);
}

void Queue::copy(const char* name, void* to, const void* from, std::size_t bytes) {
  const Scope scope = measure({name, 2.0 * static_cast<double>(bytes)});
  download(to, from, bytes);
}

void Queue::add_stage(const Stage& stage, double milliseconds, double ended_ago) {
  if (timing_ != Timing::off) {
    open_frame_.push_back({stage, on_gpu() ? open_launch_ : Launch{}, now() - milliseconds - ended_ago,
                           milliseconds, !on_gpu(), false, nullptr, nullptr});
  }
}

void Queue::note_launch(const KernelFacts& facts, const void* function) {
  open_launch_.facts = facts;
  open_launch_.function = function;
}

LaunchShape Queue::choose_shape(const char* kernel, LaunchShape default_shape) {
  open_launch_.kernel = kernel;
  return shapes_.choose(kernel, default_shape);
}

void Queue::add_work(const Stage& work) {
  const auto last = std::find_if(open_frame_.rbegin(), open_frame_.rend(), [&](const Measurement& each) {
    return std::string_view(each.stage.name) == work.name;
  });
  if (last != open_frame_.rend()) {
    last->stage.bytes += work.bytes;
    last->stage.flops += work.flops;
  }
}

void Queue::run_untimed(const std::function<void()>& work) {
  if (timing_ == Timing::off) {
    return;
  }
  const Stopwatch clock;
  const Timing default_shape = std::exchange(timing_, Timing::off);
  try {
    work();
  } catch (...) {
    timing_ = default_shape;
    throw;
  }
  timing_ = default_shape;
  seconds_off_the_record_ += clock.seconds();
}

void Queue::set_timing(Timing timing) {
  if (timing == Timing::exact && !timer_cost_) {
    timer_cost_ = measure_timer_cost();
  }
  timing_ = timing;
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
    deallocate(memory, bytes);
    held(backend_) -= bytes;
  }
}

double Queue::bytes_held(Backend backend) {
  return static_cast<double>(held(backend));
}

std::int64_t Queue::end_frame() {
  closed_frames_.push_back({std::move(open_frame_), now()});
  open_frame_.clear();
  return frames_taken_ + std::ssize(closed_frames_) - 1;
}

FrameTiming Queue::read_frame(const ClosedFrame& closed) {
  FrameTiming frame{.frame = frames_taken_++};
  const Measurement* first_on_device = nullptr;
  for (const Measurement& each : closed.measurements) {
    const Stage& stage = each.stage;
    StageTiming timing{stage.name,         each.milliseconds, stage.bytes,  stage.flops,      1,
                       stage.double_share, stage.crosses_bus, each.on_host, each.launch.facts};
    const bool keeps_span = frame.spans.size() < max_spans_;
    double start = each.began;
    if (each.stop != nullptr) {
      // The frame's first event aligns the device's clock with the host's.
      first_on_device = first_on_device != nullptr ? first_on_device : &each;
      start = keeps_span ? first_on_device->began + between(first_on_device->start, each.start) : 0;
      timing.milliseconds = retire(each.start, each.stop);
      timing.milliseconds -= each.exact ? std::min(*timer_cost_, 0.9 * timing.milliseconds) : 0;
    }
    if (each.launch.function != nullptr) {
      complete(timing.kernel, each.launch.function);
    }
    if (keeps_span) {
      frame.spans.push_back({stage.name, each.launch.kernel, start, timing.milliseconds, each.on_host});
    }
    frame.add(timing);
  }
  frame.wall_milliseconds =
      closed.measurements.empty() ? 0 : closed.ended - closed.measurements.front().began;
  return frame;
}

std::vector<FrameTiming> Queue::take_frames() {
  std::vector<FrameTiming> frames;
  while (!closed_frames_.empty()) {
    const auto& measurements = closed_frames_.front().measurements;
    const auto last_on_device = std::find_if(measurements.rbegin(), measurements.rend(),
                                             [](const Measurement& each) { return each.stop != nullptr; });
    if (last_on_device != measurements.rend() && !has_happened(last_on_device->stop)) {
      break;
    }
    frames.push_back(read_frame(closed_frames_.front()));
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
