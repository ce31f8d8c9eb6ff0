#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "compute/core/device/devices.hpp"
#include "compute/core/device/launch_shapes.hpp"
#include "compute/core/distributed/ranks.hpp"
#include "compute/core/timing/stopwatch.hpp"
#include "compute/core/timing/timeline.hpp"

struct CUstream_st;
struct CUevent_st;

namespace warpglass {

/// A back end's allocator and in-order work queue (a CUDA stream on a GPU), with the timeline of that work.
/// One thread may use it at a time.
class Queue {
 public:
  /// Times a stage for as long as it lives, inside an NVTX range. Scopes do not nest.
  class Scope {
   public:
    Scope(Queue& queue, const Stage& stage, bool on_device);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

    /// Sets the stage's time, for work that has a timer of its own, such as an OpenGL query.
    void report(double milliseconds) { reported_ = milliseconds; }

   private:
    Queue& queue_;
    Stage stage_;
    std::shared_ptr<void> observation_;
    CUevent_st* start_;
    double began_;
    std::optional<double> reported_;
  };

  enum class Timing : std::uint8_t {
    off,
    ordinary,  ///< Low overhead, but the time that the GPU waits for a launch is charged to the stage.
    /// Stalls the GPU until each launch is queued, so stage times are exact and the frame is longer.
    exact,
  };

  /// Throws RunError for CUDA without a usable GPU.
  static std::unique_ptr<Queue> create(Backend backend);

  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  virtual ~Queue() = default;

  Backend backend() const { return backend_; }
  bool on_gpu() const { return backend_ == Backend::cuda; }
  virtual CUstream_st* stream() const { return nullptr; }

  /// The MPI ranks that share this queue's job.
  Ranks& ranks() const { return *ranks_; }
  void share_among(Ranks& ranks) { ranks_ = &ranks; }

  /// Allocates zeroed memory on this back end. Prefer Buffer, which owns it.
  void* allocate(std::size_t bytes);
  void release(void* memory, std::size_t bytes) noexcept;

  /// The bytes that all queues of a back end have allocated.
  static double bytes_held(Backend backend);

  virtual void zero(void* memory, std::size_t bytes) = 0;
  virtual void upload(void* to, const void* from_host, std::size_t bytes) = 0;
  virtual void download(void* to_host, const void* from, std::size_t bytes) = 0;

  /// A synchronous copy between the host and the back end, in either direction, timed as a stage of this
  /// name.
  virtual void copy(const char* name, void* to, const void* from, std::size_t bytes);

  /// Copies to host memory that the queue owns, pinned for a GPU. It is valid until the next call.
  virtual const void* read_back(const void* from, std::size_t bytes) = 0;

  /// The pinned memory that `read_back` uses, for copies of the caller's own. Null on the CPU.
  virtual void* staging(std::size_t /*bytes*/) { return nullptr; }

  /// The size of the device scratch memory that holds a reduction's result.
  static constexpr std::size_t scratch_bytes = 2048;
  virtual void* scratch() { return nullptr; }

  /// Returns when all work is done. Throws RunError if any of it failed.
  virtual void wait() {}

  [[nodiscard]] Scope measure(const Stage& stage) { return {*this, stage, on_gpu()}; }
  [[nodiscard]] Scope measure_on_host(const Stage& stage) { return {*this, stage, false}; }

  /// Adds a stage that timed itself on the back end, as part of the last noted launch. Times are in
  /// milliseconds.
  void add_stage(const Stage& stage, double milliseconds, double ended_ago);

  /// The driver loads a kernel, and may compile it, when it is first used. Call this in the open stage before
  /// launching a CUDA function, so that this time is not taken for the kernel's.
  virtual void load_kernel(const void* /*function*/) {}
  virtual double seconds_loading() const { return 0; }

  /// Records what the open stage launches. Given a CUDA function, it looks up its registers and occupancy.
  void note_launch(const KernelFacts& facts, const void* function = nullptr);

  /// Adds work that was counted afterwards to the open frame's last stage of that name.
  void add_work(const Stage& work);

  /// The launch shape for the open stage's kernel. The kernel's name must outlive the queue.
  LaunchShape choose_shape(const char* kernel, LaunchShape default_shape);
  LaunchShapes& shapes() { return shapes_; }

  /// Runs instrumentation work, and leaves it out of the timeline. With timing off, it is not run at all.
  void run_untimed(const std::function<void()>& work);

  void set_timing(Timing timing);

  /// Is called as each stage begins. What it returns is destroyed when the stage ends.
  using StageObserver = std::function<std::shared_ptr<void>(const Stage&)>;
  void observe_stages(StageObserver observer) { observer_ = std::move(observer); }

  /// Says how far a long task outside the time steps has come, such as post-processing.
  using ProgressObserver = std::function<void(const char* task, double fraction)>;
  void observe_progress(ProgressObserver observer) { progress_observer_ = std::move(observer); }
  void report_progress(const char* task, double fraction) const {
    if (progress_observer_) {
      progress_observer_(task, fraction);
    }
  }

  /// From now on, each frame keeps the spans of its stages, up to this count.
  void keep_spans(std::size_t maximum) { max_spans_ = maximum; }
  static constexpr std::size_t all_spans = ~std::size_t{0};

  /// Closes the frame that the stages since the last call belong to, and returns its number.
  std::int64_t end_frame();

  /// The closed frames whose work has finished. It never waits.
  std::vector<FrameTiming> take_frames();

  /// Forgets all timings, such as those of setting up.
  void clear_timeline();

 protected:
  explicit Queue(Backend backend) : backend_(backend) {}

 private:
  struct Launch {
    KernelFacts facts;
    const void* function = nullptr;
    const char* kernel = "";
  };

  struct Measurement {
    Stage stage;
    Launch launch;
    double began;
    double milliseconds;  ///< The host's measurement, which is used if there are no events.
    bool on_host;
    bool exact;
    CUevent_st* start;
    CUevent_st* stop;
  };

  struct ClosedFrame {
    std::vector<Measurement> measurements;
    double ended;
  };

  double now() const { return 1e3 * (clock_.seconds() - seconds_off_the_record_); }
  CUevent_st* open_stage(const Stage& stage, bool on_device);
  FrameTiming read_frame(const ClosedFrame& closed);

  virtual void* allocate_zeroed(std::size_t bytes) = 0;
  virtual void deallocate(void* memory, std::size_t bytes) noexcept = 0;

  virtual CUevent_st* open_range(const char* /*name*/, bool /*record_event*/) noexcept { return nullptr; }
  virtual CUevent_st* close_range(bool /*record_event*/) noexcept { return nullptr; }
  virtual bool has_happened(CUevent_st* /*event*/) { return true; }

  /// Returns the milliseconds between two CUDA events, and recycles them.
  virtual double retire(CUevent_st* /*start*/, CUevent_st* /*stop*/) { return 0; }
  virtual double between(CUevent_st* /*start*/, CUevent_st* /*stop*/) { return 0; }
  virtual void complete(KernelFacts& /*facts*/, const void* /*function*/) {}

  /// Stalls the device while the host enqueues a stage.
  virtual void delay_launches() noexcept {}

  /// The milliseconds that a pair of events adds to the kernel between them.
  virtual double measure_timer_cost() { return 0; }

  Backend backend_;
  Ranks* ranks_ = &Ranks::alone();
  std::vector<Measurement> open_frame_;
  std::deque<ClosedFrame> closed_frames_;
  Launch open_launch_;
  LaunchShapes shapes_;
  StageObserver observer_;
  ProgressObserver progress_observer_;
  Stopwatch clock_;
  double seconds_off_the_record_ = 0;
  Timing timing_ = Timing::ordinary;
  std::optional<double> timer_cost_;
  std::size_t max_spans_ = 0;
  std::int64_t frames_taken_ = 0;
};

std::unique_ptr<Queue> make_cpu_queue();
std::unique_ptr<Queue> make_cuda_queue();

}  // namespace warpglass
