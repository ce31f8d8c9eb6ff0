// The GPU's Team. A slice of the run is one cooperative kernel, with a block of 512 threads on each
// multiprocessor. Collision detection, Newton's method and PCG all branch on the device: every thread gets
// the same reductions, and so takes the same branches.

#include <cooperative_groups.h>

#include "compute/cloth/solver/substeps.hpp"
#include "compute/core/device/launch.cuh"

namespace warpglass::cloth {
namespace {

constexpr int team_threads = tile_nodes;
constexpr int team_warps = team_threads / warp_lanes;
constexpr int reduction_words = 8;
constexpr int max_team_blocks = gpu_scratch_words / (2 * reduction_words) - 1;
constexpr int domains_at_once = team_threads / domain_size;

struct GpuThreadGroup {
  TileSpace& tile_space;

  WG_STEP TileSpace& space() const { return tile_space; }

  template <class Body>
  WG_STEP void each(int count, const Body& body) const {
    if (static_cast<int>(threadIdx.x) < count) {
      body(static_cast<int>(threadIdx.x));
    }
    __syncthreads();
  }

  template <class Body>
  WG_STEP void spread(int count, const Body& body) const {
    for (auto k = static_cast<int>(threadIdx.x); k < count; k += team_threads) {
      body(k);
    }
    __syncthreads();
  }
};

template <int sums, int peaks>
WG_STEP Reduction<sums, peaks> reduce_across_warp(Reduction<sums, peaks> mine) {
  static_assert(sizeof(mine) <= reduction_words * sizeof(double));
  for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
    Reduction<sums, peaks> other = mine;
    for (double& sum : other.sums) {
      sum = __shfl_xor_sync(0xffffffffU, sum, distance);
    }
    for (float& peak : other.peaks) {
      peak = __shfl_xor_sync(0xffffffffU, peak, distance);
    }
    mine.add(other);
  }
  return mine;
}

struct TeamSpace {
  TileSpace tiles;
  std::array<double, static_cast<std::size_t>(team_warps + 1) * reduction_words> by_warp;
  std::array<std::array<std::array<Quad, domain_size / 4>, domains_at_once>, 2> pivots;
  ActivityTimes activity_times;
  std::uint64_t began;
  std::uint64_t charged;
};

WG_STEP std::uint64_t nanoseconds() {
  std::uint64_t now = 0;
#ifdef __CUDA_ARCH__
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
#endif
  return now;
}

class GpuTeam {
 public:
  static constexpr int lanes = warp_lanes;

  WG_STEP GpuTeam(TeamSpace& space, double* scratch, const Slice* slice)
      : space_(space), scratch_(scratch), slice_(slice) {
    if (is_leader()) {
      space_.activity_times = {};
      space_.began = space_.charged = nanoseconds();
    }
  }

  static WG_STEP bool is_leader() { return blockIdx.x == 0 && threadIdx.x == 0; }

  template <class Body>
  WG_STEP void each(int count, const Body& body) {
    distribute(count, body);
    wait();
  }

  template <class Body>
  WG_STEP auto reduce(int count, const Body& body) {
    decltype(body(0)) mine;
    distribute(count, [&](int i) { mine.add(body(i)); });
    return reduce_across_grid(mine);
  }

  /// Warps are assigned round-robin, so that a costly region is spread over all blocks.
  template <class Body>
  WG_STEP auto reduce_in_warps(int count, const Body& body) {
    decltype(body(0)) mine;
    const auto warp = static_cast<int>(threadIdx.x / warp_lanes * gridDim.x + blockIdx.x);
    for (int first = warp * warp_lanes; first < count; first += static_cast<int>(gridDim.x) * team_threads) {
      __syncwarp();
      mine.add(body(first + static_cast<int>(threadIdx.x % warp_lanes)));
    }
    return reduce_across_grid(mine);
  }

  template <class Body>
  WG_STEP void thread_groups(int /*tiles*/, const Body& body) {
    GpuThreadGroup thread_group{space_.tiles};
    body(thread_group, static_cast<int>(blockIdx.x), static_cast<int>(gridDim.x));
    wait();
  }

  /// Eight neighbouring lanes share each sum.
  template <class Body>
  WG_STEP void add_branches(int count, PatchBlock* to, const Body& body) {
    each(divide_rounding_up(count * patch_branches, warp_lanes) * warp_lanes, [&](int i) {
      const bool exists = i < count * patch_branches;
      auto words = std::bit_cast<std::array<float, sizeof(PatchBlock) / sizeof(float)>>(
          exists ? body(i / patch_branches, i % patch_branches) : PatchBlock{});
      WG_UNROLL
      for (int distance = patch_branches / 2; distance > 0; distance /= 2) {
        WG_UNROLL
        for (float& word : words) {
          word += __shfl_xor_sync(0xffffffffU, word, distance);
        }
      }
      if (exists && i % patch_branches == 0) {
        to[i / patch_branches] = std::bit_cast<PatchBlock>(words);
      }
    });
  }

  WG_STEP void invert(const Multilevel& coarse) {
    const int domains = coarse.starts[coarse.levels] / patch_branches;
    const int group = static_cast<int>(threadIdx.x) / domain_size;
    const auto blocks = static_cast<int>(gridDim.x);
    for (auto first = static_cast<int>(blockIdx.x); first < domains; first += blocks * domains_at_once) {
      const int domain = first + group * blocks;
      invert_domain(coarse, group < domains_at_once && domain < domains ? domain : -1, group);
    }
    wait();
  }

  static WG_STEP Vec3 elastic_product(const SparseRow<lanes>& row, const PaddedVec3* values, Vec3 own) {
    Vec3 sum;
    // One batch of blocks and one of links cover a regular shell's row, so that all its loads are in flight
    // together.
    constexpr int blocks_at_once = 6;
    constexpr int links_at_once = 12;
    for (int first = 0; first < row.blocks(); first += blocks_at_once) {
      WG_UNROLL
      for (int k = 0; k < blocks_at_once; ++k) {
        const int at = min(first + k, row.blocks() - 1);
        const Vec3 apart = PaddedVec3(values[row.column(at)]).value - own;
        const auto column = [&](int word) {
          return Vec3{streamed(row.word(at, word)), streamed(row.word(at, word + 1)),
                      streamed(row.word(at, word + 2))};
        };
        const Vec3 product = apart.x * column(0) + apart.y * column(3) + apart.z * column(6);
        sum += (first + k == at ? 1.0F : 0.0F) * product;
      }
    }
    for (int first = 0; first < row.links(); first += links_at_once) {
      WG_UNROLL
      for (int k = 0; k < links_at_once; ++k) {
        const Link link = row.link(min(first + k, row.links() - 1));
        sum += (first + k < row.links() ? link.weight : 0) * (PaddedVec3(values[link.column]).value - own);
      }
    }
    return sum;
  }

  WG_STEP void finish(Activity activity) {
    if (is_leader()) {
      const std::uint64_t now = nanoseconds();
      space_.activity_times.seconds[static_cast<int>(activity)] +=
          1e-9 * static_cast<double>(now - space_.charged);
      ++space_.activity_times.passes[static_cast<int>(activity)];
      space_.charged = now;
    }
  }

  WG_STEP bool is_out_of_time() {
    const bool is_late =
        is_leader() && 1e-9 * static_cast<double>(nanoseconds() - space_.began) > slice_->seconds;
    return reduce_across_grid(Reduction<0, 1>{{}, {is_late ? 1.0F : 0.0F}}).peaks[0] > 0;
  }

  static WG_STEP void wait() {
    if (gridDim.x == 1) {
      __syncthreads();
    } else {
      cooperative_groups::this_grid().sync();
    }
  }

 private:
  /// A parallel loop in which warps take runs of 32 items, so that each block gets a share of even a short
  /// loop. A long one is dealt to the blocks in turn, which spreads a region of heavy contact over them all.
  template <class Body>
  static WG_STEP void distribute(int count, const Body& body) {
    const auto blocks = static_cast<int>(gridDim.x);
    const int warps = divide_rounding_up(divide_rounding_up(count, warp_lanes), blocks);
    const bool is_cyclic = warps > 3 * team_warps;
    const int first = static_cast<int>(blockIdx.x) * (is_cyclic ? team_warps : warps) * warp_lanes;
    const int end = is_cyclic ? count : min(first + warps * warp_lanes, count);
    const int stride = is_cyclic ? blocks * team_threads : team_threads;
    for (int i = first + static_cast<int>(threadIdx.x); i < end; i += stride) {
      body(i);
    }
  }

  /// A grid-wide reduction. Every block adds the same numbers in the same order, so all get the same total.
  template <class Sum>
  WG_STEP Sum reduce_across_grid(Sum mine) {
    auto* const by_warp = reinterpret_cast<Sum*>(space_.by_warp.data());
    const unsigned lane = threadIdx.x % warp_lanes;
    const auto sum_of = [&](const Sum* parts, unsigned count) {
      Sum sum;
      // An H100's partial sums fit in one batch, whose loads are in flight together.
      constexpr unsigned batch = 5;
      for (unsigned first = lane; first < count; first += batch * warp_lanes) {
        WG_UNROLL
        for (unsigned k = 0; k < batch; ++k) {
          const Sum part = parts[min(first + k * warp_lanes, count - 1)];
          sum.add(first + k * warp_lanes < count ? part : Sum{});
        }
      }
      return reduce_across_warp(sum);
    };
    auto& total =
        *reinterpret_cast<Sum*>(&space_.by_warp[static_cast<std::size_t>(team_warps) * reduction_words]);
    mine = reduce_across_warp(mine);
    if (lane == 0) {
      by_warp[threadIdx.x / warp_lanes] = mine;
    }
    __syncthreads();
    const bool adds = threadIdx.x < warp_lanes;
    if (adds) {
      mine = sum_of(by_warp, team_warps);
    }
    if (gridDim.x > 1) {
      // Double-buffer, since a fast block may write its next sum while a slow one still reads this one.
      uses_second_half_ = !uses_second_half_;
      auto* const by_block =
          reinterpret_cast<Sum*>(scratch_ + (uses_second_half_ ? gpu_scratch_words / 2 : 0));
      if (threadIdx.x == 0) {
        by_block[blockIdx.x] = mine;
      }
      wait();
      if (adds) {
        mine = sum_of(by_block, gridDim.x);
      }
    }
    if (threadIdx.x == 0) {
      total = mine;
    }
    __syncthreads();
    return total;
  }

  /// Inverts a domain's matrix by the sweep operator, with a row in each thread's registers. The row rotates
  /// by one at each step, so that the pivot's column is always its first register.
  WG_STEP void invert_domain(const Multilevel& coarse, int domain, int group) {
    const int row = static_cast<int>(threadIdx.x) % domain_size;
    std::array<float, domain_size> line{};
    float minimum = 0;
    if (domain >= 0) {
      read_domain_row(coarse, domain, row, [&](int patch, SpatialVector values) {
        WG_UNROLL
        for (int j = 0; j < domain_size; ++j) {
          line[j] = j / rigid_modes == patch ? mode_of(values, j % rigid_modes) : line[j];
        }
      });
      WG_UNROLL
      for (int j = 0; j < domain_size; ++j) {
        minimum = j == row ? min_pivot * std::abs(line[j]) : minimum;
      }
    }
    for (int k = 0; k < domain_size; ++k) {
      auto& pivots = space_.pivots[k % 2][min(group, domains_at_once - 1)];
      if (domain >= 0) {
        const int place = (row - k + domain_size) % domain_size;
        pivots[place / 4].words[place % 4] = row == k && !(line[0] > minimum) ? 0 : line[0];
      }
      __syncthreads();
      if (domain >= 0) {
        sweep(line, pivots, row == k);
      }
    }
    if (domain >= 0) {
      Quad* const inverse = coarse.inverses + std::ptrdiff_t{domain} * (domain_words / 4) + row;
      WG_UNROLL
      for (std::size_t j = 0; j < domain_size / 4; ++j) {
        inverse[j * domain_size] = {{-line[4 * j], -line[4 * j + 1], -line[4 * j + 2], -line[4 * j + 3]}};
      }
    }
  }

  static WG_STEP void sweep(std::array<float, domain_size>& line,
                            const std::array<Quad, domain_size / 4>& pivots, bool is_pivot) {
    const float pivot = pivots[0].words[0];
    const float scale = pivot > 0 ? 1 / pivot : 0;
    const float factor = is_pivot ? -scale : scale * line[0];
    const float kept = is_pivot ? 0 : 1;
    WG_UNROLL
    for (int j = 1; j < domain_size; ++j) {
      line[j - 1] = kept * line[j] - factor * pivots[j / 4].words[j % 4];
    }
    line[domain_size - 1] = factor;
  }

  TeamSpace& space_;
  double* scratch_;
  const Slice* slice_;
  bool uses_second_half_ = false;
};

__global__ void __launch_bounds__(team_threads, 1)
    run_substeps(const __grid_constant__ World world, Slice* slice, double* scratch) {
  alignas(TeamSpace) __shared__ std::array<char, sizeof(TeamSpace)> memory;
  auto& space = *reinterpret_cast<TeamSpace*>(memory.data());
  GpuTeam team(space, scratch, slice);
  SolverState state = slice->state;
  Substeps(team, world, state).run(slice->last_substep);
  GpuTeam::wait();
  if (GpuTeam::is_leader()) {
    slice->state = state;
    slice->activity_times = space.activity_times;
  }
}

int team_blocks(const World& world) {
  // A small mesh has few tiles, but its elements and its broad phase still gain from more blocks.
  constexpr int min_nodes_in_block = 64;
  return min(min(gpu_info().multiprocessors, max_team_blocks),
             divide_rounding_up(world.all_nodes, min_nodes_in_block));
}

}  // namespace

void note_gpu_launch(Queue& queue, const World& world) {
  const int blocks = team_blocks(world);
  queue.note_launch({.block_threads = team_threads,
                     .blocks = 1.0 * blocks,
                     .busy_threads = 1.0 * min(world.body_nodes, blocks * team_threads)},
                    reinterpret_cast<const void*>(run_substeps));
}

void run_on_gpu(Queue& queue, const World& world, Slice* slice, double* scratch) {
  World argument = world;
  void* arguments[] = {&argument, static_cast<void*>(&slice), static_cast<void*>(&scratch)};
  queue.load_kernel(reinterpret_cast<const void*>(run_substeps));
  check_cuda(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(run_substeps), team_blocks(world),
                                         team_threads, arguments, 0, queue.stream()),
             "launching the cloth's step");
}

}  // namespace warpglass::cloth
