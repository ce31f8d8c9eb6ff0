#include "compute/lab/profile/report/recording_json.hpp"

#include <cmath>
#include <tuple>

#include "compute/lab/report/json_fields.hpp"

namespace warpglass::lab::profiler {

void fields(auto& io, CallSite& site) {
  io("callee", site.callee);
  io("caller", site.caller);
  io("lines", site.lines);
  io("group", site.group);
}

void fields(auto& io, KernelLine& line) {
  fields(io, line.place);
  io("warp_instructions", line.counters.warp_instructions);
  io("thread_instructions", line.counters.thread_instructions);
  io("sectors", line.counters.sectors);
  io("ideal_sectors", line.counters.ideal_sectors);
}

void fields(auto& io, RecordedKernel& kernel) {
  io("name", kernel.name);
  io("facts", kernel.facts);
  io("counters", kernel.counters);
  io("lines", kernel.lines);
}

void fields(auto& io, TracingCost& cost) {
  io("call", cost.call);
  io("launch", cost.launch);
  io("kernel", cost.kernel);
  io("round_trip", cost.round_trip);
}

void fields(auto& io, Recording& recording) {
  io("command", recording.command);
  io("seconds", recording.seconds);
  io("exit_status", recording.exit_status);
  io("notes", recording.notes);
  io("limits", recording.limits);
  io("tracing_cost", recording.tracing_cost);
  io("calls_left_out", recording.calls_left_out);
  io("sites", recording.sites);
  io("kernels", recording.kernels);
  io("range_names", recording.range_names);
}

namespace {

// The many events are rows of numbers.

auto columns(ApiCall& call) {
  return std::tie(call.start, call.end, call.overhead, call.bytes, call.host_address, call.host_hash,
                  call.thread, call.site, call.kind, call.follows_break);
}

auto columns(Activity& work) {
  return std::tie(work.start, work.end, work.size, work.call, work.name, work.stream, work.kind,
                  work.is_pageable, work.is_counted);
}

auto columns(HostSample& sample) {
  return std::tie(sample.time, sample.site, sample.is_blocked, sample.thread);
}

auto columns(RecordedThread& thread) {
  return std::tie(thread.process, thread.id);
}

auto columns(RecordedStream& stream) {
  return std::tie(stream.process, stream.device, stream.id);
}

void tables(Recording& recording, const auto& visit) {
  visit("calls", recording.calls);
  visit("work", recording.work);
  visit("faults", recording.faults);
  visit("ranges", recording.ranges);
  visit("samples", recording.samples);
  visit("threads", recording.threads);
  visit("streams", recording.streams);
}

/// Times keep whole nanoseconds, which makes their text short.
template <class T>
Json cell(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::round(1e9 * value) / 1e9;
  } else {
    return value;
  }
}

}  // namespace

std::string recording_to_json(const Recording& recording) {
  Json document = JsonWriter{}.of(recording);
  tables(const_cast<Recording&>(recording), [&](const char* key, auto& rows) {
    Json& table = document[key] = Json::array();
    for (auto& row : rows) {
      table.push_back(
          std::apply([](auto... values) { return Json::array({cell(values)...}); }, columns(row)));
    }
  });
  return document.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Recording recording_from_json(std::string_view text) {
  return read_json(text, "a recording", [](const ReadJson& document) {
    Recording recording{.limits = {Backend::cuda}};
    JsonReader{document, ""}.into(recording);
    tables(recording, [&](const char* key, auto& rows) {
      for (const ReadJson& row : document.at(key)) {
        std::size_t column = 0;
        std::apply([&](auto&... values) { (row.at(column++).get_to(values), ...); },
                   columns(rows.emplace_back()));
      }
    });
    return recording;
  });
}

}  // namespace warpglass::lab::profiler
