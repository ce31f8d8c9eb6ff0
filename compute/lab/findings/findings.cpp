#include "compute/lab/findings/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/lab/findings/kernel_rules.hpp"

namespace warpglass::lab {
namespace {

/// A stage under this fraction of the frame is not the bottleneck.
constexpr double notable_share = 0.2;

/// Applies Amdahl's law to a part of the frame that a fix shortens or removes.
Finding conclude(const Cause& cause, double part, double frame) {
  const double rest = frame - part + std::min(part, cause.milliseconds_after);
  Finding finding{cause.rule, cause.what, part / frame, rest > 0.002 * frame ? frame / rest : 0};
  if (finding.max_gain > 0) {
    finding.text += fmt::format("; {}, {} {} times faster", cause.condition,
                                cause.is_estimate ? "about" : "at most", factor_text(finding.max_gain));
  }
  finding.text += cause.advice.empty() ? "." : ". " + cause.advice + ".";
  finding.seconds = 1e-3 * (frame - rest);
  return finding;
}

/// The stages that a frame could do without, taken together.
struct Overhead {
  double milliseconds = 0;
  double bytes = 0;
  double launches = 0;
  std::vector<std::string> names;

  void add(const StageTiming& stage) {
    milliseconds += stage.milliseconds;
    bytes += stage.bytes;
    launches += stage.launches;
    names.push_back(stage.name);
  }
};

void add_overheads(const FrameTiming& frame, const Limits& limits, double whole,
                   std::vector<Finding>& findings) {
  Overhead transfers;
  Overhead host;
  Overhead kernels;
  double in_tiny_kernels = 0;
  for (const StageTiming& stage : frame.stages) {
    (stage.crosses_bus ? transfers : (stage.on_host ? host : kernels)).add(stage);
    in_tiny_kernels += !stage.crosses_bus && place(stage, limits).limit == Limit::launch
                           ? launch_milliseconds(stage, limits)
                           : 0;
  }
  const auto report = [&](const char* rule, double part, const std::string& what, const char* cure) {
    if (part >= notable_share * whole) {
      const std::string text = fmt::format("{} of this frame is {}", percent_text(part / whole), what);
      findings.push_back(conclude({rule, text, cure}, part, whole));
    }
  };
  report("transfers", transfers.milliseconds,
         fmt::format("{} ({} over the bus at {}, where pinned memory reaches {})", listed(transfers.names),
                     with_prefix(transfers.bytes, "B"),
                     with_prefix(1e3 * transfers.bytes / transfers.milliseconds, "B/s"),
                     with_prefix(limits.pinned_download, "B/s")),
         "without it");
  // A large copy that runs at under half of the pinned rate is of pageable memory.
  const double pinned =
      1e3 * (transfers.bytes / limits.pinned_download + transfers.launches * limits.round_trip_seconds);
  if (transfers.milliseconds > 2 * pinned && transfers.milliseconds - pinned >= notable_share * whole) {
    const std::string what =
        fmt::format("Pageable memory slows {} from {} to {}", listed(transfers.names),
                    with_prefix(1e-3 * pinned, "s"), with_prefix(1e-3 * transfers.milliseconds, "s"));
    findings.push_back(
        conclude({"pageable", what, "with pinned memory", pinned}, transfers.milliseconds, whole));
  }
  report("host", host.milliseconds, fmt::format("{}, on the host, while the GPU waits", listed(host.names)),
         "without it");

  // Launch overhead: the gaps between the stages, and the kernels that take little longer than empty ones.
  const double gaps = whole - frame.milliseconds();

  const double calls = kernels.launches + transfers.launches;
  report("launches", calls > 0 ? gaps + in_tiny_kernels : 0,
         fmt::format("launching and waiting, for {:.0f} {}", calls,
                     calls < 1.5 ? "launch" : "launches and copies"),
         "with that hidden by fusing, batching or a graph");
}

}  // namespace

std::vector<Finding> find_causes(const FrameTiming& frame, const Limits& limits) {
  const double whole = std::max(frame.wall_milliseconds, frame.milliseconds());
  std::vector<Finding> findings;
  if (!(whole > 0)) {
    return findings;
  }
  if (limits.backend == Backend::cuda) {
    add_overheads(frame, limits, whole, findings);
  }
  for (const StageTiming& stage : frame.stages) {
    const Evidence evidence(stage, limits);
    if (stage.milliseconds < notable_share * whole || stage.crosses_bus || evidence.at.limit == Limit::none) {
      continue;
    }
    for (Cause& cause : kernel_causes(evidence)) {
      cause.what = fmt::format("“{}”, {} of this frame, {}", stage.name,
                               percent_text(stage.milliseconds / whole), cause.what);
      findings.push_back(conclude(cause, stage.milliseconds, whole));
    }
  }
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.share > b.share; });
  return findings;
}

std::vector<Finding> find_causes(const StageTiming& untimed) {
  const Limits unknown;
  std::vector<Finding> findings;
  for (const Cause& cause : compiled_flaws({untimed, unknown})) {
    findings.push_back({cause.rule, fmt::format("“{}” {}.", untimed.name, cause.what)});
  }
  return findings;
}

}  // namespace warpglass::lab
