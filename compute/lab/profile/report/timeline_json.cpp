#include "compute/lab/profile/report/timeline_json.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "compute/lab/report/json_fields.hpp"

namespace warpglass::lab::profiler {
namespace {

constexpr std::size_t max_tracks = 10'000;

std::string label_json(const Timeline::Label& label) {
  const std::string place = label.place.line > 0
                                ? fmt::format(R"(, "args": {{"file": {}, "line": {}}})",
                                              json_string(label.place.source), label.place.line)
                                : "";
  return fmt::format(R"("name": {}, "cat": {}{})", json_string(label.name), json_string(label.category),
                     place);
}

Timeline read_timeline(const ReadJson& document) {
  Timeline timeline;
  std::map<std::size_t, Timeline::Track> tracks;
  std::map<std::tuple<std::string, std::string, std::string, int>, int> labels;
  const ReadJson no_arguments = ReadJson::object();
  for (const ReadJson& event : document.at("traceEvents")) {
    const ReadJson& arguments = event.contains("args") ? event["args"] : no_arguments;
    Timeline::Track& track = tracks[std::min(event.value("tid", std::size_t{0}), max_tracks)];
    if (event.at("name") == "thread_name" && event.at("ph") == "M") {
      track.name = arguments.at("name");
    } else if (event.at("ph") == "X") {
      const Timeline::Label label{
          event["name"], event.value("cat", ""), {arguments.value("file", ""), arguments.value("line", 0)}};
      const auto [entry, is_new] = labels.try_emplace(
          {label.name, label.category, label.place.source, label.place.line}, labels.size());
      if (is_new) {
        timeline.labels.push_back(label);
      }
      track.slices.push_back({1e-6 * event.at("ts").get<double>(),
                              1e-6 * std::max(0.0, event.at("dur").get<double>()), entry->second});
    }
  }
  for (auto& [number, track] : tracks) {
    std::stable_sort(track.slices.begin(), track.slices.end(),
                     [](const auto& a, const auto& b) { return a.start < b.start; });
    if (!track.slices.empty()) {
      timeline.tracks.push_back(std::move(track));
    }
  }
  return timeline;
}

}  // namespace

std::string timeline_to_json(const Timeline& timeline, const std::string& title) {
  std::vector<std::string> labels(timeline.labels.size());
  std::transform(timeline.labels.begin(), timeline.labels.end(), labels.begin(), label_json);
  std::string text = fmt::format(
      "{{\"displayTimeUnit\": \"ns\", \"traceEvents\": [\n"
      R"({{"ph": "M", "name": "process_name", "pid": 1, "args": {{"name": {}}}}})",
      json_string(title));
  int thread = 1;
  for (const Timeline::Track& track : timeline.tracks) {
    text += fmt::format(
        ",\n"
        R"({{"ph": "M", "name": "thread_name", "pid": 1, "tid": {}, "args": {{"name": {}}}}})",
        ++thread, json_string(track.name));
    // Slices are whole nanoseconds, and a little short, since Perfetto drops those that overlap by rounding.
    for (const Timeline::Slice& slice : track.slices) {
      const double start = std::round(1e9 * slice.start);
      const double length = std::max(0.0, std::round(1e9 * (slice.start + slice.seconds)) - start - 2);
      text += fmt::format(
          ",\n"
          R"({{"ph": "X", "pid": 1, "tid": {}, "ts": {:.3f}, "dur": {:.3f}, {}}})",
          thread, start / 1e3, length / 1e3, labels[slice.label]);
    }
  }
  return text + "\n]}\n";
}

Timeline timeline_from_json(std::string_view text, const std::string& source) {
  return read_json(text, source, read_timeline);
}

}  // namespace warpglass::lab::profiler
