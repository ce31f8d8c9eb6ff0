#pragma once

// The solver's state between slices, which the back end returns to the host and takes back for the next.

#include <array>
#include <bit>
#include <cstdint>

#include "compute/core/math/vec.hpp"

// The solver is written once, for a `Team`: the CPU's threads, or a grid of GPU threads that all follow the
// same control flow. Each of its parallel loops ends in a barrier.
// - each(count, body) calls body(i).
// - reduce(count, body) combines the Reduction that body(i) returns, in a fixed order.
// - reduce_in_warps(count, body) is for uneven work. Whole warps call it, so i may be past the count.
// - thread_groups(tiles, body) calls body(group, first, stride) on groups that share a TileSpace.
// - add_branches(count, to, body) sets to[i] to the sum of body(i, 0) to body(i, 7).
// - invert(coarse) inverts the preconditioner's domains.
// - finish(activity) charges the time since the last call to an activity.
#ifdef __CUDACC__
#define WG_STEP __device__ __forceinline__
#else
#define WG_STEP inline
#endif

namespace warpglass {
class Queue;
}

namespace warpglass::cloth {

template <int sum_count, int peak_count = 0>
struct Reduction {
  std::array<double, sum_count> sums{};
  std::array<float, peak_count> peaks{};  ///< Values to take the maximum of. They must not be negative.

  WG_HOST_DEVICE void add(const Reduction& other) {
    if constexpr (sum_count > 0) {
      WG_UNROLL
      for (int i = 0; i < sum_count; ++i) {
        sums[i] += other.sums[i];
      }
    }
    if constexpr (peak_count > 0) {
      WG_UNROLL
      for (int i = 0; i < peak_count; ++i) {
        peaks[i] = max(peaks[i], other.peaks[i]);
      }
    }
  }
};

enum class Activity : std::uint8_t {
  elements,
  search,
  contacts,
  balance,
  assemble,
  precondition,
  solve,
  move,
  truncate,
};
inline constexpr int activity_count = 9;

struct ActivityTimes {
  std::array<double, activity_count> seconds{};
  std::array<int, activity_count> passes{};
};

/// The next state of the solver's state machine.
enum class Phase : std::uint8_t {
  estimate_frequency,
  forces,
  observe,
  predict,
  search,
  balance,
  solve,
  truncate,
  commit,
};

/// A time integrator's coefficients for one substep: v = v₀ + (x − predicted) / drift, under an impulse of
/// `kick` times the implicit forces.
struct Scheme {
  double drift = 0;
  double kick = 0;
  double damping = 0;  ///< The implicit part of the damping.

  /// The Hessian's inertia term, for a unit mass.
  WG_HOST_DEVICE double inertia() const { return (1 / kick + damping) / drift; }
};

struct Observation {
  double kinetic = 0;
  double gravitational = 0;
  double elastic = 0;
  float top_speed = 0;
};

/// Solver statistics since the host last cleared them.
struct Counts {
  int linear_iterations = 0;
  int newton_iterations = 0;
  int unconverged = 0;
  int capped_solves = 0;           ///< Linear solves that reached their iteration limit.
  int truncated_substeps = 0;      ///< Substeps whose motion CCD cut short.
  float worst_residual_ratio = 0;  ///< The largest residual of an unconverged substep, over the tolerance.
};

struct SolverState {
  Phase phase = Phase::estimate_frequency;
  std::int64_t substeps = 0;
  Observation observation;
  float fastest_mode = 0;  ///< A bound on the highest ω² at the start.

  // A substep on which Newton's method fails is repeated in 2, 4 or 8 pieces.
  int pieces = 1;
  int piece = 0;
  /// Whether the last substep was not subdivided, so that BDF2 can use its start.
  bool has_history = false;
  bool must_search = true;

  // The state of the current substep or piece.
  bool is_solving = false;
  bool is_anchored = false;
  int iteration = 0;
  int next_advance = 0;
  int truncation_passes = 0;  ///< Those of local truncation, which is tried once.
  bool is_truncating = false;
  float step_share = 1;
  float share_taken = 0;
  /// The directional derivative along the last Newton step, before it was taken. 0 once the line search has
  /// used it.
  double directional_derivative = 0;
  float unverified_fraction = 0;  ///< The fraction of the motion that CCD has not yet proved safe.
  double friction = 0;            ///< The sum of the friction forces' magnitudes in the last solve.
  double residual = 0;
  double last_residual = 0;
  double target = 0;

  int iterations_until_stale = 0;  ///< The PCG iterations left before the coarse levels are rebuilt.

  int list = 0;
  bool lists_widely = false;  ///< Whether the last broad phase used the extra margin.
  int narrow_searches = 1;    ///< How many more must do without it.
  int pairs = 0;
  int springs = 0;
  int wanted_pair_capacity = 0;  ///< If not 0, the slice ended because the pair arrays need this capacity.

  Counts counts;
  int jammed = 0;  ///< Consecutive substeps that hardly advanced.
  bool has_diverged = false;
};

struct Slice {
  SolverState state;
  ActivityTimes activity_times;
  std::int64_t last_substep = 0;
  double seconds = 0;  ///< The wall time after which the slice ends early.
};

struct World;

void run_on_cpu(const World& world, Slice& slice);

/// Runs a slice as one kernel launch. `slice` and `scratch` are in the GPU's memory.
void run_on_gpu(Queue& queue, const World& world, Slice* slice, double* scratch);
inline constexpr int gpu_scratch_words = 16384;

/// Records that launch on the timeline, for the stages that are added next.
void note_gpu_launch(Queue& queue, const World& world);

/// A substep's number in 32 bits. It is never 0, even for the one before the first.
WG_STEP int stamp_of(std::int64_t substep) {
  return static_cast<int>(substep % (1 << 30)) + 2;
}

WG_STEP int lowest_bit(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

/// A streaming (evict-first) load. The matrices do not fit in L2, and would evict the vectors, which do.
template <class T>
WG_STEP T streamed(const T& item) {
#ifdef __CUDA_ARCH__
  using Words = std::conditional_t<sizeof(T) == sizeof(float4), float4, float>;
  return std::bit_cast<T>(__ldcs(reinterpret_cast<const Words*>(&item)));
#else
  return item;
#endif
}

/// The bitwise OR across the warp. A CPU thread is its own warp.
WG_STEP unsigned in_any_lane(unsigned bits) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_or_sync(0xffffffffU, bits);
#else
#ifdef __CUDA_ARCH__
  for (int distance = 16; distance > 0; distance /= 2) {
    bits |= __shfl_xor_sync(0xffffffffU, bits, distance);
  }
#endif
  return bits;
#endif
}

/// Another lane's value.
WG_STEP int from_lane(int value, [[maybe_unused]] int lane) {
#ifdef __CUDA_ARCH__
  return __shfl_sync(0xffffffffU, value, lane);
#else
  return value;
#endif
}

/// Makes each lane's writes visible to the others.
WG_STEP void wait_for_warp() {
#ifdef __CUDA_ARCH__
  __syncwarp();
#endif
}

/// Calls `visit(k)` for each k under `count` that passes. It runs many tests before any branch, so their
/// loads overlap.
template <class Test, class Visit>
WG_STEP void for_each_that(int count, const Test& passes, const Visit& visit) {
#ifdef __CUDA_ARCH__
  constexpr int batch = 12;
  for (int first = 0; first < count; first += batch) {
    unsigned passed = 0;
    WG_UNROLL
    for (int k = 0; k < batch; ++k) {
      passed |= first + k < count && passes(first + k) ? 1U << k : 0;
    }
    for (; passed != 0; passed &= passed - 1) {
      visit(first + lowest_bit(passed));
    }
  }
#else
  for (int k = 0; k < count; ++k) {
    if (passes(k)) {
      visit(k);
    }
  }
#endif
}

}  // namespace warpglass::cloth
