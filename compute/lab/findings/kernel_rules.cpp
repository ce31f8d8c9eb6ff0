#include "compute/lab/findings/kernel_rules.hpp"

#include <fmt/format.h>

#include <optional>

#include "compute/core/text.hpp"
#include "compute/lab/findings/cpu_stage.hpp"

namespace warpglass::lab {
namespace {

/// A sine's rare slow path reserves up to 40 bytes of local memory, at no cost.
constexpr int notable_local_bytes = 64;

constexpr const char* use_whole_warps = "Use blocks of 128 or 256 threads";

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
                 "with that much work, item for item", e.shrunk_to(busy / room),
                 "Give each launch more threads: a thread for each item, or a larger batch"};
  }
  if (e.kernel.blocks < 0.75 * e.limits.processors) {
    return Cause{"little-work",
                 fmt::format("launches {:.0f} blocks for {:.0f} multiprocessors", e.kernel.blocks,
                             e.limits.processors),
                 "spread over all of them", e.shrunk_to(e.kernel.blocks / e.limits.processors),
                 "Split the work into more and smaller blocks"};
  }
  return std::nullopt;
}

/// A kernel whose units are far from busy is held up by starting its many blocks.
double with_whole_warps(const Evidence& e, double filled) {
  constexpr double usual_block = 256;
  if (e.stage.counters && e.utilization() < filled) {
    return e.shrunk_to(e.kernel.block_threads / usual_block);
  }
  return e.stage.counters || e.floor() == 0 ? filled * e.stage.milliseconds : e.floor();
}

std::optional<Cause> idle_threads(const Evidence& e) {
  constexpr double enough = 0.8;
  const double threads = e.kernel.blocks * e.kernel.block_threads;
  // Half-empty warps can keep the instruction units busy.
  if (threads == 0 || e.is_on_roofline()) {
    return std::nullopt;
  }
  const double with_work = e.kernel.busy_threads > 0 ? std::min(1.0, e.kernel.busy_threads / threads) : 1;
  const double of_warps = e.kernel.block_threads / (warp * e.warps_in_block());
  // The spare threads of one block are unavoidable.
  if (std::min(with_work, of_warps) >= enough || (with_work <= of_warps && e.kernel.blocks == 1)) {
    return std::nullopt;
  }
  // A better launch also has fewer blocks to start, and so can gain more than the idle fraction.
  if (with_work <= of_warps) {
    return Cause{
        "idle-threads",
        fmt::format("launches {:.0f} threads, of which {:.0f} have work", threads, e.kernel.busy_threads),
        "with no thread idle", e.floor(), "Launch only as many blocks as cover the items"};
  }
  return Cause{"idle-threads",
               fmt::format("has blocks of {} threads, which fill {} of their warps", e.kernel.block_threads,
                           percent_text(of_warps)),
               "with no thread idle", with_whole_warps(e, of_warps), use_whole_warps};
}

/// Divergence that a kernel has measured itself.
std::optional<Cause> divergence(const Evidence& e) {
  const double lanes = e.kernel.active_lanes;
  if (lanes == 0 || lanes >= 0.8 || e.is_near_limit()) {
    return std::nullopt;
  }
  return Cause{"divergence", fmt::format("diverges: {} of a warp's lanes are active", percent_text(lanes)),
               "with no thread idle", e.shrunk_to(lanes)};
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
      "at full occupancy", e.shrunk_to(share),
      e.kernel.block_threads < 2 * warp ? use_whole_warps
                                        : "Use less of that, with smaller tiles or __launch_bounds__"};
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
               "in registers", e.floor(),
               "Unroll the loops that index local arrays, or allow more registers"};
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
  if (e.is_on_roofline()) {
    return Cause{"bandwidth", "is bound by bandwidth: it " + speed, "unless it moves fewer bytes", e.floor()};
  }
  if (e.limits.backend == Backend::cpu) {
    return Cause{"bandwidth", speed + ": " + explain_cpu_stage(e), "at that limit", e.floor()};
  }
  std::string suspects = "strided or scattered accesses, and data that is read twice";
  if (e.stage.flops == 0) {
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
  if (e.is_on_roofline()) {
    return Cause{"compute", "is bound by arithmetic: it " + speed, "unless it computes less", e.floor()};
  }
  if (e.limits.backend == Backend::cpu) {
    return Cause{"compute", speed + ": " + explain_cpu_stage(e), "at that limit", e.floor()};
  }
  return Cause{"compute",
               speed + ": look at branches, divisions, roots, and operations that wait for each other",
               "at that limit", e.floor()};
}

}  // namespace

void apply_rules(std::initializer_list<Rule> rules, const Evidence& evidence, std::vector<Cause>& causes) {
  for (const Rule rule : rules) {
    if (std::optional<Cause> cause = rule(evidence)) {
      causes.push_back(std::move(*cause));
    }
  }
}

std::vector<Cause> compiled_flaws(const Evidence& evidence) {
  std::vector<Cause> causes;
  apply_rules({spills, doubles}, evidence, causes);
  return causes;
}

std::vector<Cause> kernel_causes(const Evidence& evidence) {
  const bool is_counted = static_cast<bool>(evidence.stage.counters);
  std::vector<Cause> causes;
  apply_rules({little_work, idle_threads, occupancy}, evidence, causes);
  const std::vector<Cause> flaws = is_counted ? counted_flaws(evidence) : compiled_flaws(evidence);
  causes.insert(causes.end(), flaws.begin(), flaws.end());
  if (!is_counted) {
    apply_rules({divergence}, evidence, causes);
  }
  if (!is_counted || evidence.is_on_roofline()) {
    apply_rules({bandwidth, compute}, evidence, causes);
  } else if (flaws.empty() && (evidence.at.limit != Limit::launch || evidence.at.share < near_limit)) {
    causes.push_back(counted_limit(evidence));
  }
  return causes;
}

}  // namespace warpglass::lab
