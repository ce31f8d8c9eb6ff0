#include "compute/lab/report/html.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/lab/kernel/kernel_file.hpp"
#include "compute/lab/report/charts.hpp"
#include "compute/lab/report/source_diff.hpp"
#include "compute/lab/report/text.hpp"

namespace warpglass::lab {
namespace {

std::string comparison_html(const Case& each, const std::string& comparison, const Report& report) {
  const std::vector<const VariantResult*> variants = each.shown(comparison);
  std::string html = html_element("h3", comparison) + bar_chart(variants, {}) + "\n";
  for (const VariantResult* variant : variants) {
    html += "<details>" + html_element("summary", variant->short_name) + variant_html(*variant, report);
    if (const VariantResult* before = each.find(comparison, variant->follows);
        before != nullptr && !variant->source.empty()) {
      html += html_element("p", "The source, against “" + before->short_name + "”:") +
              diff_html(source_diff(before->source, variant->source));
    } else {
      html += html_element("pre", variant->source);
    }
    html += "</details>\n";
  }
  for (const Limits& limits : report.limits) {
    // A user's kernel is detailed as written, and not in every launch shape.
    const VariantResult* written = each.find(comparison, as_written);
    if (const auto points =
            roofline_points(written != nullptr ? std::vector{written} : variants, limits.backend);
        !points.empty()) {
      html += fmt::format("<details{}>{}{}</details>\n", each.comparisons().size() == 1 ? " open" : "",
                          html_element("summary", "Roofline of " + limits.device),
                          roofline_chart(points, limits, {}));
    }
  }
  return html;
}

std::string case_html(const Case& each, const Report& report) {
  std::string html =
      html_element("h2", each.name) + html_element("blockquote", each.question) + list_html(each.findings);
  for (const std::string& comparison : each.comparisons()) {
    html += comparison_html(each, comparison, report);
  }
  for (const SizeSweep& sweep : each.sweeps) {
    html += "<p>" + sweep_chart(sweep, {}) + "</p>\n";
  }
  for (const HeatMap& map : each.heat_maps) {
    html += "<p>" + heat_map_chart(map, {}) + "</p>\n";
  }
  for (const Picture& picture : each.pictures) {
    html += fmt::format("<figure><img alt=\"{}\" src=\"data:image/png;base64,{}\">{}</figure>\n",
                        markup_text(picture.title), markup_text(picture.png_base64),
                        html_element("figcaption", picture.title));
  }
  return html;
}

std::string kernel_text(const StageTiming& stage) {
  const KernelFacts& kernel = stage.kernel;
  std::string text = fmt::format("{} has {} registers and {} bytes of local memory a thread", stage.name,
                                 kernel.registers, kernel.local_bytes);
  if (kernel.blocks > 0) {
    text += fmt::format(
        ", and {} of shared memory a block. It launches {:.0f} blocks of {} threads, and a multiprocessor "
        "holds {} of them",
        with_prefix(kernel.shared_bytes, "B"), kernel.blocks, kernel.block_threads, kernel.resident_blocks);
  }
  return text + (kernel.active_lanes > 0
                     ? ". " + percent_text(kernel.active_lanes) + " of its lanes are active."
                     : ".");
}

}  // namespace

std::string html_element(const char* name, std::string_view text) {
  return text.empty() ? "" : fmt::format("<{0}>{1}</{0}>\n", name, markup_text(text));
}

std::string html_page(std::string_view title, const std::string& body) {
  constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.45 sans-serif; color: #1b1f27; background: #fff; max-width: 940px; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 2em; border-bottom: 1px solid #c9ced8; }
svg, img { max-width: 100%; height: auto; }
pre { font-size: 12px; overflow-x: auto; background: #f6f7f9; padding: 0.6em; }
figure { display: inline-block; vertical-align: top; width: 440px; margin: 0.5em 1em 0.5em 0; font-size: 13px; }
summary { cursor: pointer; }
details > :not(summary) { margin-left: 1.2em; }
</style>
)";
  return head + html_element("title", title) + "</head>\n<body>\n" + html_element("h1", title) + body +
         "</body>\n</html>\n";
}

std::string list_html(const std::vector<std::string>& items) {
  std::string html;
  for (const std::string& item : items) {
    html += html_element("li", item);
  }
  return html.empty() ? "" : "<ul>\n" + html + "</ul>\n";
}

std::string variant_html(const VariantResult& variant, const Report& report) {
  std::vector<std::string> facts(variant.findings.size());
  std::transform(variant.findings.begin(), variant.findings.end(), facts.begin(),
                 [](const Finding& finding) { return finding.text; });
  if (variant.ran()) {
    facts.push_back(fmt::format("{} on {}: {}.", estimate_text(variant.time), variant.device,
                                stages_text(variant, report)));
  } else {
    facts.push_back("Not measured: " + variant.skipped + ".");
    if (variant.has_time()) {
      facts.insert(
          facts.begin(),
          fmt::format("These figures were recorded on {}, and not on this computer: {}, with {}.",
                      variant.recorded_on, duration_text(variant.time.median), stages_text(variant, report)));
    }
  }
  if (variant.baseline) {
    facts.push_back(fmt::format("The baseline took {}: this is {}.", duration_text(variant.baseline->median),
                                verdict(variant.time, *variant.baseline)));
  }
  if (variant.matches) {
    facts.push_back((*variant.matches ? "The result agrees: " : "The result is wrong: ") + variant.check +
                    ".");
  }
  for (const StageTiming& stage : variant.frame.stages) {
    if (stage.kernel.registers > 0) {
      facts.push_back(kernel_text(stage));
    }
  }
  return html_element("p", variant.change) + list_html(facts);
}

std::string report_to_html(const Report& report) {
  std::string html = html_element(
      "p", fmt::format("Each time is a median, with {} caches. Whiskers run from the 10th to the "
                       "90th percentile. The measured limits:",
                       report.cold ? "cold" : "warm"));
  for (const Limits& limits : report.limits) {
    html += html_element("pre", limits_text(limits));
  }
  html += report.quick
              ? html_element("p",
                             "This was only a check of the results, on small cases. It says little of speed.")
              : "";
  for (const Case& each : report.cases) {
    html += case_html(each, report);
  }
  return html_page("Warpglass lab report", html);
}

}  // namespace warpglass::lab
