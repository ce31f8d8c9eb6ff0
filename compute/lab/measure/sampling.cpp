#include "compute/lab/measure/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "compute/core/timing/stopwatch.hpp"
#include "compute/core/timing/timeline.hpp"

namespace warpglass::lab {
namespace {

constexpr int min_converged_samples = 10;
constexpr double settled_share = 0.01;
constexpr std::size_t max_samples = 5000;

/// The rank of the median's lower confidence bound: the most samples below it, at a binomial probability of
/// 2.5% at most.
std::size_t samples_outside(std::size_t count) {
  const auto n = static_cast<double>(count);
  double log_odds = -n * std::log(2.0);  // the probability of exactly k samples below the median
  double odds_of_k_or_fewer = 0;
  for (std::size_t k = 0;; ++k) {
    odds_of_k_or_fewer += std::exp(log_odds);
    if (odds_of_k_or_fewer > 0.025) {
      return k > 0 ? k - 1 : 0;
    }
    log_odds += std::log((n - static_cast<double>(k)) / static_cast<double>(k + 1));
  }
}

}  // namespace

Estimate estimate(std::vector<double> samples) {
  if (samples.empty()) {
    return {};
  }
  std::sort(samples.begin(), samples.end());
  const std::size_t outside = samples_outside(samples.size());
  Estimate result{.median = percentile(samples, 0.5),
                  .low = samples[outside],
                  .high = samples[samples.size() - 1 - outside],
                  .p10 = percentile(samples, 0.1),
                  .p90 = percentile(samples, 0.9),
                  .samples = static_cast<int>(samples.size())};
  result.settled =
      result.samples >= min_converged_samples &&
      std::max(result.high - result.median, result.median - result.low) <= settled_share * result.median;
  return result;
}

Estimate sample(const std::function<double()>& time_once, const StoppingCriterion& stopping) {
  constexpr double milliseconds_beyond_warming = 1000;

  std::vector<double> samples;
  Stopwatch clock;
  if (const double first = time_once(); first > milliseconds_beyond_warming) {
    samples.push_back(first);
  } else {
    for (clock.restart(); 1e-3 * first + clock.seconds() < stopping.warm_up;) {
      time_once();
    }
    clock.restart();
  }

  const auto has_time = [&] {
    return samples.empty() || clock.seconds() < (samples.size() < 3 ? stopping.for_three : stopping.maximum);
  };
  std::size_t next_look = min_converged_samples;
  while (has_time() && samples.size() < max_samples) {
    samples.push_back(time_once());
    if (samples.size() >= next_look && clock.seconds() >= stopping.minimum) {
      if (estimate(samples).settled) {
        break;
      }
      next_look = samples.size() * 5 / 4;
    }
  }
  return estimate(samples);
}

int compare(const Estimate& a, const Estimate& b) {
  constexpr double noticeable = 1.02;
  if (a.high < b.low && noticeable * a.median < b.median) {
    return -1;
  }
  return b.high < a.low && noticeable * b.median < a.median ? 1 : 0;
}

}  // namespace warpglass::lab
