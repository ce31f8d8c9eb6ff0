// Highway compiles the multiply-add loop once for each instruction set.

#include <unistd.h>

#include <array>
#include <cstring>

#include "compute/core/device/buffer.hpp"
#include "compute/core/device/parallel.hpp"
#include "compute/lab/limits/measure_limits.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/lab/limits/limits_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpglass::lab::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Runs FMAs and returns their flops. Twelve independent chains cover the latency of two units.
template <class T>
double multiply_add(int rounds) {
  constexpr int chains = 12;
  const hn::ScalableTag<T> tag;
  static volatile T unknown = 0.5;  // keeps the compiler from folding the loop
  const auto factor = hn::Set(tag, unknown);
  std::array<hn::Vec<decltype(tag)>, chains> values;
  for (int chain = 0; chain < chains; ++chain) {
    values[chain] = hn::Set(tag, static_cast<T>(chain));
  }
  for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (auto& value : values) {
      value = hn::MulAdd(value, factor, factor);
    }
  }
  auto sum = hn::Zero(tag);
  for (const auto& value : values) {
    sum = sum + value;
  }
  [[maybe_unused]] const volatile T kept = hn::GetLane(sum);
  return 2.0 * chains * hn::Lanes(tag) * rounds;
}

double run_multiply_adds(bool in_double, int rounds) {
  return in_double ? multiply_add<double>(rounds) : multiply_add<float>(rounds);
}

}  // namespace
}  // namespace warpglass::lab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::lab {

HWY_EXPORT(run_multiply_adds);

namespace {

constexpr std::int64_t mebibyte = 1 << 20;

std::int64_t cache_size(int name, std::int64_t if_unknown) {
  const std::int64_t reported = sysconf(name);
  return reported > 0 ? reported : if_unknown;
}

/// A size that exceeds the caches. It is capped, since a virtual machine may report those of a whole server.
std::int64_t beyond_the_caches() {
  const double wanted = std::clamp(4.0 * static_cast<double>(cache_size(_SC_LEVEL3_CACHE_SIZE, 0)),
                                   128.0 * mebibyte, 512.0 * mebibyte);
  return static_cast<std::int64_t>(std::min(wanted, free_host_memory() / 8));
}

double flop_rate(bool in_double) {
  constexpr int rounds = 100'000;
  const int tasks = 4 * cpu_threads();
  const auto run = [&] { return HWY_DYNAMIC_DISPATCH(run_multiply_adds)(in_double, rounds); };
  return tasks * run() /
         best_seconds([&] { parallel_for(tasks, 1, [&](std::int64_t, std::int64_t) { run(); }); });
}

/// The copy bandwidth when each thread copies its own piece `repeats` times.
double copy_rate(std::int64_t piece, int repeats) {
  const auto queue = make_cpu_queue();
  const std::int64_t total = piece * cpu_threads();
  const Buffer<char> memory(*queue, 2 * total);
  const auto copy = [&](std::int64_t begin, std::int64_t /*end*/) {
    char* const mine = memory.data() + 2 * begin;
    for (int i = 0; i < repeats; ++i) {
      std::memcpy(mine + (i % 2) * piece, mine + (1 - i % 2) * piece, piece);
    }
  };
  return 2.0 * static_cast<double>(total) * repeats / best_seconds([&] { parallel_for(total, piece, copy); });
}

}  // namespace

void measure_cpu(Limits& limits) {
  const std::int64_t level_two = cache_size(_SC_LEVEL2_CACHE_SIZE, mebibyte / 2);
  limits.processors = cpu_threads();
  limits.threads_per_processor = 1;
  limits.cache_bytes = static_cast<double>(level_two * cpu_threads());

  limits.memory_bandwidth = copy_rate(beyond_the_caches() / cpu_threads(), 1);
  limits.cache_bandwidth = copy_rate(level_two / 8, 2000);
  limits.float_rate = flop_rate(false);
  limits.double_rate = flop_rate(true);

  // A parallel loop on the CPU always waits for its threads, so launch and round trip are the same.
  constexpr int launches = 200;
  limits.launch_seconds = best_seconds([] {
                            for (int i = 0; i < launches; ++i) {
                              parallel_for(std::max(2, cpu_threads()), 1, [](std::int64_t, std::int64_t) {});
                            }
                          }) /
                          launches;
}

CacheFlush cpu_cache_flush(const Limits& /*limits*/) {
  return [filler = std::vector<char>(beyond_the_caches(), 1)] {
    parallel_for(std::ssize(filler), mebibyte, [&](std::int64_t begin, std::int64_t end) {
      [[maybe_unused]] const void* volatile found = std::memchr(&filler[begin], 0, end - begin);
    });
  };
}

}  // namespace warpglass::lab
#endif
