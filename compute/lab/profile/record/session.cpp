#include "compute/lab/profile/record/session.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "compute/core/files/temporary_folder.hpp"
#include "compute/core/timing/stopwatch.hpp"
#include "compute/lab/profile/record/child_process.hpp"
#include "compute/lab/profile/record/collector.hpp"
#include "compute/recorder/ring.hpp"

namespace warpglass::lab::profiler {
namespace {

using recorder::Ring;

constexpr std::chrono::milliseconds poll_period{4};
constexpr double seconds_between_frames = 0.1;
constexpr double seconds_to_flush = 2;

/// A program that outlives SIGTERM by this many seconds is killed.
constexpr double seconds_to_end = 3;

/// Warpglass's end of one process's ring buffer.
struct RingReader {
  int process_id = 0;
  int index = 0;
  std::shared_ptr<Ring> ring;

  bool is_alive() const { return kill(process_id, 0) == 0; }

  void drain(Collector& collector) const {
    const std::uint64_t head = ring->head.load(std::memory_order_acquire);
    std::vector<std::byte> record;
    for (std::uint64_t at = ring->tail; at < head && head - at <= Ring::capacity;) {
      recorder::RecordHeader header;
      ring->read(at, &header, sizeof(header));
      record.resize(header.bytes);
      ring->read(at + sizeof(header), record.data(), record.size());
      collector.add(index, header.type, record);
      at += sizeof(header) + record.size();
    }
    ring->tail.store(head, std::memory_order_release);
  }
};

std::vector<std::string> settings_for(const SessionOptions& options, const std::string& folder) {
  std::vector<std::string> settings{"CUDA_INJECTION64_PATH=" + options.recorder_path,
                                    "NVTX_INJECTION64_PATH=" + options.recorder_path,
                                    fmt::format("{}={}", recorder::folder_variable, folder)};
  if (options.reads_counters) {
    settings.push_back(fmt::format("{}=1", recorder::counters_variable));
  }
  return settings;
}

class Session {
 public:
  explicit Session(const SessionOptions& options)
      : options_(options), child_(options.command, settings_for(options, folder_.path())) {}

  Recording run() {
    Stopwatch since_frame;
    while (!child_.status()) {
      poll();
      stop_if_due();
      if (options_.on_frame && since_frame.seconds() > seconds_between_frames) {
        since_frame.restart();
        if (const std::optional<FrameTiming> frame = collector_.live().take()) {
          options_.on_frame(*frame);
        }
      }
    }
    Recording recording{options_.command, seconds()};
    flush();
    describe_ending(*child_.status(), recording);
    collector_.finish(origin_, recording);
    return recording;
  }

 private:
  double seconds() const { return 1e-9 * static_cast<double>(recorder::now() - origin_); }

  void open_new_rings() {
    for (const auto& entry : std::filesystem::directory_iterator(folder_.path())) {
      const int process_id = std::atoi(entry.path().filename().c_str());  // 0 for a file that is not ready
      const int file = process_id > 0 ? open(entry.path().c_str(), O_RDWR | O_CLOEXEC) : -1;
      if (file < 0) {
        continue;
      }
      void* memory = mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
      close(file);
      std::filesystem::remove(entry.path());
      if (memory != MAP_FAILED) {
        readers_.push_back({process_id,
                            collector_.add_process(process_id),
                            {static_cast<Ring*>(memory), [](Ring* ring) { munmap(ring, sizeof(Ring)); }}});
      }
    }
  }

  void poll() {
    std::this_thread::sleep_for(poll_period);
    open_new_rings();
    std::erase_if(readers_, [&](const RingReader& reader) {
      const bool has_ended = !reader.is_alive();
      reader.drain(collector_);
      return has_ended;
    });
  }

  /// Collects all the work that has finished in the processes that still run.
  void flush() {
    poll();
    for (const RingReader& reader : readers_) {
      ++reader.ring->flush_requests;
    }
    const auto is_behind = [](const RingReader& reader) {
      return reader.ring->flushes != reader.ring->flush_requests;
    };
    for (const Stopwatch clock;
         clock.seconds() < seconds_to_flush && std::any_of(readers_.begin(), readers_.end(), is_behind);) {
      child_.status();  // a process counts as alive until it is reaped
      poll();
    }
    poll();
  }

  /// Signals each recorded process too, since a shell script passes nothing on.
  void send(int signal) {
    if (!child_.status()) {
      kill(child_.id(), signal);
    }
    for (const RingReader& reader : readers_) {
      if (reader.process_id != child_.id()) {
        kill(reader.process_id, signal);
      }
    }
    kill_time_ = signal == SIGTERM ? std::optional(seconds() + seconds_to_end) : std::nullopt;
  }

  void stop_if_due() {
    if (const auto caught = SignalCatcher::take()) {
      flush();
      if (!caught->is_from_terminal) {
        send(caught->signal);
      }
    } else if (options_.seconds > 0 && seconds() > options_.seconds && !is_out_of_time_) {
      is_out_of_time_ = true;
      flush();
      send(SIGTERM);
    } else if (kill_time_ && seconds() > *kill_time_) {
      send(SIGKILL);
    }
  }

  void describe_ending(int status, Recording& recording) const {
    constexpr int signal_offset = 128;
    if (is_out_of_time_) {
      recording.notes.push_back(fmt::format("The program was stopped after {} s.", options_.seconds));
    } else if (WIFSIGNALED(status)) {
      recording.exit_status = signal_offset + WTERMSIG(status);
      recording.notes.push_back(fmt::format("The program was ended by signal {} ({}).", WTERMSIG(status),
                                            strsignal(WTERMSIG(status))));
    } else if (WEXITSTATUS(status) != 0) {
      recording.exit_status = WEXITSTATUS(status);
      recording.notes.push_back(fmt::format("The program's exit status was {}.", recording.exit_status));
    }
  }

  const SessionOptions& options_;
  TemporaryFolder folder_{"/dev/shm"};
  SignalCatcher signals_;
  std::int64_t origin_ = recorder::now();
  ChildProcess child_;
  Collector collector_;
  std::vector<RingReader> readers_;
  std::optional<double> kill_time_;
  bool is_out_of_time_ = false;
};

}  // namespace

Recording record_program(const SessionOptions& options) {
  return Session(options).run();
}

}  // namespace warpglass::lab::profiler
