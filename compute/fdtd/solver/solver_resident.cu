// The Yee update as a persistent kernel, for grids so small that launch overhead would dominate. Each block
// takes a brick of whole rows for many time steps. Each thread keeps four cells in registers and their PML's
// ψ in shared memory.
//
// There is no grid-wide barrier. A thread on a brick's face posts its values with a sequence number, and its
// neighbour polls until that number appears. One mailbox is enough, since neither can take its next half step
// before the other has answered.

#include <optional>

#include "compute/core/device/large_blocks.cuh"
#include "compute/fdtd/physics/update.hpp"

// Offsets into shared memory and mailboxes are small, and 32 bits take fewer registers.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

namespace warpglass::fdtd {
namespace {

constexpr int max_brick_threads = 512;

using BrickQuad = Pack<cells_per_thread>;

/// The six components, and two ψ for each field and axis.
constexpr std::size_t shared_bytes_per_thread = sizeof(BrickQuad) * 3 * field_components;

/// Two values, each with its sequence number in the same eight bytes, so that they arrive together.
using Packet = ulonglong2;

/// A mailbox holds four cells of each of two components.
constexpr int packets_in_mailbox = cells_per_thread;

struct Bricks {
  Vec3i sides;  ///< A brick's sides, in threads.
  Vec3i counts;

  WG_HOST_DEVICE int threads() const { return sides.x * sides.y * sides.z; }
  int blocks() const { return counts.x * counts.y; }
};

/// Chooses the bricks with the fewest threads in a block, and then the smallest faces.
std::optional<Bricks> choose_bricks(const Grid& grid) {
  // A smaller brick would spend longer on its exchanges than it saves.
  constexpr int min_threads = 128;
  const int along_z = grid.pitch / cells_per_thread;
  const int maximum = min(max_brick_threads, static_cast<int>(max_shared_bytes() / shared_bytes_per_thread));
  const auto cost = [](const Bricks& bricks) {
    return std::tuple(max(bricks.threads(), min_threads), bricks.blocks(), bricks.sides.x + bricks.sides.y);
  };
  std::optional<Bricks> best;
  for (int x = 1; x <= grid.cells.x && x * along_z <= maximum; ++x) {
    for (int y = 1; y <= grid.cells.y && x * y * along_z <= maximum; ++y) {
      const Bricks bricks{{x, y, along_z},
                          {divide_rounding_up(grid.cells.x, x), divide_rounding_up(grid.cells.y, y), 1}};
      if (bricks.blocks() <= multiprocessors() && (!best || cost(bricks) < cost(*best))) {
        best = bricks;
      }
    }
  }
  return best;
}

/// The thread that holds a node, numbered as if every block were of the largest size.
__device__ int holder(const Bricks& bricks, Vec3i node) {
  const int block = node.x / bricks.sides.x * bricks.counts.y + node.y / bricks.sides.y;
  const int row = node.x % bricks.sides.x * bricks.sides.y + node.y % bricks.sides.y;
  return block * max_brick_threads + row * bricks.sides.z + node.z / cells_per_thread;
}

__device__ bool in_this_block(int holder) {
  return holder / max_brick_threads == static_cast<int>(blockIdx.x);
}

template <bool full_physics>
struct OnChip : InPlace<full_physics> {
  BrickQuad* memories;

  template <bool electric, int axis>
  __device__ void recall(const PmlLayers& /*layers*/, Vec3i /*node*/, BrickQuad (&psi)[2]) const {
    psi[0] = memories[first_of(electric, axis) * blockDim.x];
    psi[1] = memories[(first_of(electric, axis) + 1) * blockDim.x];
  }

  template <bool electric, int axis>
  __device__ void keep(const PmlLayers& /*layers*/, Vec3i /*node*/, const BrickQuad (&psi)[2]) const {
    memories[first_of(electric, axis) * blockDim.x] = psi[0];
    memories[(first_of(electric, axis) + 1) * blockDim.x] = psi[1];
  }

  static __device__ int first_of(bool electric, int axis) { return 2 * ((electric ? 0 : 3) + axis); }
};

class Brick {
 public:
  __device__ Brick(const Solver& solver, const Bricks& bricks, BrickQuad* shared)
      : solver_(solver), shared_(shared) {
    const Grid& grid = solver.fields.grid;
    const int block = static_cast<int>(blockIdx.x);
    const int row = static_cast<int>(threadIdx.x) / bricks.sides.z;
    node_ = {block / bricks.counts.y * bricks.sides.x + row / bricks.sides.y,
             block % bricks.counts.y * bricks.sides.y + row % bricks.sides.y,
             static_cast<int>(threadIdx.x) % bricks.sides.z * cells_per_thread};
    active_ = node_.x < grid.cells.x && node_.y < grid.cells.y;
#pragma unroll
    for (int axis = 0; axis < 2; ++axis) {
      below_[axis] = holder(bricks, grid.neighbor(node_, axis, -1));
      above_[axis] = holder(bricks, grid.neighbor(node_, axis, 1));
    }
  }

  template <bool inward>
  __device__ void move_state(BrickQuad (&e)[3], BrickQuad (&h)[3]) {
    if (!active_) {
      return;
    }
    const auto move = [](float* home, BrickQuad& on_chip) {
      if constexpr (inward) {
        on_chip = BrickQuad::load(home);
      } else {
        on_chip.store(home);
      }
    };
    const Fields& fields = solver_.fields;
    const std::size_t index = fields.grid.index(node_);
    materials_ = MaterialPack<cells_per_thread>::load(fields.materials + index);
#pragma unroll
    for (int which = 0; which < field_components; ++which) {
      const int axis = which % 3;
      move(fields.values + which * fields.component_stride + index, (which < 3 ? e : h)[axis]);
      const PmlLayers& layers = (which < 3 ? solver_.pml_of_e : solver_.pml_of_h)[axis];
      for (int i = 0; i < 2 && layers.hold(node_[axis]); ++i) {
        move(layers.memory + layers.index(node_, axis) + i * layers.volume(),
             memories()[(2 * which + i) * blockDim.x]);
      }
    }
  }

  /// Sends `source` to the neighbouring bricks, and then updates `target` from it.
  template <bool electric, bool full_physics, bool plane_waves>
  __device__ __forceinline__ void advance(int step, const BrickQuad (&source)[3],
                                          BrickQuad (&target)[3]) const {
    const unsigned sequence_number = solver_.sequence_number + step + 1;
    BrickQuad* const exchanged = shared_ + (electric ? 3 : 0) * blockDim.x;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      if (const int to = (electric ? above_ : below_)[axis % 2]; axis < 2 && active_ && !in_this_block(to)) {
        post(mailbox<electric>(axis, to), sequence_number, source[next_axis(axis)], source[last_axis(axis)]);
      }
      exchanged[axis * blockDim.x + threadIdx.x] = source[axis];
    }
    __syncthreads();
    if (!active_) {
      return;
    }

    // Plane waves' terms are loaded first, while the neighbours' values are on their way.
    Derivatives<cells_per_thread> derivatives{};
    if constexpr (plane_waves) {
      solver_.injection.add_terms<electric>(node_, step, derivatives);
    }
    const auto include = [](BrickQuad& sum, const BrickQuad& more) { sum = plane_waves ? sum + more : more; };
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const float* row = reinterpret_cast<const float*>(exchanged + i * blockDim.x + threadIdx.x) - node_.z;
      include(derivatives[2][i],
              difference<electric>(
                  source[i], shifted_in_row<electric>(source[i], row, node_.z, solver_.fields.grid.cells.z)));
    }
#pragma unroll
    for (int axis = 0; axis < 2; ++axis) {
      BrickQuad pair[2];
      if (const int from = (electric ? below_ : above_)[axis]; in_this_block(from)) {
        pair[0] = exchanged[next_axis(axis) * blockDim.x + from % max_brick_threads];
        pair[1] = exchanged[last_axis(axis) * blockDim.x + from % max_brick_threads];
      } else {
        collect(mailbox<electric>(axis, blockIdx.x * max_brick_threads + threadIdx.x), sequence_number, pair);
      }
      include(derivatives[axis][0], difference<electric>(source[next_axis(axis)], pair[0]));
      include(derivatives[axis][1], difference<electric>(source[last_axis(axis)], pair[1]));
    }
    HalfStep<electric, cells_per_thread, OnChip<full_physics>>(solver_, node_, step, materials_,
                                                               {{}, memories()})(derivatives, target);
  }

 private:
  __device__ BrickQuad* memories() const { return shared_ + field_components * blockDim.x + threadIdx.x; }

  /// A mailbox's packets are strided by the block size, so that accesses coalesce.
  template <bool electric>
  __device__ Packet* mailbox(int axis, unsigned holder) const {
    const unsigned face = 4 * (holder / max_brick_threads) + 2 * axis + (electric ? 1 : 0);
    return static_cast<Packet*>(solver_.mailboxes) + face * packets_in_mailbox * max_brick_threads +
           holder % max_brick_threads;
  }

  static __device__ void post(Packet* mailbox, unsigned sequence_number, const BrickQuad& first,
                              const BrickQuad& second) {
    const auto stamped = [&](float value) {
      return static_cast<unsigned long long>(sequence_number) << 32 | __float_as_uint(value);
    };
#pragma unroll
    for (int lane = 0; lane < packets_in_mailbox; ++lane) {
      asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(mailbox + lane * max_brick_threads),
                   "l"(stamped(first[lane])), "l"(stamped(second[lane])));
    }
  }

  static __device__ void collect(const Packet* mailbox, unsigned sequence_number, BrickQuad (&pair)[2]) {
    for (bool arrived = false; !arrived;) {
      Packet packets[packets_in_mailbox];
#pragma unroll
      for (int lane = 0; lane < packets_in_mailbox; ++lane) {
        asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                     : "=l"(packets[lane].x), "=l"(packets[lane].y)
                     : "l"(mailbox + lane * max_brick_threads));
      }
      arrived = true;
#pragma unroll
      for (int lane = 0; lane < packets_in_mailbox; ++lane) {
        arrived &= packets[lane].x >> 32 == sequence_number && packets[lane].y >> 32 == sequence_number;
        pair[0].set(lane, __uint_as_float(static_cast<unsigned>(packets[lane].x)));
        pair[1].set(lane, __uint_as_float(static_cast<unsigned>(packets[lane].y)));
      }
    }
  }

  const Solver& solver_;
  BrickQuad* shared_;
  Vec3i node_;
  bool active_;
  int below_[2];
  int above_[2];
  MaterialPack<cells_per_thread> materials_{};
};

template <bool full_physics, bool plane_waves>
__global__ void __launch_bounds__(max_brick_threads, 1)
    run_brick(const __grid_constant__ Solver solver, Bricks bricks, int steps) {
  extern __shared__ BrickQuad brick_storage[];
  Brick brick(solver, bricks, brick_storage);
  BrickQuad e[3]{};
  BrickQuad h[3]{};
  brick.move_state<true>(e, h);
  for (int step = 0; step < steps; ++step) {
    brick.advance<false, full_physics, plane_waves>(step, e, h);
    brick.advance<true, full_physics, plane_waves>(step, h, e);
  }
  brick.move_state<false>(e, h);
}

}  // namespace

bool fits_on_chip(const Grid& grid) {
  return device_attribute<cudaDevAttrCooperativeLaunch>() != 0 && choose_bricks(grid).has_value();
}

std::size_t mailbox_bytes() {
  return sizeof(Packet) * packets_in_mailbox * max_brick_threads * 4 * multiprocessors();
}

void advance_on_chip(Queue& queue, const Solver& solver, int steps) {
  Bricks bricks = *choose_bricks(solver.fields.grid);
  const std::size_t shared_bytes = shared_bytes_per_thread * bricks.threads();
  constexpr std::array kernels{run_brick<false, false>, run_brick<false, true>, run_brick<true, false>,
                               run_brick<true, true>};
  const auto kernel = kernels.at(solver.kernel_variant());
  allow_shared_memory(queue, kernel, max_shared_bytes());

  // A cooperative launch guarantees that all blocks are resident at once. Without that, polling could
  // deadlock.
  const auto scope = queue.measure(updating(solver, steps, 1));
  std::array<void*, 3> arguments{const_cast<Solver*>(&solver), &bricks, &steps};
  check_cuda(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(kernel), bricks.blocks(),
                                         bricks.threads(), arguments.data(), shared_bytes, queue.stream()),
             "launching a kernel");
  note_shared_launch(queue, kernel, bricks.blocks(), bricks.threads(), shared_bytes);
}

}  // namespace warpglass::fdtd

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
