#include "compute/lab/report/report.hpp"

#include <algorithm>
#include <map>

#include "compute/core/text.hpp"

namespace warpglass::lab {

std::vector<std::string> Case::comparisons() const {
  std::vector<std::string> names;
  for (const VariantResult& variant : variants) {
    if (std::find(names.begin(), names.end(), variant.comparison) == names.end()) {
      names.push_back(variant.comparison);
    }
  }
  return names;
}

std::vector<const VariantResult*> Case::shown(const std::string& comparison) const {
  constexpr std::size_t max_shown = 14;
  constexpr int first_kept = 2;
  constexpr int kept = 8;
  std::vector<const VariantResult*> all;
  for (const VariantResult& variant : variants) {
    if (variant.comparison == comparison) {
      all.push_back(&variant);
    }
  }
  if (all.size() > max_shown) {
    const auto rank = [](const VariantResult* variant) {
      return std::pair(variant->matches != true, variant->time.median);
    };
    std::stable_sort(all.begin() + first_kept, all.end(),
                     [&](const VariantResult* a, const VariantResult* b) { return rank(a) < rank(b); });
    all.resize(kept);
  }
  return all;
}

const VariantResult* Case::find(const std::string& comparison, const std::string& short_name) const {
  const auto found = std::find_if(variants.begin(), variants.end(), [&](const VariantResult& each) {
    return each.comparison == comparison && each.short_name == short_name;
  });
  return found == variants.end() ? nullptr : &*found;
}

const Limits* Report::limits_of(std::optional<Backend> hardware) const {
  const auto found = std::find_if(limits.begin(), limits.end(),
                                  [&](const Limits& each) { return each.backend == hardware; });
  if (found != limits.end()) {
    return &*found;
  }
  return hardware == Backend::cuda && recorded_limits ? &*recorded_limits : nullptr;
}

int set_baseline(Report& report, const Report& baseline) {
  std::map<std::pair<std::string, std::string>, Estimate> times;
  for (const Case& old : baseline.cases) {
    for (const VariantResult& variant : old.variants) {
      // Accept times from a picosecond to a few years. No axis could show what lies beyond.
      if (variant.recorded_on.empty() && variant.time.median > 1e-9 && variant.time.median < 1e11) {
        times[{old.name, variant.name()}] = variant.time;
      }
    }
  }
  int paired = 0;
  for (Case& current : report.cases) {
    for (VariantResult& variant : current.variants) {
      const auto found = times.find({current.name, variant.name()});
      variant.baseline = found != times.end() && variant.ran() ? std::optional(found->second) : std::nullopt;
      paired += variant.baseline ? 1 : 0;
    }
  }
  return paired;
}

std::string baseline_mismatch(const Report& baseline, const Report& report) {
  if (!baseline.device.empty() && baseline.device != report.device) {
    return "the baseline was measured on " + in_quotes(baseline.device);
  }
  if (baseline.quick != report.quick) {
    return baseline.quick ? "the baseline was only a check, on smaller cases"
                          : "this is only a check, and the baseline's cases were larger";
  }
  return baseline.cold == report.cold
             ? ""
             : std::string("the baseline's caches were ") + (baseline.cold ? "cold" : "warm");
}

std::string verdict(const Estimate& time, const Estimate& against) {
  const int order = compare(time, against);
  if (order == 0) {
    return "no different";
  }
  const double factor = order < 0 ? against.median / time.median : time.median / against.median;
  return (factor < 1.5 ? percent_text(factor - 1) : factor_text(factor) + " times") +
         (order < 0 ? " faster" : " slower");
}

std::string comparison_text(const Estimate& time, const Estimate& against, const std::string& other) {
  return verdict(time, against) + (compare(time, against) == 0 ? " from " : " than ") + other;
}

std::string duration_text(double milliseconds) {
  return with_prefix(1e-3 * milliseconds, "s");
}

}  // namespace warpglass::lab
