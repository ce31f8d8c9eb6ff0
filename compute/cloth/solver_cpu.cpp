// Highway compiles this file once for each instruction set, which gives the rows fused multiply-adds.

#include <algorithm>

#include "compute/cloth/linear_system.hpp"
#include "compute/core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/cloth/solver_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpglass::cloth::HWY_NAMESPACE {
namespace {

HWY_INLINE Row row_of(const LinearSystem& system, std::int64_t vertex) {
  return Row::in(system.words, vertex, 1);
}

HWY_FLATTEN DotProducts multiply_rows(const LinearSystem& system, std::int64_t begin, std::int64_t end) {
  DotProducts sums;
  for (std::int64_t i = begin; i < end; ++i) {
    system.iterates[i].multiply(row_of(system, i), system.shared, sums);
  }
  return sums;
}

HWY_FLATTEN void descend_rows(const LinearSystem& system, float step, float carry, std::int64_t begin,
                              std::int64_t end) {
  for (std::int64_t i = begin; i < end; ++i) {
    system.iterates[i].descend(row_of(system, i), step, carry);
    system.shared[i] = {system.iterates[i].preconditioned};
  }
}

}  // namespace
}  // namespace warpglass::cloth::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::cloth {

HWY_EXPORT(multiply_rows);
HWY_EXPORT(descend_rows);

void solve_on_cpu(const LinearSystem& system) {
  // A power of two of equal tasks divides evenly among threads, without depending on their number.
  constexpr unsigned fewest_rows_in_task = 300;
  const unsigned tasks = std::bit_floor(
      std::clamp(system.vertices / fewest_rows_in_task, 1U, unsigned{LinearSystem::most_partial_sums}));
  const int grain = divide_rounding_up(system.vertices, static_cast<int>(tasks));
  for (int i = 0; i < system.vertices; ++i) {
    system.iterates[i].start(system.row(i), system.values[i]);
    system.shared[i] = {system.iterates[i].preconditioned};
  }

  StepSizes sizes;
  for (;;) {
    parallel_for(system.vertices, grain, [&](std::int64_t begin, std::int64_t end) {
      system.partial_sums[begin / grain] = HWY_DYNAMIC_DISPATCH(multiply_rows)(system, begin, end);
    });
    DotProducts sums;
    for (int chunk = 0; chunk < divide_rounding_up(system.vertices, grain); ++chunk) {
      sums.residual += system.partial_sums[chunk].residual;
      sums.curvature += system.partial_sums[chunk].curvature;
    }
    if (!sizes.update(sums, system)) {
      break;
    }
    parallel_for(system.vertices, grain, [&](std::int64_t begin, std::int64_t end) {
      HWY_DYNAMIC_DISPATCH(descend_rows)(system, sizes.step(), sizes.carry(), begin, end);
    });
  }

  sizes.report(*system.counts);
  for (int i = 0; i < system.vertices; ++i) {
    system.values[i] = system.iterates[i].solution;
  }
}

}  // namespace warpglass::cloth
#endif
