#include "compute/lab/measure/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "compute/core/errors.hpp"
#include "compute/core/text.hpp"
#include "compute/lab/report/excerpts.hpp"

namespace warpglass::lab {
namespace {

/// Compares every `stride`th value. A NaN never agrees.
template <class Expected>
void check(VariantResult& measured, const std::vector<float>& result, std::size_t stride,
           const Expected& expected, Agreement agreement, const std::string& against) {
  double compared = 0;
  double off = 0;
  for (std::size_t i = 0; i < result.size(); i += stride) {
    compared += 1;
    off += std::abs(result[i] - expected(i)) <= agreement.tolerance ? 0 : 1;
  }
  measured.matches = compared > 0 && off <= agreement.share_exempt * compared;
  measured.failed = !*measured.matches;
  const std::string near =
      agreement.tolerance > 0 ? fmt::format("are within {:g} of", agreement.tolerance) : "equal";
  if (!*measured.matches) {
    measured.check = fmt::format("{:.0f} of {:.0f} values differ by more than {:g} from {}", off, compared,
                                 agreement.tolerance, against);
  } else if (off == 0) {
    measured.check = fmt::format("all {} values {} those of {}", count_text(compared), near, against);
  } else {
    measured.check = fmt::format("{:.3f}% of {} values {} those of {}, and rounding may decide up to {:g}%",
                                 100 * (1 - off / compared), count_text(compared), near, against,
                                 100 * agreement.share_exempt);
  }
}

void check(VariantResult& measured, const std::vector<float>& result, const std::vector<float>& other,
           Agreement agreement, const std::string& against) {
  const auto expected = [&](std::size_t i) { return result.size() == other.size() ? other[i] : NAN; };
  check(measured, result, 1, expected, agreement, against);
}

void check_first(VariantResult& measured, const std::vector<float>& result, const Comparison& comparison,
                 const Variant& variant, Workbench& bench) {
  if (comparison.expected) {
    // The stride is coprime with the sides, so that it visits all columns and components.
    const std::size_t stride = 30 * (result.size() / 300'000) + 1;
    check(measured, result, stride, comparison.expected, comparison.agreement, "a separate calculation");
    return;
  }
  const auto again = variant.make();
  run_frame(*again, bench);
  check(measured, result, again->result(), comparison.agreement, "a second run");
}

VariantResult describe(const Comparison& comparison, std::size_t index) {
  const Variant& variant = comparison.variants[index];
  VariantResult measured{
      .comparison = comparison.name,
      .short_name = variant.name,
      .follows = variant.follows.empty() && index > 0 ? comparison.variants[index - 1].name : variant.follows,
      .change = variant.change,
      .backend = variant.backend};
  for (const std::string& source : variant.sources) {
    measured.source += (measured.source.empty() ? "" : "\n") + excerpt(source);
  }
  return measured;
}

/// Reports whether a variant's common belief holds on this hardware.
void judge(const Variant& variant, const VariantResult& measured, Case& into) {
  const VariantResult* before = into.find(measured.comparison, measured.follows);
  if (variant.belief.empty() || before == nullptr || !before->ran() || !measured.ran()) {
    return;
  }
  // Host time drifts between variants, so a difference counts only if the stage times show it too.
  const auto stages = [](const VariantResult& each) {
    const double sum = each.frame.milliseconds();
    return Estimate{sum, sum, sum};
  };
  const int order = compare(measured.time, before->time);
  const bool is_real = order != 0 && order == compare(stages(measured), stages(*before));
  const std::string outcome =
      is_real ? fmt::format("is {}: {} against {}",
                            comparison_text(measured.time, before->time, "“" + before->short_name + "”"),
                            duration_text(measured.time.median), duration_text(before->time.median))
              : fmt::format("is no different from “{}”: their stages take {} and {}", before->short_name,
                            duration_text(stages(measured).median), duration_text(stages(*before).median));
  into.findings.push_back(fmt::format("{}: “{}” {} here. “{}” {}.", measured.comparison, variant.belief,
                                      is_real && order < 0 ? "holds" : "is wrong", measured.short_name,
                                      outcome));
}

/// Reports the range of the comparison's times, and the bottleneck of its first CUDA variant or, without one,
/// its first.
void summarize(const Comparison& comparison, Case& into) {
  constexpr std::size_t causes_named = 2;
  std::vector<const VariantResult*> ran;
  for (const VariantResult& measured : into.variants) {
    if (measured.comparison == comparison.name && measured.ran()) {
      ran.push_back(&measured);
    }
  }
  if (ran.empty()) {
    return;
  }
  const VariantResult* fastest = *std::min_element(
      ran.begin(), ran.end(),
      [](const VariantResult* a, const VariantResult* b) { return a->time.median < b->time.median; });
  if (fastest != ran.front()) {
    into.findings.push_back(
        fmt::format("{}: “{}” is the fastest, at {}, which is {}.", comparison.name, fastest->short_name,
                    duration_text(fastest->time.median),
                    comparison_text(fastest->time, ran.front()->time, "“" + ran.front()->short_name + "”")));
  }
  const auto on_gpu =
      std::find_if(ran.begin(), ran.end(), [](const VariantResult* each) { return each->backend == "cuda"; });
  const VariantResult& asked = on_gpu != ran.end() ? **on_gpu : *ran.front();
  for (std::size_t i = 0; i < std::min(causes_named, asked.findings.size()); ++i) {
    into.findings.push_back(fmt::format("{}: {}", asked.name(), asked.findings[i].text));
  }
}

}  // namespace

std::vector<float> run_comparison(const Comparison& comparison, Workbench& bench, Case& into) {
  std::vector<float> first_result;
  std::string first_name;
  bool has_run_on_gpu = false;
  for (std::size_t index = 0; index < comparison.variants.size(); ++index) {
    const Variant& variant = comparison.variants[index];
    VariantResult& measured = into.variants.emplace_back(describe(comparison, index));
    bench.options().announce(into.name + ", " + measured.name());
    try {
      const auto trial = variant.make();
      // Counters are slow to read, so they are for the program that was asked about, and for Warpglass's own.
      const bool is_first_on_gpu =
          variant.backend == std::string("cuda") && !std::exchange(has_run_on_gpu, true);
      Measurement measurement = measure(*trial, bench, bench.stopping(),
                                        is_first_on_gpu || measured.short_name.starts_with("Warpglass"));
      record(measured, *trial, measurement, bench);
      if (first_name.empty()) {
        check_first(measured, measurement.result, comparison, variant, bench);
        first_result = std::move(measurement.result);
        first_name = variant.name;
      } else {
        check(measured, measurement.result, first_result, comparison.agreement, "“" + first_name + "”");
      }
    } catch (const Unavailable& reason) {
      measured.skipped = reason.what();
    } catch (const RunError& error) {
      measured.skipped = error.what();
      measured.failed = true;
    }
  }

  summarize(comparison, into);
  for (const Variant& variant : comparison.variants) {
    judge(variant, *into.find(comparison.name, variant.name), into);
  }
  return first_result;
}

double crossover(const std::vector<double>& sizes, const std::vector<double>& times,
                 const std::vector<double>& to_beat) {
  std::size_t first = sizes.size();
  while (first > 0 && times[first - 1] < to_beat[first - 1]) {
    --first;
  }
  if (first == sizes.size() || first == 0) {
    return first == 0 && !sizes.empty() ? sizes.front() : 0;
  }
  const double behind = std::log(times[first - 1] / to_beat[first - 1]);
  const double ahead = std::log(to_beat[first] / times[first]);
  return sizes[first - 1] * std::pow(sizes[first] / sizes[first - 1], behind / (behind + ahead));
}

void sweep(const std::string& title, const std::string& unit, const std::vector<int>& sizes,
           const std::vector<SweepSeries>& series_specs, Workbench& bench, Case& into) {
  SizeSweep result{title,
                   {.x_label = unit,
                    .y_label = "Time (ms)",
                    .log_x = true,
                    .log_y = true,
                    .x = {sizes.begin(), sizes.end()}}};
  const StoppingCriterion stopping = bench.stopping().shortened();
  for (const SweepSeries& series_spec : series_specs) {
    bench.options().announce(fmt::format("{}, {}: {}", into.name, title, series_spec.name));
    Series series{series_spec.name};
    try {
      for (const int size : sizes) {
        series.values.push_back(time_frames(*series_spec.make(size), bench, stopping).median);
      }
    } catch (const Unavailable& reason) {
      into.findings.push_back(
          fmt::format("{}: “{}” is not in the sweep: {}.", title, series_spec.name, reason.what()));
      continue;
    }
    result.plot.series.push_back(series);
    const Series& first = result.plot.series.front();
    const double from = result.wins_from.emplace_back(crossover(result.plot.x, series.values, first.values));
    if (result.plot.series.size() > 1) {
      const std::string where =
          from == 0 ? fmt::format("does not beat “{}” at {}", first.name, sizes.back())
                    : fmt::format("beats “{}” from {} {:.0f}", first.name,
                                  from == sizes.front() ? "the smallest size," : "about", from);
      into.findings.push_back(
          fmt::format("{}: “{}” {} {}.", title, series_spec.name, where, lower_case(unit)));
    }
  }
  into.sweeps.push_back(std::move(result));
}

}  // namespace warpglass::lab
