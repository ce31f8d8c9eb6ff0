#pragma once

// The rules about one kernel, which serve the lab's cases, scenes and profiled programs alike.

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "compute/lab/findings/evidence.hpp"

namespace warpglass::lab {

/// A bottleneck, and the least time that its stages would take without it: 0 if that is unknown.
struct Cause {
  std::string rule;
  std::string what;       ///< A phrase that follows the kernel's name.
  std::string condition;  ///< A phrase for the cured state, such as "at full occupancy".
  double milliseconds_after = 0;
  std::string advice;        ///< A sentence without its full stop, on how to get there.
  bool is_estimate = false;  ///< Whether the time is the likely one, and no bound.
};

/// The flaws that a kernel's launch, code and counters show, and last the limit that bounds it.
std::vector<Cause> kernel_causes(const Evidence& evidence);

// The parts of `kernel_causes`.

using Rule = std::optional<Cause> (*)(const Evidence&);

/// Appends the cause that each rule finds, if any.
void apply_rules(std::initializer_list<Rule> rules, const Evidence& evidence, std::vector<Cause>& causes);

/// The flaws that hardware counters show.
std::vector<Cause> counted_flaws(const Evidence& evidence);

/// The busiest unit, by the counters.
Cause counted_limit(const Evidence& evidence);

/// The flaws that the compiler's report shows, for a kernel without counters.
std::vector<Cause> compiled_flaws(const Evidence& evidence);

}  // namespace warpglass::lab
