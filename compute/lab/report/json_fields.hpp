#pragma once

// Each structure lists its keys once, in a `fields` function that a JsonWriter and a JsonReader both go
// through.

#include <nlohmann/json.hpp>

#include "compute/lab/report/json.hpp"

namespace warpglass::lab {

using Json = nlohmann::ordered_json;

/// Reading uses an unordered object, since an ordered one takes quadratic time to parse.
using ReadJson = nlohmann::json;

void fields(auto& io, Counters& counters) {
  for (const CounterField& field : counter_fields) {
    io(field.key, counters.*field.member);
  }
}

void fields(auto& io, KernelFacts& kernel) {
  io("block_threads", kernel.block_threads);
  io("blocks", kernel.blocks);
  io("busy_threads", kernel.busy_threads);
  io("active_lanes", kernel.active_lanes);
  io("registers", kernel.registers);
  io("local_bytes", kernel.local_bytes);
  io("spill_bytes", kernel.spill_bytes);
  io("shared_bytes", kernel.shared_bytes);
  io("resident_blocks", kernel.resident_blocks);
  io("double_line", kernel.double_line);
}

void fields(auto& io, StageTiming& stage) {
  io("name", stage.name);
  io("median_ms", stage.milliseconds);
  io("bytes", stage.bytes);
  io("flops", stage.flops);
  io("double_share", stage.double_share);
  io("launches", stage.launches);
  io("crosses_bus", stage.crosses_bus);
  io("on_host", stage.on_host);
  if (io.reads || stage.kernel.registers > 0) {
    io("kernel", stage.kernel);
  }
  if (io.reads || stage.counters) {
    io("counters", stage.counters);
  }
}

void fields(auto& io, FrameTiming& frame) {
  io("frame", frame.frame);
  io("wall_ms", frame.wall_milliseconds);
  io("stages", frame.stages);
}

void fields(auto& io, SourceLocation& place) {
  io("file", place.source);
  io("line", place.line);
}

void fields(auto& io, Finding& finding) {
  io("rule", finding.rule);
  io("text", finding.text);
  io("share", finding.share);
  io("most_gain", finding.max_gain);
  io("seconds", finding.seconds);
}

void fields(auto& io, Limits& limits) {
  io("device", limits.device);
  for (const LimitField& field : limit_fields) {
    if (io.reads || limits.*field.member > 0) {
      io(field.key, limits.*field.member);
    }
  }
}

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

struct JsonWriter {
  static constexpr bool reads = false;
  Detail detail;
  Json object = Json::object();

  void operator()(const char* key, const auto& value) { object[key] = of(value); }

  static Json of(const std::string& text) { return text.empty() ? Json() : Json(text); }
  static Json of(Backend backend) { return backend_name(backend); }

  template <class T>
  Json of(const std::optional<T>& value) const {
    return value ? of(*value) : Json();
  }

  template <class T>
  Json of(const std::vector<T>& values) const {
    Json list = Json::array();
    for (const T& value : values) {
      list.push_back(of(value));
    }
    return list;
  }

  template <class T>
  Json of(const T& value) const {
    if constexpr (Plain<T>) {
      return value;
    } else {
      JsonWriter inner{detail};
      fields(inner, const_cast<T&>(value));  // a JsonWriter changes nothing
      return std::move(inner.object);
    }
  }
};

/// A key that is missing or null keeps its default.
struct JsonReader {
  static constexpr bool reads = true;
  static constexpr Detail detail = Detail::everything;
  const ReadJson& object;
  std::string path;

  void operator()(const char* key, auto& value) const {
    if (const auto found = object.find(key); found != object.end() && !found->is_null()) {
      JsonReader{*found, path + (path.empty() ? "" : ".") + key}.into(value);
    }
  }

  void require(bool holds, const char* expected) const {
    if (!holds) {
      throw InputError({}, path, std::string("expected ") + expected);
    }
  }

  void into(Backend& backend) const { backend = object == "cuda" ? Backend::cuda : Backend::cpu; }

  template <class T>
  void into(std::optional<T>& value) const {
    into(value.emplace());
  }

  template <class T>
  void into(std::vector<T>& values) const {
    require(object.is_array(), "a list");
    for (const ReadJson& item : object) {
      JsonReader{item, path + "." + std::to_string(values.size())}.into(values.emplace_back());
    }
  }

  template <class T>
  void into(T& value) const {
    if constexpr (std::is_same_v<T, std::string>) {
      require(object.is_string(), "text");
    } else if constexpr (std::is_same_v<T, bool>) {
      require(object.is_boolean(), "true or false");
    } else if constexpr (Plain<T>) {
      require(object.is_number() && object >= 0 && (std::is_floating_point_v<T> || object < 2e9),
              "a number that is not negative");
    } else {
      require(object.is_object(), "an object");
      fields(*this, value);
    }
    if constexpr (Plain<T>) {
      object.get_to(value);
    }
  }
};

/// Parses a document and passes it to `read`. Throws InputError, naming `source`.
template <class Read>
auto read_json(std::string_view text, const std::string& source, const Read& read) {
  try {
    return read(ReadJson::parse(text));
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError({source}, "", "not valid JSON:" + std::string(what.substr(what.find(']') + 1, 200)));
  } catch (const InputError& error) {
    throw InputError({source}, error.diagnostics().front().key, error.diagnostics().front().cause);
  }
}

}  // namespace warpglass::lab
