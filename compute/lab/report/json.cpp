#include "compute/lab/report/json.hpp"

#include <utility>

#include "compute/core/errors.hpp"
#include "compute/core/timing/roofline.hpp"
#include "compute/io/text_file.hpp"
#include "compute/lab/report/json_fields.hpp"

namespace warpglass::lab {

void fields(auto& io, Estimate& time) {
  io("median_ms", time.median);
  io("low_ms", time.low);
  io("high_ms", time.high);
  io("p10_ms", time.p10);
  io("p90_ms", time.p90);
  io("samples", time.samples);
  io("settled", time.settled);
}

void fields(auto& io, Span& span) {
  io("stage", span.stage);
  io("start_ms", span.start_milliseconds);
  io("ms", span.milliseconds);
  io("on_host", span.on_host);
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

namespace {

constexpr std::size_t largest_report_bytes = 8'000'000;

/// Adds a variant's derived figures, for scripts, and puts its name first.
void enrich(Json& written, const VariantResult& variant, const Limits* limits) {
  Json named{{"name", variant.name()}};
  named.update(written);
  if (!variant.recorded_on.empty()) {
    // What was not measured here stays apart, so that no script or comparison takes it for a measurement.
    named["recorded"] = JsonWriter{}.of(variant.time);
    named["recorded"].update({{"on", variant.recorded_on}, {"wall_ms", named["wall_ms"]}});
    for (const char* key : {"stages", "findings"}) {
      named["recorded"][key] = std::exchange(named[key], Json::array());
    }
    named["samples"] = 0;
  }
  if (!variant.ran()) {
    for (const char* key : {"median_ms", "low_ms", "high_ms", "p10_ms", "p90_ms", "wall_ms"}) {
      named[key] = nullptr;
    }
  }
  if (variant.baseline) {
    named["baseline"]["speedup"] = variant.baseline->median / variant.time.median;
    named["baseline"]["verdict"] = verdict(variant.time, *variant.baseline);
  }
  for (std::size_t i = 0; limits != nullptr && variant.ran() && i < variant.frame.stages.size(); ++i) {
    const RooflinePosition at = place(variant.frame.stages[i], *limits);
    named["stages"][i].update({{"bound_by", limit_name(at.limit)}, {"share_of_limit", at.share}});
  }
  written = std::move(named);
}

/// Fills in a variant from a report that a script has cut down to names and medians, and its recorded
/// figures.
void complete(VariantResult& variant, const ReadJson& written, const std::string& path) {
  if (variant.short_name.empty()) {
    variant.comparison.clear();
    JsonReader{written, path}("name", variant.short_name);
  }
  if (written.contains("recorded")) {
    const JsonReader recorded{written["recorded"], path + ".recorded"};
    recorded.into(variant.time);
    recorded("on", variant.recorded_on);
    recorded("wall_ms", variant.frame.wall_milliseconds);
    recorded("stages", variant.frame.stages);
    recorded("findings", variant.findings);
  }
  if (variant.time.high == 0) {
    variant.time.low = variant.time.high = variant.time.median;
  }
}

Json limits_object(const std::vector<Limits>& limits) {
  Json object{{"cpu", nullptr}, {"cuda", nullptr}};
  for (const Limits& each : limits) {
    object[std::string(backend_name(each.backend))] = JsonWriter{}.of(each);
  }
  return object;
}

Report read_report(const ReadJson& document) {
  const JsonReader root{document, ""};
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
  root("recorded_limits", report.recorded_limits);
  if (report.recorded_limits) {
    report.recorded_limits->backend = Backend::cuda;
  }
  for (std::size_t c = 0; c < report.cases.size(); ++c) {
    for (std::size_t v = 0; v < report.cases[c].variants.size(); ++v) {
      complete(report.cases[c].variants[v], document["cases"][c]["variants"][v],
               "cases." + std::to_string(c) + ".variants." + std::to_string(v));
    }
  }
  for (const Backend backend : {Backend::cuda, Backend::cpu}) {
    std::optional<Limits> limits;
    if (document.contains("limits")) {
      JsonReader{document["limits"], "limits"}(std::string(backend_name(backend)).c_str(), limits);
    }
    if (limits) {
      report.limits.emplace_back(*limits).backend = backend;
    }
  }
  return report;
}

}  // namespace

std::string report_to_json(const Report& report, Detail detail) {
  Json cases = JsonWriter{detail}.of(report.cases);
  for (std::size_t c = 0; c < report.cases.size(); ++c) {
    for (std::size_t v = 0; v < report.cases[c].variants.size(); ++v) {
      const VariantResult& variant = report.cases[c].variants[v];
      enrich(cases[c]["variants"][v], variant, report.limits_of(variant.hardware));
    }
  }
  Json document{
      {"format", report_format}, {"device", report.device}, {"limits", limits_object(report.limits)},
      {"cold", report.cold},     {"quick", report.quick},   {"cases", std::move(cases)}};
  if (report.recorded_limits) {
    document["recorded_limits"] = JsonWriter{}.of(*report.recorded_limits);
  }
  return document.dump(detail == Detail::figures ? 2 : -1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Report report_from_json(std::string_view text, const std::string& source) {
  return read_json(text, source, read_report);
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
