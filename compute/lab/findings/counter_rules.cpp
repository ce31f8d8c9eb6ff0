// The rules that read hardware counters. Each works out how busy the GPU's units would be without a flaw.

#include <fmt/format.h>

#include <optional>

#include "compute/core/text.hpp"
#include "compute/lab/findings/kernel_rules.hpp"

namespace warpglass::lab {
namespace {

using Unit = UnitTimes::Unit;

constexpr double sector_bytes = 32;

/// A kernel whose busiest unit works for less of the time than this mostly waits for latency.
constexpr double latency_bound = 0.35;

/// The most of its time for which a good kernel keeps its busiest unit working.
constexpr double best_utilization = 0.85;

/// The stage's time with its units this busy, but no less than `min_share` of it. Nothing if the busiest unit
/// hardly gains. A stage that mostly waits for latency will go on doing so, though less.
std::optional<double> time_with(const Evidence& e, const UnitTimes& after, double min_share) {
  if (after.longest() > 0.8 * e.busy.longest()) {
    return std::nullopt;
  }
  const double utilization = std::max(e.utilization(), std::min(2.5 * e.utilization(), best_utilization));
  return std::max({after.longest() / utilization, min_share * e.stage.milliseconds,
                   launch_milliseconds(e.stage, e.limits)});
}

std::optional<Cause> with_time(Cause cause, std::optional<double> milliseconds) {
  cause.milliseconds_after = milliseconds.value_or(0);
  cause.is_estimate = true;
  return milliseconds ? std::optional(cause) : std::nullopt;
}

std::optional<Cause> uncoalesced(const Evidence& e) {
  const Counters& c = e.stage.counters;
  const double used = c.sectors > 0 ? c.requested_bytes / (sector_bytes * c.sectors) : 0;
  if (used == 0 || used > 0.6) {
    return std::nullopt;
  }
  UnitTimes after = e.busy;
  after[Unit::memory] *= std::min(1.0, c.requested_bytes / std::max(1.0, c.memory_bytes));
  after[Unit::cache] *= std::min(1.0, c.requested_bytes / std::max(1.0, c.cache_bytes));
  after[Unit::load_store] *= used;
  const double sectors = c.sectors / std::max(1.0, c.requests);
  return with_time(
      {"uncoalesced",
       fmt::format("is not coalesced: a warp's request touches {} sectors where {} would do, so it "
                   "uses {} of the bytes that it moves",
                   factor_text(sectors), factor_text(used * sectors), percent_text(used)),
       "with coalesced accesses", 0, "Let neighbouring threads (threadIdx.x) use neighbouring addresses"},
      time_with(e, after, used));
}

std::optional<Cause> divergent(const Evidence& e) {
  const double filled = e.kernel.block_threads > 0 ? e.kernel.block_threads / (warp * e.warps_in_block()) : 1;
  const double lanes = e.stage.counters.active_lanes() / filled;
  if (lanes == 0 || lanes > 0.75) {
    return std::nullopt;
  }
  UnitTimes after = e.busy;
  for (const auto unit : {Unit::load_store, Unit::issue, Unit::doubles, Unit::special}) {
    after[unit] *= lanes;
  }
  return with_time(
      {"divergence", fmt::format("diverges: {} of a warp's lanes are active", percent_text(lanes)),
       "with no thread idle", 0,
       "Give the 32 threads of a warp items that take the same branches and as many turns of a loop"},
      time_with(e, after, lanes));
}

std::optional<Cause> local_traffic(const Evidence& e) {
  const Counters& c = e.stage.counters;
  const double share = c.local_sectors / std::max(1.0, c.local_sectors + c.sectors);
  if (share < 0.25) {
    return std::nullopt;
  }
  const double global_bytes = sector_bytes * c.sectors;
  UnitTimes after = e.busy;
  after[Unit::memory] *= std::min(1.0, global_bytes / std::max(1.0, c.memory_bytes));
  after[Unit::cache] *= std::min(1.0, global_bytes / std::max(1.0, c.cache_bytes));
  after[Unit::load_store] *= 1 - share;
  // A request to local memory has four sectors. It takes one instruction, or about four with its indexing,
  // and 2.5 is their mean.
  constexpr double instructions_a_sector = 2.5 / 4;
  after[Unit::issue] *= std::max(0.25, 1 - instructions_a_sector * c.local_sectors / c.warp_instructions);
  return with_time(
      {"spills",
       fmt::format("moves {} a launch through local memory, {} of its loads and stores, for spills "
                   "from its {} registers or an array that it indexes at run time",
                   with_prefix(sector_bytes * c.local_sectors / e.stage.launches, "B"), percent_text(share),
                   e.kernel.registers),
       "in registers", 0, "Unroll the loops that index local arrays, or allow more registers"},
      time_with(e, after, 1 - share));
}

std::optional<Cause> double_arithmetic(const Evidence& e) {
  const Counters& c = e.stage.counters;
  const double share = c.double_flops / std::max(1.0, c.double_flops + c.float_flops);
  if (share < 0.05 || e.limits.double_rate <= 0) {
    return std::nullopt;
  }
  // Conversions between float and double occupy the special function unit. With them, and with the longer
  // series of functions in double, about half of the instructions go.
  UnitTimes after = e.busy;
  after[Unit::doubles] = 0;
  after[Unit::special] *= 0.25;
  after[Unit::issue] *= e.busy[Unit::special] > 0.25 * e.busy[Unit::doubles] ? 0.45 : 1;
  std::string what =
      fmt::format("does {} of its arithmetic in double, which is {} times slower here than float",
                  percent_text(share), factor_text(e.limits.float_rate / e.limits.double_rate));
  if (e.kernel.double_line > 0) {
    what += fmt::format(" (a float becomes a double on line {})", e.kernel.double_line);
  }
  return with_time({"doubles", what, "all in float", 0,
                    "If float is precise enough, use it throughout, with an f on each literal and function"},
                   time_with(e, after, 0));
}

/// What the counters say of a unit's load, and what to do about it.
std::pair<std::string, std::string> detail_of(const Evidence& e) {
  const Counters& c = e.stage.counters;
  const auto each = [&](double amount, const char* unit) {
    return with_prefix(amount / e.stage.launches, unit);
  };
  if (c.bank_conflicts > 0.3 * c.shared_wavefronts && e.busy.busiest() == Unit::load_store) {
    return {fmt::format("bank conflicts make {} of its shared memory's cycles",
                        percent_text(c.bank_conflicts / c.shared_wavefronts)),
            "Pad each row of the shared array by one element"};
  }
  if (c.atomic_sectors > 0.1 * c.sectors && e.utilization() < near_limit) {
    return {fmt::format("it makes {:.0f} atomic accesses a launch", c.atomic_sectors / e.stage.launches),
            "Sum within a warp or a block first, and let one thread do the atomic"};
  }
  const std::string work =
      fmt::format("a launch moves {} in memory and {} in L2, and does {}", each(c.memory_bytes, "B"),
                  each(c.cache_bytes, "B"), each(c.float_flops + c.double_flops, "FLOP"));
  if (e.utilization() < latency_bound) {
    return {work, "Its warps wait for results: give each thread several independent items, or wider loads"};
  }
  return {work, ""};
}

}  // namespace

UnitTimes::UnitTimes(const Counters& counters, const Limits& limits) {
  if (counters) {
    times = {counters.memory_bytes / limits.memory_bandwidth,
             counters.cache_bytes / limits.cache_bandwidth,
             counters.load_store_seconds,
             counters.issue_seconds,
             counters.double_seconds,
             counters.tensor_seconds,
             counters.special_seconds};
    std::transform(times.begin(), times.end(), times.begin(), [](double seconds) { return 1e3 * seconds; });
  }
}

const char* UnitTimes::name(Unit unit) {
  constexpr std::array names{"memory bandwidth",
                             "L2 bandwidth",
                             "L1 and shared memory bandwidth",
                             "the instruction rate",
                             "the double rate",
                             "the tensor cores' rate",
                             "the rate of roots, sines and conversions"};
  return names.at(unit);
}

std::vector<Cause> counted_flaws(const Evidence& evidence) {
  std::vector<Cause> causes;
  apply_rules({uncoalesced, divergent, local_traffic, double_arithmetic}, evidence, causes);
  return causes;
}

Cause counted_limit(const Evidence& evidence) {
  const Counters& c = evidence.stage.counters;
  const UnitTimes::Unit unit = evidence.busy.busiest();
  const auto [detail, advice] = detail_of(evidence);
  UnitTimes after = evidence.busy;
  if (unit == Unit::load_store && !advice.empty() && c.shared_wavefronts > 0) {
    after[Unit::load_store] *= 1 - std::min(0.97, c.bank_conflicts / c.shared_wavefronts);
  }
  return {unit <= Unit::load_store ? "bandwidth" : "compute",
          fmt::format("runs at {} of {}: {}", percent_text(evidence.utilization()), UnitTimes::name(unit),
                      detail),
          advice.empty() ? "unless it does less" : "at that limit",
          std::max(after.longest() / (advice.empty() ? 1 : best_utilization),
                   launch_milliseconds(evidence.stage, evidence.limits)),
          advice};
}

}  // namespace warpglass::lab
