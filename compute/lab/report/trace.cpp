#include "compute/lab/report/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compute/lab/report/json.hpp"

namespace warpglass::lab {
namespace {

/// Writes the trace as text, since a long run has too many events to hold as a JSON tree.
class Trace {
 public:
  void add_process(const std::string& title, const std::vector<FrameTiming>& frames) {
    ++process_;
    track_ends_ = {};
    name("process_name", 0, title);
    for (const auto& [track, label] :
         {std::pair{frames_track, "frames"}, {host_track, "host"}, {device_track, "device"}}) {
      name("thread_name", track, label);
    }
    std::optional<double> origin;
    for (const FrameTiming& frame : frames) {
      if (frame.spans.empty()) {
        continue;
      }
      const double start = frame.spans.front().start_milliseconds;
      origin = origin.value_or(start);
      double end = start;
      for (const Span& span : frame.spans) {
        slice(span.on_host ? host_track : device_track, span.stage, span.start_milliseconds - *origin,
              span.milliseconds);
        end = std::max(end, span.start_milliseconds + span.milliseconds);
      }
      slice(frames_track, "frame", start - *origin, end - start);
    }
  }

  std::string text() const {
    return fmt::format("{{\"displayTimeUnit\": \"ns\", \"traceEvents\": [\n{}\n]}}\n",
                       fmt::join(events_, ",\n"));
  }

 private:
  static constexpr int frames_track = 1;
  static constexpr int host_track = 2;
  static constexpr int device_track = 3;

  /// Perfetto needs each thread ID to be unique among all processes.
  int thread(int track) const { return 4 * process_ + track; }

  void name(const char* what, int track, const std::string& label) {
    events_.push_back(
        fmt::format(R"({{"ph": "M", "name": "{}", "pid": {}, "tid": {}, "args": {{"name": {}}}}})", what,
                    thread(0), thread(track), json_string(label)));
  }

  /// Adds a slice in whole nanoseconds, starting no earlier than the last one's end: Perfetto drops slices
  /// that overlap.
  void slice(int track, const std::string& label, double start_milliseconds, double milliseconds) {
    const double start = std::max(track_ends_.at(track), std::round(1e6 * start_milliseconds));
    const double duration = std::round(1e6 * milliseconds);
    track_ends_.at(track) = start + duration + 1;
    events_.push_back(
        fmt::format(R"({{"ph": "X", "name": {}, "pid": {}, "tid": {}, "ts": {:.3f}, "dur": {:.3f}}})",
                    json_string(label), thread(0), thread(track), start / 1e3, duration / 1e3));
  }

  int process_ = 0;
  std::array<double, 4> track_ends_{};
  std::vector<std::string> events_;
};

}  // namespace

std::string chrome_trace(const Report& report) {
  Trace trace;
  for (const Case& each : report.cases) {
    for (const VariantResult& variant : each.variants) {
      if (variant.ran()) {
        trace.add_process(each.name + ", " + variant.name(), {variant.frame});
      }
    }
  }
  return trace.text();
}

std::string chrome_trace(const std::string& title, const std::vector<FrameTiming>& frames) {
  Trace trace;
  trace.add_process(title, frames);
  return trace.text();
}

}  // namespace warpglass::lab
