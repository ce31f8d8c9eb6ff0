// The Yee update with 3.5D blocking (Nguyen and others, 2010): two time steps for one trip through memory, or
// 25 bytes a cell-step before the tiles' overlap.
//
// A block holds a tile of the y-z plane and marches along x, with the second step one plane behind the first.
// Neighbours along x are in registers, those along z come by warp shuffles, and those along y through shared
// memory. Each step invalidates one more cell at the tile's rim, so tiles overlap and write to a second copy
// of the state. The next plane is prefetched by asynchronous copies.

#include <cuda_pipeline_primitives.h>

#include "compute/core/device/large_blocks.cuh"
#include "compute/fdtd/physics/update.hpp"

namespace warpglass::fdtd {
namespace {

/// More threads would spill registers, and wider tiles wait longer for the few threads in the PML.
constexpr int tile_threads_along_z = 16;
constexpr int tile_rows = 24;
constexpr int tile_threads = tile_threads_along_z * tile_rows;
constexpr int tile_steps = 2;

using TileQuad = Pack<cells_per_thread>;
using TileMaterials = MaterialPack<cells_per_thread>;

struct TileMemory {
  /// For each step, the x and z components of E and of H. The rows beyond both ends stay zero.
  TileQuad e[tile_steps][2][tile_threads + tile_threads_along_z];
  TileQuad h[tile_steps][2][tile_threads_along_z + tile_threads];

  /// Padding: asynchronous copies move whole sectors only if source and destination have the same alignment.
  TileQuad skew;
  TileQuad arriving[field_components][tile_threads];
  TileMaterials arriving_materials[tile_threads];

  /// The ψ of one of a thread's PMLs, for three planes: one arriving, and one for each time step.
  TileQuad layers[tile_steps + 1][4][tile_threads];
};

/// How tiles cover one axis, in rows or in threads. At a wall they need no overlap.
struct TileCover {
  int length;
  int width;
  int rim;
  bool periodic;

  WG_HOST_DEVICE int kept() const { return width - 2 * rim; }
  WG_HOST_DEVICE int tiles() const {
    return max(1, divide_rounding_up(periodic ? length : length - 2 * rim, kept()));
  }
};

WG_HOST_DEVICE TileCover cover_of_y(const Grid& grid) {
  return {grid.cells.y, tile_rows, tile_steps, grid.periodic.y};
}

WG_HOST_DEVICE TileCover cover_of_z(const Grid& grid) {
  return {grid.pitch / cells_per_thread, tile_threads_along_z, 1, grid.periodic.z};
}

struct ThreadPosition {
  int place;
  bool active;
  bool owned;

  __device__ ThreadPosition(const TileCover& cover, int tile, int offset) {
    const int unwrapped = tile * cover.kept() + offset - (cover.periodic ? cover.rim : 0);
    const bool walled = !cover.periodic;
    place = (unwrapped + cover.rim * cover.length) % cover.length;
    active = unwrapped < cover.length + (walled ? 0 : cover.rim);
    owned = unwrapped < cover.length && (offset >= cover.rim || (walled && tile == 0)) &&
            (offset < cover.width - cover.rim || (walled && tile == cover.tiles() - 1));
  }
};

/// Where auxiliary state is kept between a plane's two time steps: ψ of the PML across `staged_axis` in
/// shared memory, other ψ in `carried`, and the poles' states in the second copy.
template <int step>
struct AcrossSteps {
  int staged_axis;
  TileQuad* staged;
  TileQuad* carried;
  std::ptrdiff_t second_copy;
  bool owned;

  __device__ bool is_staged(int which) const { return which / 2 % 3 == staged_axis; }
  __device__ TileQuad& stage(int which) const {
    const int offset = (which / field_components * 2 + which % 2) * tile_threads;
    return staged[offset];
  }

  __device__ void recall(const float* home, int which, TileQuad& memory) const {
    if (is_staged(which)) {
      memory = stage(which);
    } else {
      memory = step == 0 ? TileQuad::load(home) : carried[which];
    }
  }

  __device__ void keep(float* home, int which, const TileQuad& memory) const {
    if (step > 0) {
      if (owned) {
        memory.store(home + second_copy);
      }
    } else if (is_staged(which)) {
      stage(which) = memory;
    } else {
      carried[which] = memory;
    }
  }

  __device__ std::ptrdiff_t poles_from() const { return step == 0 ? 0 : second_copy; }
  __device__ std::ptrdiff_t poles_to() const { return second_copy; }
  __device__ bool owns() const { return owned; }

  /// A tile's overlap takes the second step of H too, and has nowhere to keep its poles' states.
  static constexpr bool replays_face_poles = step > 0;
};

template <bool electric>
__device__ TileQuad along_z(const TileQuad& here) {
  constexpr unsigned all = 0xffffffffU;
  const float beyond =
      electric ? __shfl_up_sync(all, here[cells_per_thread - 1], 1) : __shfl_down_sync(all, here[0], 1);
  const bool at_wall = !electric && threadIdx.x % tile_threads_along_z == tile_threads_along_z - 1;
  return difference<electric>(here, shifted<electric>(here, at_wall ? 0 : beyond));
}

__device__ void prefetch(const float* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

__device__ void copy_soon(TileQuad& to, const float* from) {
  __pipeline_memcpy_async(&to, from, sizeof(TileQuad));
}

/// Prefetches the PML's and the poles' states one plane early, since a block has no other work to hide their
/// latency.
template <bool full_physics>
__device__ void request_memory(const Solver& solver, Vec3i node, int staged_axis, TileQuad* staged) {
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const PmlLayers& layers = solver.pml_of_h[axis];
    if (!layers.hold(node[axis])) {
      continue;
    }
    const std::size_t index = layers.index(node, axis);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float* home = (i < 2 ? solver.pml_of_e[axis] : layers).memory + index + i % 2 * layers.volume();
      if (axis == staged_axis) {
        copy_soon(staged[std::ptrdiff_t{i} * tile_threads], home);
      } else {
        prefetch(home);
      }
    }
  }
  const Poles& poles = solver.poles;
  if (const float* state =
          full_physics ? poles.states_at(node.x * solver.fields.grid.cells.y + node.y, node.z) : nullptr) {
    for (int i = 0; i < 3 * poles.states(); ++i) {
      prefetch(state + i * poles.cells);
    }
  }
}

__device__ int wrapped(int plane, int planes) {
  return plane < 0 ? plane + planes : (plane >= planes ? plane - planes : plane);
}

/// The PML to stage in shared memory. A thread is in those across y and z for its whole march, and across x
/// only at the ends.
__device__ int axis_to_stage(const Solver& solver, Vec3i node) {
  return solver.pml_of_h[2].hold(node.z) ? 2 : (solver.pml_of_h[1].hold(node.y) ? 1 : 0);
}

/// The registers that a thread keeps for one of the two time steps, from plane to plane.
struct March {
  TileQuad e[3];  ///< E of the plane that it updates next, before the step.
  TileQuad h[3];  ///< H of the plane that it updated last, after the step.
};

/// Updates one plane. It takes E of the plane after `node`, and H of its own. It leaves its new E in `e`, and
/// the previous plane's new H in `h`, which are what the second time step needs. `on_tfsf` says that
/// the thread may be on a plane wave's total-field/scattered-field (TF/SF) boundary.
template <int step, bool full_physics>
__device__ __forceinline__ void advance_plane(const Solver& solver, TileMemory& shared, March& march,
                                              Vec3i node, TileMaterials materials, bool active, bool on_tfsf,
                                              const AcrossSteps<step>& memory, TileQuad (&e)[3],
                                              TileQuad (&h)[3]) {
  const unsigned here = threadIdx.x;
  const unsigned above = here + tile_threads_along_z;
  Derivatives<cells_per_thread> derivatives{
      {e[1] - march.e[1], e[2] - march.e[2]},
      {shared.e[step][1][above] - march.e[2], shared.e[step][0][above] - march.e[0]},
      {along_z<false>(march.e[0]), along_z<false>(march.e[1])}};
  if (active) {
    if (on_tfsf) {
      solver.injection.add_terms<false>(node, step, derivatives);
    }
    HalfStep<false, full_physics, cells_per_thread, AcrossSteps<step>>(solver, node, step, materials, memory)(
        derivatives, h);
  }
  shared.h[step][0][above] = h[0];
  shared.h[step][1][above] = h[2];
  __syncthreads();

  shared.e[step][0][here] = e[0];
  shared.e[step][1][here] = e[2];
  Derivatives<cells_per_thread> of_h{{h[1] - march.h[1], h[2] - march.h[2]},
                                     {h[2] - shared.h[step][1][here], h[0] - shared.h[step][0][here]},
                                     {along_z<true>(h[0]), along_z<true>(h[1])}};
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const TileQuad own_e = march.e[axis];
    const TileQuad h_before = march.h[axis];
    march.e[axis] = e[axis];
    march.h[axis] = h[axis];
    e[axis] = own_e;
    h[axis] = h_before;
  }
  if (step + 1 < tile_steps ? active : memory.owned) {
    if (on_tfsf) {
      solver.injection.add_terms<true>(node, step, of_h);
    }
    HalfStep<true, full_physics, cells_per_thread, AcrossSteps<step>>(solver, node, step, materials, memory)(
        of_h, e);
  }
}

template <bool full_physics>
__global__ void __launch_bounds__(tile_threads, 1)
    march_tile(const __grid_constant__ Solver solver, int planes) {
  extern __shared__ TileQuad tile_storage[];
  auto& shared = *reinterpret_cast<TileMemory*>(tile_storage);
  const Fields& fields = solver.fields;
  const Grid& grid = fields.grid;
  const int thread = static_cast<int>(threadIdx.x);
  const ThreadPosition z(cover_of_z(grid), static_cast<int>(blockIdx.x), thread % tile_threads_along_z);
  const ThreadPosition y(cover_of_y(grid), static_cast<int>(blockIdx.y), thread / tile_threads_along_z);
  const bool active = y.active && z.active;
  const bool owned = y.owned && z.owned;
  const int first = static_cast<int>(blockIdx.z) * planes;
  const int end = min(first + planes, grid.cells.x);

  const auto node_in = [&](int plane) {
    return Vec3i{wrapped(plane, grid.cells.x), y.place, z.place * cells_per_thread};
  };
  const int column = y.place * grid.pitch + z.place * cells_per_thread;
  const auto index_in = [&](int plane) {
    return static_cast<std::size_t>(node_in(plane).x) * static_cast<unsigned>(grid.cells.y * grid.pitch) +
           column;
  };
  const Injection& injection = solver.injection;
  const bool is_column_on_tfsf =
      !injection.is_quiet(1, node_in(0)) || !injection.is_quiet(2, node_in(0), cells_per_thread);
  const auto is_on_tfsf = [&](int plane) {
    return injection.count > 0 && (is_column_on_tfsf || !injection.is_quiet(0, node_in(plane)));
  };
  const int staged_axis = axis_to_stage(solver, node_in(0));
  const auto staged_in = [&](int plane) { return &shared.layers[(plane + 3U) % 3][0][thread]; };
  const auto request = [&](int plane) {
    if (active && plane <= end) {
      const float* e = fields.values + index_in(plane + 1);
      const float* h = fields.values + 3 * fields.component_stride + index_in(plane);
#pragma unroll
      for (int axis = 0; axis < 3; ++axis, e += fields.component_stride, h += fields.component_stride) {
        copy_soon(shared.arriving[axis][thread], e);
        copy_soon(shared.arriving[3 + axis][thread], h);
      }
      __pipeline_memcpy_async(&shared.arriving_materials[thread], fields.materials + index_in(plane),
                              sizeof(TileMaterials));
      request_memory<full_physics>(solver, node_in(plane), staged_axis, staged_in(plane));
    }
    __pipeline_commit();
  };

  for (unsigned i = thread; i < offsetof(TileMemory, layers) / sizeof(TileQuad); i += tile_threads) {
    tile_storage[i] = TileQuad::all(0);
  }
  __syncthreads();

  // The first three planes only fill the registers.
  request(first - tile_steps);
  March marches[tile_steps]{};
  if (active) {
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      marches[0].e[axis] =
          TileQuad::load(fields.values + axis * fields.component_stride + index_in(first - tile_steps));
    }
    shared.e[0][0][thread] = marches[0].e[0];
    shared.e[0][1][thread] = marches[0].e[2];
  }
  __syncthreads();

  [[maybe_unused]] TileQuad carried[2][2 * field_components];  // nvcc 12.0 overlooks its use
  TileMaterials materials_before{};
  for (int plane = first - tile_steps; plane <= end; ++plane) {
    __pipeline_wait_prior(0);
    TileQuad e[3]{shared.arriving[0][thread], shared.arriving[1][thread], shared.arriving[2][thread]};
    TileQuad h[3]{shared.arriving[3][thread], shared.arriving[4][thread], shared.arriving[5][thread]};
    const TileMaterials materials = shared.arriving_materials[thread];
    request(plane + 1);

    advance_plane<0, full_physics>(solver, shared, marches[0], node_in(plane), materials, active,
                                   is_on_tfsf(plane),
                                   {staged_axis, staged_in(plane), carried[plane & 1], solver.second_copy,
                                    owned && plane >= first && plane < end},
                                   e, h);
    const bool finishes = owned && plane > first;
    advance_plane<1, full_physics>(
        solver, shared, marches[1], node_in(plane - 1), materials_before, active && plane >= first,
        is_on_tfsf(plane - 1),
        {staged_axis, staged_in(plane - 1), carried[~plane & 1], solver.second_copy, finishes}, e, h);
    materials_before = materials;

    if (finishes) {
      float* target = fields.values + solver.second_copy + index_in(plane - 1);
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        e[axis].store(target + axis * fields.component_stride);
        marches[1].h[axis].store(target + (3 + axis) * fields.component_stride);
      }
    }
  }
}

/// The length of a march. Shorter ones balance better over the multiprocessors, but each starts with three
/// idle planes.
int planes_in_march(const Grid& grid, int tiles) {
  constexpr int idle_planes = 3;
  constexpr int longest = 48;
  const auto cost = [&](int planes) {
    const int blocks = tiles * divide_rounding_up(grid.cells.x, planes);
    return divide_rounding_up(blocks, multiprocessors()) * (planes + idle_planes);
  };
  int best = 1;
  int minimum = cost(best);
  for (int planes = 2; planes <= min(longest, grid.cells.x); ++planes) {
    if (const int now = cost(planes); now < minimum) {
      minimum = now;
      best = planes;
    }
  }
  return best;
}

}  // namespace

double tile_yield(const Grid& grid) {
  return 1.0 * grid.cells.y * grid.cells.z /
         (1.0 * cover_of_y(grid).tiles() * cover_of_z(grid).tiles() * tile_threads * cells_per_thread);
}

bool fits_tiles(const Grid& grid) {
  return grid.cells.x > tile_steps && (!grid.periodic.z || grid.cells.z == grid.pitch) &&
         sizeof(TileMemory) <= max_shared_bytes();
}

void sweep_tiles(Queue& queue, const Solver& solver) {
  const Grid& grid = solver.fields.grid;
  dim3 blocks(cover_of_z(grid).tiles(), cover_of_y(grid).tiles());
  const int planes = planes_in_march(grid, static_cast<int>(blocks.x * blocks.y));
  blocks.z = divide_rounding_up(grid.cells.x, planes);

  const auto kernel = solver.needs_full_physics() ? march_tile<true> : march_tile<false>;
  allow_shared_memory(queue, kernel, sizeof(TileMemory));
  const auto scope = queue.measure(updating(solver, tile_steps, 1));
  kernel<<<blocks, tile_threads, sizeof(TileMemory), queue.stream()>>>(solver, planes);
  note_shared_launch(queue, kernel, static_cast<int>(blocks.x * blocks.y * blocks.z), tile_threads,
                     sizeof(TileMemory));
}

}  // namespace warpglass::fdtd
