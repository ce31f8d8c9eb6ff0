#include "compute/lab/findings/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "compute/core/math/host_device.hpp"
#include "compute/core/text.hpp"
#include "compute/core/timing/roofline.hpp"

namespace warpglass::lab {
namespace {

constexpr int warp = 32;

/// A stage under this fraction of the frame is not the bottleneck.
constexpr double notable_share = 0.2;

/// Above this fraction of a hardware limit, the limit explains a stage, and flaws in its launch do not.
constexpr double near_limit = 0.6;

/// A sine's rare slow path reserves up to 40 bytes of local memory, at no cost.
constexpr int notable_local_bytes = 64;

/// A bottleneck, and the least time that its stages would take without it: 0 if that is unknown.
struct Cause {
  const char* rule;
  std::string what;
  const char* cure;
  double milliseconds_after = 0;
};

/// Applies Amdahl's law to a part of the frame that a fix shortens or removes.
Finding conclude(const Cause& cause, double part, double frame) {
  const double rest = frame - part + std::min(part, cause.milliseconds_after);
  Finding finding{cause.rule, cause.what, part / frame, rest > 0.002 * frame ? frame / rest : 0};
  if (finding.max_gain > 0) {
    finding.text += fmt::format("; {}, at most {} times faster", cause.cure, factor_text(finding.max_gain));
  }
  finding.text += ".";
  return finding;
}

/// What a rule about one kernel may look at.
struct Evidence {
  const StageTiming& stage;
  const KernelFacts& kernel;
  const Limits& limits;
  RooflinePosition at;

  bool is_near_limit() const { return at.share >= near_limit && at.limit != Limit::launch; }
  double warps_in_block() const { return divide_rounding_up(kernel.block_threads, warp); }

  /// The stage's time if it shrank to this fraction, but no further than the roofline allows.
  double shrunk_to(double share) const {
    return std::max({share * stage.milliseconds, at.floor_milliseconds, launch_milliseconds(stage, limits)});
  }

  /// The stage's time on the roofline, if its work is counted.
  double floor() const { return stage.flops > 0 || stage.bytes > 0 ? shrunk_to(0) : 0; }
};

std::optional<Cause> little_work(const Evidence& e) {
  const double threads = e.kernel.blocks * e.kernel.block_threads;
  const double busy = e.kernel.busy_threads > 0 ? e.kernel.busy_threads : threads;
  const double room = e.limits.processors * e.limits.threads_per_processor;
  if (threads == 0 || e.is_near_limit()) {
    return std::nullopt;
  }
  if (busy < room / 3) {
    return Cause{"little-work",
                 fmt::format("has work for {:.0f} threads, and this GPU holds {:.0f} at once", busy, room),
                 "with that much work, item for item", e.shrunk_to(busy / room)};
  }
  if (e.kernel.blocks < 0.75 * e.limits.processors) {
    return Cause{"little-work",
                 fmt::format("launches {:.0f} blocks for {:.0f} multiprocessors", e.kernel.blocks,
                             e.limits.processors),
                 "spread over all of them", e.shrunk_to(e.kernel.blocks / e.limits.processors)};
  }
  return std::nullopt;
}

std::optional<Cause> idle_threads(const Evidence& e) {
  constexpr double enough = 0.8;
  const double threads = e.kernel.blocks * e.kernel.block_threads;
  if (threads == 0 || e.is_near_limit()) {
    return std::nullopt;
  }
  const double with_work = e.kernel.busy_threads > 0 ? std::min(1.0, e.kernel.busy_threads / threads) : 1;
  const double of_warps = e.kernel.block_threads / (warp * e.warps_in_block());
  const double together = e.kernel.active_lanes > 0 ? e.kernel.active_lanes : 1;
  const double worst = std::min({with_work, of_warps, together});
  // The spare threads of one block are unavoidable.
  if (worst >= enough || (worst == with_work && e.kernel.blocks == 1)) {
    return std::nullopt;
  }
  std::string what = fmt::format("diverges: {} of a warp's lanes are active", percent_text(together));
  if (worst == with_work) {
    what = fmt::format("launches {:.0f} threads, of which {:.0f} have work", threads, e.kernel.busy_threads);
  } else if (worst == of_warps) {
    what = fmt::format("has blocks of {} threads, which fill {} of their warps", e.kernel.block_threads,
                       percent_text(of_warps));
  }
  // A better launch also has fewer blocks to start, and so can gain more than the idle fraction.
  return Cause{"idle-threads", what, "with no thread idle",
               worst == together ? e.shrunk_to(together) : e.floor()};
}

std::string what_limits_occupancy(const Evidence& e) {
  // Registers and shared memory are allocated in coarse units, so the occupancy limit is met a little early.
  constexpr double full = 0.85;
  const double with_one_more = e.kernel.resident_blocks + 1;
  if (with_one_more * e.kernel.shared_bytes > full * e.limits.shared_bytes_per_processor) {
    return fmt::format("{} of shared memory a block", with_prefix(e.kernel.shared_bytes, "B"));
  }
  if (with_one_more * warp * e.warps_in_block() * e.kernel.registers >
      full * e.limits.registers_per_processor) {
    return fmt::format("{} registers a thread", e.kernel.registers);
  }
  return fmt::format("blocks of only {} threads", e.kernel.block_threads);
}

std::optional<Cause> occupancy(const Evidence& e) {
  constexpr double enough = 0.35;
  const double share = e.kernel.resident_blocks * warp * e.warps_in_block() / e.limits.threads_per_processor;
  const bool has_more_blocks = e.kernel.blocks > e.kernel.resident_blocks * e.limits.processors;
  if (share == 0 || share >= enough || !has_more_blocks || e.is_near_limit()) {
    return std::nullopt;
  }
  return Cause{
      "occupancy",
      fmt::format("runs at {} occupancy, held down by {}, so few warps can hide each other's latency",
                  percent_text(share), what_limits_occupancy(e)),
      "at full occupancy", e.shrunk_to(share)};
}

std::optional<Cause> spills(const Evidence& e) {
  if ((e.kernel.spill_bytes == 0 && e.kernel.local_bytes < notable_local_bytes) || e.is_near_limit()) {
    return std::nullopt;
  }
  return Cause{"spills",
               e.kernel.spill_bytes > 0
                   ? fmt::format("spills {} bytes a thread from its {} registers to local memory",
                                 e.kernel.spill_bytes, e.kernel.registers)
                   : fmt::format("keeps {} bytes a thread in local memory, for spilled registers or an array "
                                 "that it indexes at run time",
                                 e.kernel.local_bytes),
               "in registers", e.floor()};
}

std::optional<Cause> doubles(const Evidence& e) {
  constexpr double mostly = 0.9;
  if (e.stage.double_share == 0 || e.at.limit == Limit::launch ||
      (e.is_near_limit() && e.at.limit != Limit::double_rate)) {
    return std::nullopt;
  }
  StageTiming in_float = e.stage;
  in_float.double_share = 0;
  const double floor =
      e.stage.flops > 0 || e.stage.bytes > 0 ? place(in_float, e.limits).floor_milliseconds : 0;
  const double slowness = e.limits.double_rate > 0 ? e.limits.float_rate / e.limits.double_rate : 0;
  std::string what = e.stage.double_share >= mostly ? "computes in double"
                                                    : fmt::format("does {} of its arithmetic in double",
                                                                  percent_text(e.stage.double_share));
  if (slowness > 0) {
    what += fmt::format(", which is {} times slower here than float", factor_text(slowness));
  }
  if (e.kernel.double_line > 0) {
    what += fmt::format(" (a float becomes a double on line {}: look for a literal with no f)",
                        e.kernel.double_line);
  }
  // On a GPU, FP64 conversions, divisions and functions lose more than the ratio of the FMA rates.
  const bool is_plain =
      e.stage.double_share == 1 && (e.is_near_limit() || (e.limits.backend == Backend::cpu && slowness > 0));
  return Cause{"doubles", what, "all in float",
               is_plain ? std::max(floor, e.stage.milliseconds / slowness) : floor};
}

std::optional<Cause> bandwidth(const Evidence& e) {
  if (e.at.limit != Limit::memory && e.at.limit != Limit::cache) {
    return std::nullopt;
  }
  const std::string speed = fmt::format("moves {}, {} of {} bandwidth",
                                        with_prefix(1e3 * e.stage.bytes / e.stage.milliseconds, "B/s"),
                                        percent_text(e.at.share), limit_name(e.at.limit));
  if (e.is_near_limit()) {
    return Cause{"bandwidth", "is bound by bandwidth: it " + speed, "unless it moves fewer bytes", e.floor()};
  }
  std::string suspects = "strided or scattered accesses, and data that is read twice";
  if (e.limits.backend == Backend::cpu) {
    suspects = "unused vector lanes and threads, " + suspects;
  } else if (e.stage.flops == 0) {
    suspects += ", unless its arithmetic, which is not counted, is the cause";
  } else if (e.at.flop_rate > 0.25 * e.at.share * e.limits.float_rate) {
    suspects = "branches and slow instructions, since its arithmetic is not slight, " + suspects;
  }
  return Cause{"bandwidth", speed + ": look at " + suspects, "at that limit", e.floor()};
}

std::optional<Cause> compute(const Evidence& e) {
  if (e.at.limit != Limit::float_rate && e.at.limit != Limit::double_rate) {
    return std::nullopt;
  }
  const std::string speed = fmt::format("does {}, {} of the {} rate", with_prefix(e.at.flop_rate, "FLOP/s"),
                                        percent_text(e.at.share), limit_name(e.at.limit));
  if (e.is_near_limit()) {
    return Cause{"compute", "is bound by arithmetic: it " + speed, "unless it computes less", e.floor()};
  }
  const char* default_value =
      e.limits.backend == Backend::cuda
          ? "branches, divisions, roots, and operations that wait for each other"
          : "unused vector lanes and threads, and operations that wait for each other";
  return Cause{"compute", fmt::format("{}: look at {}", speed, default_value), "at that limit", e.floor()};
}

constexpr std::array kernel_rules{little_work, idle_threads, occupancy, spills, doubles, bandwidth, compute};

/// "a", "a and b", or "a, b and c".
std::string listed(const std::vector<std::string>& names) {
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    text += (i == 0 ? "" : (i + 1 == names.size() ? " and " : ", ")) + names[i];
  }
  return text;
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
    const Evidence evidence{stage, stage.kernel, limits, place(stage, limits)};
    if (stage.milliseconds < notable_share * whole || stage.crosses_bus || evidence.at.limit == Limit::none) {
      continue;
    }
    for (const auto rule : kernel_rules) {
      if (auto cause = rule(evidence)) {
        cause->what = fmt::format("“{}”, {} of this frame, {}", stage.name,
                                  percent_text(stage.milliseconds / whole), cause->what);
        findings.push_back(conclude(*cause, stage.milliseconds, whole));
      }
    }
  }
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.share > b.share; });
  return findings;
}

std::vector<Finding> find_causes(const StageTiming& untimed) {
  const Limits unknown;
  std::vector<Finding> findings;
  for (const auto rule : {spills, doubles}) {
    if (const auto cause = rule({untimed, untimed.kernel, unknown})) {
      findings.push_back({cause->rule, fmt::format("“{}” {}.", untimed.name, cause->what)});
    }
  }
  return findings;
}

}  // namespace warpglass::lab
