#pragma once

// The CPU's Team, as solver_state.hpp describes it: oneTBB's threads, each with whole rows.

#include <algorithm>
#include <cstring>
#include <vector>

#include "compute/cloth/solver/multilevel.hpp"
#include "compute/core/device/parallel.hpp"
#include "compute/core/timing/stopwatch.hpp"

namespace warpglass::cloth {

/// Inverts the dense matrix of one of the preconditioner's domains.
void invert_domain(const Multilevel& coarse, int domain);

// Each loop is compiled twice, with all that it calls, and the processor chooses. Clang cannot clone
// templates, and ThreadSanitizer is not ready when the choice is made.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define WG_CLONED __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define WG_CLONED
#endif

template <class Body>
WG_CLONED void run_cloned(const Body& body) {
  body();
}

class CpuThreadGroup {
 public:
  TileSpace& space() { return space_; }

  template <class Body>
  void each(int count, const Body& body) {
    for (int k = 0; k < count; ++k) {
      body(k);
    }
  }

  template <class Body>
  void spread(int count, const Body& body) {
    each(count, body);
  }

 private:
  TileSpace space_;
};

class CpuTeam {
 public:
  static constexpr int lanes = 1;

  explicit CpuTeam(Slice& slice) : slice_(slice) {}

  template <class Body>
  void each(int count, const Body& body) {
    parallel_for(count, grain, [&](std::int64_t begin, std::int64_t end) {
      run_cloned([&] {
        for (auto i = static_cast<int>(begin); i < end; ++i) {
          body(i);
        }
      });
    });
  }

  template <class Body>
  auto reduce(int count, const Body& body) {
    using Sum = decltype(body(0));
    std::vector<Sum> chunks(divide_rounding_up(count, grain));
    parallel_for(count, grain, [&](std::int64_t begin, std::int64_t end) {
      run_cloned([&] {
        Sum sum;
        for (auto i = static_cast<int>(begin); i < end; ++i) {
          sum.add(body(i));
        }
        chunks[begin / grain] = sum;
      });
    });
    Sum total;
    for (const Sum& chunk : chunks) {
      total.add(chunk);
    }
    return total;
  }

  template <class Body>
  auto reduce_in_warps(int count, const Body& body) {
    return reduce(count, body);
  }

  template <class Body>
  void thread_groups(int tiles, const Body& body) {
    constexpr int max_thread_groups = 64;
    const int count = std::min(tiles, max_thread_groups);
    parallel_for(count, 1, [&](std::int64_t first, std::int64_t /*end*/) {
      thread_local CpuThreadGroup thread_group;
      CpuThreadGroup& own = thread_group;
      run_cloned([&] { body(own, static_cast<int>(first), count); });
    });
  }

  template <class Body>
  void add_branches(int count, PatchBlock* to, const Body& body) {
    each(count, [&](int i) {
      PatchBlock sum{};
      for (int branch = 0; branch < patch_branches; ++branch) {
        const PatchBlock share = body(i, branch);
        for (int k = 0; k < 4; ++k) {
          sum[k / 2][k % 2] = sum[k / 2][k % 2] + share[k / 2][k % 2];
        }
      }
      to[i] = sum;
    });
  }

  static void invert(const Multilevel& coarse) {
    parallel_for(
        coarse.starts[coarse.levels] / patch_branches, 1,
        [&](std::int64_t domain, std::int64_t /*end*/) { invert_domain(coarse, static_cast<int>(domain)); });
  }

  /// A row's sparse product in 4-lane vectors. The fourth lane is spare, so a block's last column is read one
  /// word too far.
  static Vec3 elastic_product(const SparseRow<lanes>& row, const PaddedVec3* values, Vec3 own) {
    using Four = float __attribute__((vector_size(16)));
    const auto load = [](const void* from) {
      Four four;
      std::memcpy(&four, from, sizeof(four));
      return four;
    };
    const Four center{own.x, own.y, own.z, 0};
    Four sum{};
    for (int k = 0; k < row.blocks(); ++k) {
      const Four apart = load(values + row.column(k)) - center;
      sum += apart[0] * load(&row.word(k, 0)) + apart[1] * load(&row.word(k, 3)) +
             apart[2] * load(&row.word(k, 6));
    }
    Four linked{};
    for (int k = 0; k < row.links(); ++k) {
      linked += row.link(k).weight * (load(values + row.link(k).column) - center);
    }
    sum += linked;
    return {sum[0], sum[1], sum[2]};
  }

  void finish(Activity activity) {
    const double now = clock_.seconds();
    slice_.activity_times.seconds.at(static_cast<int>(activity)) += now - charged_;
    ++slice_.activity_times.passes.at(static_cast<int>(activity));
    charged_ = now;
  }

  bool is_out_of_time() const { return clock_.seconds() > slice_.seconds; }

 private:
  static constexpr int grain = 256;

  Slice& slice_;
  Stopwatch clock_;
  double charged_ = 0;
};

}  // namespace warpglass::cloth
