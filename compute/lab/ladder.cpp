#include "compute/lab/ladder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compute/core/errors.hpp"
#include "compute/core/text.hpp"
#include "compute/lab/excerpts.hpp"

namespace warpglass::lab {
namespace {

/// Compares every `stride`th value. A NaN never agrees.
template <class Expected>
void check(Variant& variant, const std::vector<float>& result, std::size_t stride, const Expected& expected,
           Agreement agreement, const std::string& against) {
  double compared = 0;
  double off = 0;
  for (std::size_t i = 0; i < result.size(); i += stride) {
    compared += 1;
    off += std::abs(result[i] - expected(i)) <= agreement.tolerance ? 0 : 1;
  }
  variant.matches = compared > 0 && off <= agreement.share_exempt * compared;
  variant.failed = !*variant.matches;
  variant.check = fmt::format("{:.0f} of {:.0f} values differ by more than {:g} from {}", off, compared,
                              agreement.tolerance, against);
}

void check(Variant& variant, const std::vector<float>& result, const std::vector<float>& other,
           Agreement agreement, const std::string& against) {
  const auto expected = [&](std::size_t i) { return result.size() == other.size() ? other[i] : NAN; };
  check(variant, result, 1, expected, agreement, against);
}

void check_first(Variant& variant, const std::vector<float>& result, const Ladder& ladder, const Rung& rung,
                 Workbench& bench) {
  if (ladder.expected) {
    // A stride that shares no factor with the sides, so that it visits all columns and components.
    const std::size_t stride = 30 * (result.size() / 300'000) + 1;
    check(variant, result, stride, ladder.expected, ladder.agreement, "a separate calculation");
    return;
  }
  const auto again = rung.make();
  run_frame(*again, bench);
  check(variant, result, again->result(), ladder.agreement, "a second run");
}

Variant describe(const Ladder& ladder, std::size_t index) {
  const Rung& rung = ladder.rungs[index];
  Variant variant{.ladder = ladder.name,
                  .rung = rung.name,
                  .follows = rung.follows.empty() && index > 0 ? ladder.rungs[index - 1].name : rung.follows,
                  .change = rung.change,
                  .backend = rung.backend};
  for (const std::string& source : rung.sources) {
    variant.source += (variant.source.empty() ? "" : "\n") + excerpt(source);
  }
  return variant;
}

/// Whether folklore about a rung holds on this hardware.
void judge(const Rung& rung, const Variant& variant, Case& into) {
  const Variant* before = into.find(variant.ladder, variant.follows);
  if (rung.belief.empty() || before == nullptr || !before->ran() || !variant.ran()) {
    return;
  }
  // The host's share of a frame drifts between rungs, so a difference counts only if the stages show it too.
  const auto stages = [](const Variant& each) {
    const double sum = each.frame.milliseconds();
    return Estimate{sum, sum, sum};
  };
  const int order = compare(variant.time, before->time);
  const bool is_real = order != 0 && order == compare(stages(variant), stages(*before));
  const std::string outcome =
      is_real ? fmt::format("is {}: {} against {}",
                            comparison(variant.time, before->time, "“" + before->rung + "”"),
                            duration_text(variant.time.median), duration_text(before->time.median))
              : fmt::format("is no different from “{}”: their stages take {} and {}", before->rung,
                            duration_text(stages(variant).median), duration_text(stages(*before).median));
  into.findings.push_back(fmt::format("{}: “{}” {} here. “{}” {}.", variant.ladder, rung.belief,
                                      is_real && order < 0 ? "holds" : "is wrong", variant.rung, outcome));
}

/// The span of the ladder, and what holds back its first CUDA rung or, without one, its first.
void summarize(const Ladder& ladder, Case& into) {
  constexpr std::size_t causes_named = 2;
  std::vector<const Variant*> ran;
  for (const Variant& variant : into.variants) {
    if (variant.ladder == ladder.name && variant.ran()) {
      ran.push_back(&variant);
    }
  }
  if (ran.empty()) {
    return;
  }
  const Variant* fastest = *std::min_element(ran.begin(), ran.end(), [](const Variant* a, const Variant* b) {
    return a->time.median < b->time.median;
  });
  if (fastest != ran.front()) {
    into.findings.push_back(
        fmt::format("{}: “{}” is the fastest, at {}, which is {}.", ladder.name, fastest->rung,
                    duration_text(fastest->time.median),
                    comparison(fastest->time, ran.front()->time, "“" + ran.front()->rung + "”")));
  }
  const auto on_gpu =
      std::find_if(ran.begin(), ran.end(), [](const Variant* each) { return each->backend == "cuda"; });
  const Variant& asked = on_gpu != ran.end() ? **on_gpu : *ran.front();
  for (std::size_t i = 0; i < std::min(causes_named, asked.findings.size()); ++i) {
    into.findings.push_back(fmt::format("{}: {}", asked.name(), asked.findings[i].text));
  }
}

}  // namespace

std::vector<float> climb(const Ladder& ladder, Workbench& bench, Case& into) {
  std::vector<float> first_result;
  std::string first_name;
  for (std::size_t index = 0; index < ladder.rungs.size(); ++index) {
    const Rung& rung = ladder.rungs[index];
    Variant& variant = into.variants.emplace_back(describe(ladder, index));
    bench.options().announce(into.name + ", " + variant.name());
    try {
      const auto trial = rung.make();
      Measurement measurement = measure(*trial, bench, bench.patience());
      record(variant, *trial, measurement, bench);
      if (first_name.empty()) {
        check_first(variant, measurement.result, ladder, rung, bench);
        first_result = std::move(measurement.result);
        first_name = rung.name;
      } else {
        check(variant, measurement.result, first_result, ladder.agreement, "“" + first_name + "”");
      }
    } catch (const Unavailable& reason) {
      variant.skipped = reason.what();
    } catch (const RunError& error) {
      variant.skipped = error.what();
      variant.failed = true;
    }
  }

  summarize(ladder, into);
  for (const Rung& rung : ladder.rungs) {
    judge(rung, *into.find(ladder.name, rung.name), into);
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
           const std::vector<Contender>& contenders, Workbench& bench, Case& into) {
  Sweep result{title,
               {.x_label = unit,
                .y_label = "Time (ms)",
                .log_x = true,
                .log_y = true,
                .x = {sizes.begin(), sizes.end()}}};
  const Patience patience = bench.patience().hurried();
  for (const Contender& contender : contenders) {
    bench.options().announce(fmt::format("{}, {}: {}", into.name, title, contender.name));
    Series series{contender.name};
    try {
      for (const int size : sizes) {
        series.values.push_back(time_frames(*contender.make(size), bench, patience).median);
      }
    } catch (const Unavailable& reason) {
      into.findings.push_back(
          fmt::format("{}: “{}” is not in the sweep: {}.", title, contender.name, reason.what()));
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
      into.findings.push_back(fmt::format("{}: “{}” {} {}.", title, contender.name, where, lower_case(unit)));
    }
  }
  into.sweeps.push_back(std::move(result));
}

}  // namespace warpglass::lab
