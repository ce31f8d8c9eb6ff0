#include "compute/lab/cases/recorded_figures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/lab/report/excerpts.hpp"
#include "compute/lab/report/json.hpp"

namespace warpglass::lab {
namespace {

constexpr const char* recorded_gpu = "an H100";

const Report& recorded_report() {
  static const Report report = report_from_json(excerpt("lab/h100.json"), "h100.json");
  return report;
}

/// Whether a sentence of a case names one of its CUDA variants.
bool is_about_cuda(const std::string& finding, const Case& recorded) {
  return std::any_of(recorded.variants.begin(), recorded.variants.end(), [&](const VariantResult& variant) {
    return variant.backend == "cuda" && finding.starts_with(variant.comparison + ": ") &&
           (finding.starts_with(variant.name() + ": ") ||
            finding.find("“" + variant.short_name + "”") != std::string::npos);
  });
}

}  // namespace

Limits recorded_limits() {
  return *recorded_report().limits_of(Backend::cuda);
}

void add_recorded_figures(Case& measured) {
  const std::vector<Case>& cases = recorded_report().cases;
  const auto recorded =
      std::find_if(cases.begin(), cases.end(), [&](const Case& each) { return each.name == measured.name; });
  if (recorded == cases.end()) {
    return;
  }
  // A comparison that is smaller without a GPU has another name, and so the recorded one stands beside it.
  const std::vector<std::string> own = measured.comparisons();
  const auto is_unrecorded = [&](const VariantResult& variant) {
    return variant.backend == "cuda" && recorded->find(variant.comparison, variant.short_name) == nullptr;
  };
  for (VariantResult& variant : measured.variants) {
    const auto same =
        std::find_if(recorded->variants.begin(), recorded->variants.end(), [&](const VariantResult& each) {
          return each.short_name == variant.short_name &&
                 (each.comparison == variant.comparison ||
                  (is_unrecorded(variant) &&
                   std::find(own.begin(), own.end(), each.comparison) == own.end()));
        });
    if (variant.backend == "cuda" && same != recorded->variants.end() && same->ran()) {
      variant.comparison = same->comparison;
      variant.recorded_on = recorded_gpu;
      variant.hardware = same->hardware;
      variant.time = same->time;
      variant.frame = same->frame;
      variant.findings = same->findings;
    }
  }
  for (const std::string& finding : recorded->findings) {
    if (is_about_cuda(finding, *recorded)) {
      measured.findings.push_back(fmt::format("{} (Recorded on {}.)", finding, recorded_gpu));
    }
  }
}

}  // namespace warpglass::lab
