#include "compute/lab/findings/cpu_stage.hpp"

#include <fmt/format.h>

#include "compute/core/text.hpp"

namespace warpglass::lab {

std::string explain_cpu_stage(const Evidence& evidence) {
  // No vector has more lanes than this, so scalar code can reach this share of a core's peak.
  constexpr double scalar_share = 1.0 / 16;
  const StageTiming& stage = evidence.stage;
  const double threads = std::max(1.0, evidence.limits.processors);
  const double busy =
      evidence.kernel.busy_threads > 0 ? std::clamp(evidence.kernel.busy_threads, 1.0, threads) : threads;
  const double core_peak =
      (stage.double_share > 0.5 ? evidence.limits.double_rate : evidence.limits.float_rate) / threads;
  const double core_rate = 1e3 * stage.flops / stage.milliseconds / busy;

  std::vector<std::string> reasons;
  if (busy < 0.75 * threads) {
    reasons.push_back(fmt::format("it keeps {:.1f} of {:.0f} threads busy", busy, threads));
  }
  if (evidence.at.share * threads / busy >= near_limit) {
    return listed(reasons);
  }
  if (stage.flops == 0) {
    reasons.push_back(fmt::format("a thread spends {} on each byte, and its arithmetic is not counted",
                                  with_prefix(1e-3 * stage.milliseconds * busy / stage.bytes, "s")));
  } else if (core_rate < scalar_share * core_peak) {
    reasons.push_back(
        fmt::format("a thread does {} of its {}, which is no more than code without vectors can do",
                    with_prefix(core_rate, "FLOP/s"), with_prefix(core_peak, "FLOP/s")));
  } else {
    reasons.push_back(
        fmt::format("a thread does {} of its {}, so {} of its multiply-add slots go on other "
                    "instructions, idle lanes and waits for results",
                    with_prefix(core_rate, "FLOP/s"), with_prefix(core_peak, "FLOP/s"),
                    percent_text(1 - std::min(1.0, core_rate / core_peak))));
  }
  return listed(reasons);
}

}  // namespace warpglass::lab
