#pragma once

#include <optional>
#include <vector>

namespace warpglass::sweep {

struct Sample {
  double step = 0;
  double value = 0;
};

/// value = limit + c · step^order
struct Convergence {
  double order = 0;
  double limit = 0;
};

/// Richardson extrapolation from the three finest samples, whose steps may be in any ratios. Returns nothing
/// if there are fewer, or if they do not converge monotonically.
std::optional<Convergence> fit_convergence(std::vector<Sample> samples);

}  // namespace warpglass::sweep
