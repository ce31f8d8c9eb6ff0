#include "compute/lab/report/json.hpp"

#include <nlohmann/json.hpp>

#include "compute/core/errors.hpp"
#include "compute/core/timing/roofline.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass::lab {
namespace {

using Json = nlohmann::ordered_json;

/// Reading uses an unordered object, since an ordered one takes quadratic time to parse.
using ReadJson = nlohmann::json;

constexpr std::size_t largest_report_bytes = 8'000'000;

// Each structure lists its keys once, in a `fields` function that a Writer and a Reader both go through.

void fields(auto& io, Estimate& time) {
  io("median_ms", time.median);
  io("low_ms", time.low);
  io("high_ms", time.high);
  io("p10_ms", time.p10);
  io("p90_ms", time.p90);
  io("samples", time.samples);
  io("settled", time.settled);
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
}

void fields(auto& io, Span& span) {
  io("stage", span.stage);
  io("start_ms", span.start_milliseconds);
  io("ms", span.milliseconds);
  io("on_host", span.on_host);
}

void fields(auto& io, Finding& finding) {
  io("rule", finding.rule);
  io("text", finding.text);
  io("share", finding.share);
  io("most_gain", finding.max_gain);
}

void fields(auto& io, VariantResult& variant) {
  io("ladder", variant.comparison);
  io("rung", variant.short_name);
  io("follows", variant.follows);
  io("change", variant.change);
  io("backend", variant.backend);
  io("device", variant.device);
  io("limits", variant.hardware);
  fields(io, variant.time);
  io("matches", variant.matches);
  io("check", variant.check);
  io("skipped", variant.skipped);
  io("failed", variant.failed);
  io("wall_ms", variant.frame.wall_milliseconds);
  io("stages", variant.frame.stages);
  io("findings", variant.findings);
  io("baseline", variant.baseline);
  if (io.detail == Detail::everything) {
    io("source", variant.source);
    io("spans", variant.frame.spans);
  }
}

void fields(auto& io, Series& series) {
  io("name", series.name);
  io("median_ms", series.values);
}

void fields(auto& io, SizeSweep& sweep) {
  io("title", sweep.title);
  io("unit", sweep.plot.x_label);
  io("sizes", sweep.plot.x);
  io("series", sweep.plot.series);
  io("wins_from", sweep.wins_from);
}

void fields(auto& io, HeatMap& map) {
  io("title", map.title);
  io("column_label", map.column_label);
  io("row_label", map.row_label);
  io("columns", map.columns);
  io("rows", map.rows);
  io("median_ms", map.milliseconds);
}

void fields(auto& io, Picture& picture) {
  io("title", picture.title);
  io("png_base64", picture.png_base64);
}

void fields(auto& io, Case& each) {
  io("name", each.name);
  io("question", each.question);
  io("variants", each.variants);
  io("findings", each.findings);
  io("sweeps", each.sweeps);
  io("heat_maps", each.heat_maps);
  if (io.detail == Detail::everything) {
    io("pictures", each.pictures);
  }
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

struct Writer {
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
      Writer inner{detail};
      fields(inner, const_cast<T&>(value));  // a Writer changes nothing
      return std::move(inner.object);
    }
  }
};

/// A key that is missing or null keeps its default.
struct Reader {
  static constexpr bool reads = true;
  static constexpr Detail detail = Detail::everything;
  const ReadJson& object;
  std::string path;

  void operator()(const char* key, auto& value) const {
    if (const auto found = object.find(key); found != object.end() && !found->is_null()) {
      Reader{*found, path + (path.empty() ? "" : ".") + key}.into(value);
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
      Reader{item, path + "." + std::to_string(values.size())}.into(values.emplace_back());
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

/// Adds a variant's derived figures, for scripts, and puts its name first.
void enrich(Json& written, const VariantResult& variant, const Limits* limits) {
  Json named{{"name", variant.name()}};
  named.update(written);
  if (!variant.ran()) {
    for (const char* key : {"median_ms", "low_ms", "high_ms", "p10_ms", "p90_ms", "wall_ms"}) {
      named[key] = nullptr;
    }
  }
  if (variant.baseline) {
    named["baseline"]["speedup"] = variant.baseline->median / variant.time.median;
    named["baseline"]["verdict"] = verdict(variant.time, *variant.baseline);
  }
  for (std::size_t i = 0; limits != nullptr && i < variant.frame.stages.size(); ++i) {
    const RooflinePosition at = place(variant.frame.stages[i], *limits);
    named["stages"][i].update({{"bound_by", limit_name(at.limit)}, {"share_of_limit", at.share}});
  }
  written = std::move(named);
}

/// Fills in a variant from a report that a script has cut down to names and medians.
void complete(VariantResult& variant, const ReadJson& written, const std::string& path) {
  if (variant.short_name.empty()) {
    variant.comparison.clear();
    Reader{written, path}("name", variant.short_name);
  }
  if (variant.time.high == 0) {
    variant.time.low = variant.time.high = variant.time.median;
  }
}

Json limits_object(const std::vector<Limits>& limits) {
  Json object{{"cpu", nullptr}, {"cuda", nullptr}};
  for (const Limits& each : limits) {
    object[std::string(backend_name(each.backend))] = Writer{}.of(each);
  }
  return object;
}

Report read_report(const ReadJson& document) {
  const Reader root{document, ""};
  if (!document.is_object() || !document.contains("cases")) {
    throw InputError({}, "", "this is not what `warpglass bench --json` writes: it has no \"cases\"");
  }
  int format = report_format;
  root("format", format);
  if (format > report_format) {
    throw InputError({}, "format", "this report needs a newer Warpglass");
  }
  Report report;
  root("device", report.device);
  root("cold", report.cold);
  root("quick", report.quick);
  root("cases", report.cases);
  for (std::size_t c = 0; c < report.cases.size(); ++c) {
    for (std::size_t v = 0; v < report.cases[c].variants.size(); ++v) {
      complete(report.cases[c].variants[v], document["cases"][c]["variants"][v],
               "cases." + std::to_string(c) + ".variants." + std::to_string(v));
    }
  }
  for (const Backend backend : {Backend::cuda, Backend::cpu}) {
    std::optional<Limits> limits;
    if (document.contains("limits")) {
      Reader{document["limits"], "limits"}(std::string(backend_name(backend)).c_str(), limits);
    }
    if (limits) {
      report.limits.emplace_back(*limits).backend = backend;
    }
  }
  return report;
}

}  // namespace

std::string report_to_json(const Report& report, Detail detail) {
  Json cases = Writer{detail}.of(report.cases);
  for (std::size_t c = 0; c < report.cases.size(); ++c) {
    for (std::size_t v = 0; v < report.cases[c].variants.size(); ++v) {
      const VariantResult& variant = report.cases[c].variants[v];
      enrich(cases[c]["variants"][v], variant, report.limits_of(variant.hardware));
    }
  }
  const Json document{
      {"format", report_format}, {"device", report.device}, {"limits", limits_object(report.limits)},
      {"cold", report.cold},     {"quick", report.quick},   {"cases", std::move(cases)}};
  return document.dump(detail == Detail::figures ? 2 : -1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Report report_from_json(std::string_view text, const std::string& source) {
  try {
    return read_report(ReadJson::parse(text));
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError({source}, "", "not valid JSON:" + std::string(what.substr(what.find(']') + 1, 200)));
  } catch (const InputError& error) {
    throw InputError({source}, error.diagnostics().front().key, error.diagnostics().front().cause);
  }
}

Report load_report(const std::string& path) {
  return report_from_json(read_text_file(path, "a report", largest_report_bytes), path);
}

std::string json_string(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string limits_to_json(const std::vector<Limits>& limits) {
  return limits_object(limits).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace warpglass::lab
