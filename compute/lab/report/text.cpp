#include "compute/lab/report/text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/core/timing/roofline.hpp"

namespace warpglass::lab {
namespace {

std::string interval_text(const Estimate& time) {
  const double reach = std::max(time.high - time.median, time.median - time.low);
  return time.samples > 1 ? fmt::format("±{:.1f}%", 100 * reach / time.median) : "";
}

std::string row_text(const VariantResult& variant, const Report& report) {
  if (!variant.has_time()) {
    return (variant.failed ? "FAILED: " : "skipped: ") + variant.skipped;
  }
  std::string row =
      fmt::format("{:>8} {:>6}  ", duration_text(variant.time.median), interval_text(variant.time));
  row += variant.ran() ? "" : fmt::format("[recorded on {}]  ", variant.recorded_on);
  if (variant.baseline) {
    row += fmt::format("[was {}: {}]  ", duration_text(variant.baseline->median),
                       verdict(variant.time, *variant.baseline));
  }
  return row + (variant.matches == false ? "WRONG: " + variant.check : stages_text(variant, report));
}

}  // namespace

std::string limits_text(const Limits& limits) {
  std::string text = limits.device + "\n";
  for (const LimitField& field : limit_fields) {
    if (field.label != nullptr && limits.*field.member > 0) {
      text += fmt::format("  {:<20}{}\n", field.label, with_prefix(limits.*field.member, field.unit));
    }
  }
  return text;
}

std::string estimate_text(const Estimate& time) {
  return time.samples > 1
             ? fmt::format("{} {}, {} samples", duration_text(time.median), interval_text(time), time.samples)
             : duration_text(time.median) + ", one sample";
}

std::string stages_text(const VariantResult& variant, const Report& report) {
  const Limits* limits = report.limits_of(variant.hardware);
  std::vector<std::string> parts;
  parts.reserve(variant.frame.stages.size());
  for (const StageTiming& stage : variant.frame.stages) {
    parts.push_back(stage.name + " " + duration_text(stage.milliseconds) +
                    (limits != nullptr ? " (" + place(stage, *limits).text() + ")" : ""));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string case_text(const Case& each, const Report& report) {
  std::string text = "\n" + each.name + (each.question.empty() ? "" : ": " + each.question) + "\n";
  for (const std::string& comparison : each.comparisons()) {
    const std::vector<const VariantResult*> variants = each.shown(comparison);
    std::size_t width = 0;
    for (const VariantResult* variant : variants) {
      width = std::max(width, variant->short_name.size());
    }
    text += comparison.empty() ? "\n" : "\n  " + comparison + "\n";
    for (const VariantResult* variant : variants) {
      text += fmt::format("    {:<{}}  {:<6} {}\n", variant->short_name, width, variant->backend,
                          row_text(*variant, report));
    }
  }
  for (const HeatMap& map : each.heat_maps) {
    text += fmt::format("\n  {}\n    {:>16}{:>10}\n", map.title, map.row_label, fmt::join(map.columns, ""));
    for (std::size_t i = 0; i < map.milliseconds.size(); ++i) {
      text += i % map.columns.size() == 0 ? fmt::format("    {:>16}", map.rows[i / map.columns.size()]) : "";
      text += fmt::format("{:>10}", map.milliseconds[i] > 0 ? duration_text(map.milliseconds[i]) : "-");
      text += (i + 1) % map.columns.size() == 0 ? "\n" : "";
    }
  }
  text += each.findings.empty() ? "" : "\n";
  for (const std::string& finding : each.findings) {
    text += "  - " + finding + "\n";
  }
  return printable(text);
}

}  // namespace warpglass::lab
