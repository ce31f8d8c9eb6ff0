#include "compute/sweep/convergence.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace warpglass::sweep {

std::optional<Convergence> fit_convergence(std::vector<Sample> samples) {
  std::erase_if(samples, [](const Sample& sample) { return !std::isfinite(sample.value); });
  if (samples.size() < 3) {
    return std::nullopt;
  }
  std::ranges::sort(samples, {}, &Sample::step);
  const auto [fine, middle, coarse] = std::tie(samples[0], samples[1], samples[2]);

  // The ratio of the two changes rises with the order.
  const double observed = (coarse.value - middle.value) / (middle.value - fine.value);
  const auto ratio_at = [near = middle.step / fine.step, far = coarse.step / middle.step](double order) {
    return (std::pow(far, order) - 1) / (1 - std::pow(near, -order));
  };
  double low = 0.05;
  double high = 20;
  if (!(observed > ratio_at(low) && observed < ratio_at(high))) {
    return std::nullopt;
  }
  while (high - low > 1e-12) {
    const double order = (low + high) / 2;
    (ratio_at(order) < observed ? low : high) = order;
  }
  return Convergence{low,
                     fine.value - (middle.value - fine.value) / (std::pow(middle.step / fine.step, low) - 1)};
}

}  // namespace warpglass::sweep
