#pragma once

// What one thread of the tiled kernel does. See solver_tiles.cu for the method.

#include <cuda_pipeline_primitives.h>

#include "compute/fdtd/solver/sweep_storage.cuh"

// Offsets into shared memory are small, and 32 bits take fewer registers.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

namespace warpglass::fdtd {

using TileMaterials = MaterialPack<cells_per_thread>;

__device__ inline void prefetch(const float* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

__device__ inline void copy_soon(int to_shared, const float* from) {
  __pipeline_memcpy_async(&shared_at(to_shared), from, quad_bytes);
}

/// How many of a sweep's half steps must be taken at a place, for the range from `first` to `end` to be
/// right.
__device__ inline int half_steps_needed(int steps, int place, int first, int end) {
  return place < first ? 2 * (steps - (first - place)) + 1 : 2 * (steps - max(0, place - end + 1));
}

/// A thread's row, or its quad in the row.
struct ThreadPosition {
  int place;
  int half_steps;  ///< Negative if nothing needs its fields.
  bool has_next;   ///< Whether the tile goes on after it, short of any wall.

  __device__ ThreadPosition(const TileCover& cover, int steps, int tile, int offset) {
    const int unwrapped = cover.start(tile) + offset;
    const int end = cover.end(tile);
    place = (unwrapped + cover.rim * cover.length) % cover.length;
    half_steps = offset < cover.width && unwrapped < (cover.periodic ? end + cover.rim : cover.length)
                     ? half_steps_needed(steps, unwrapped, cover.first(tile), end)
                     : -1;
    has_next = offset + 1 < cover.width && (cover.periodic || unwrapped + 1 < cover.length);
  }
};

/// A thread's place in its tile, and its block's planes.
struct TilePosition {
  int block;
  int row;
  int lane;
  ThreadPosition y;
  ThreadPosition z;
  int first;
  int end;

  /// Blocks take the segments of x in the direction that leads away from where the fields move to.
  __device__ TilePosition(const Solver& solver, const TilePlan& plan, int number)
      : block(number),
        row(static_cast<int>(threadIdx.x) / plan.z.width),
        lane(static_cast<int>(threadIdx.x) % plan.z.width),
        y(plan.y, plan.steps, block % plan.tiles() / plan.z.tiles(), row),
        z(plan.z, plan.steps, block % plan.tiles() % plan.z.tiles(), lane) {
    const int segment = block / plan.tiles();
    const int start =
        (solver.shift < 0 ? segment : plan.segments - 1 - segment) * plan.planes - plan.head_start;
    first = max(0, start);
    end = min(start + plan.planes, solver.fields.grid.cells.x);
  }
};

/// One thread's march. Its exchange record has a buffer for each time step's E, and then one for H. A
/// buffer is the x and z components, for the neighbouring row, and the x and y of the one cell that the
/// neighbour in its own row needs.
///
/// Every thread takes every half step, even where nothing needs the result, since that costs less than a
/// branch.
template <int steps, bool graded, bool dispersive>
class March {
 public:
  __device__ March(const Solver& solver, const TilePlan& plan, const TilePosition& at)
      : solver_(solver),
        plan_(plan),
        y_(at.y.place),
        z_(at.z.place * cells_per_thread),
        half_steps_(min(at.y.half_steps, at.z.half_steps)),
        first_(at.first),
        end_(at.end),
        leads_row_(at.lane == 0 && at.row < plan.y.width) {
    const int thread = static_cast<int>(threadIdx.x);
    const int row = at.row;
    const int lane = at.lane;
    const int zeros = quad_bytes * plan.exchange_start();
    own_ = zeros + (thread + 1) * record_bytes;
    above_ = at.y.has_next ? own_ + plan.z.width * record_bytes : zeros;
    after_ = at.z.has_next && row < plan.y.width ? own_ + record_bytes : zeros;
    arrival_ = quad_bytes * (thread / 32 * tile_memory::arrival_quads + thread % 32);

    const int rows_start = plan.profiles_start() + tile_memory::lane_quads * plan.z.width;
    places_.profiles[2] = quad_bytes * (plan.profiles_start() + tile_memory::lane_quads * lane);
    places_.profiles[1] = quad_bytes * (rows_start + tile_memory::row_quads * min(row, plan.y.width - 1));
    places_.profiles[0] =
        quad_bytes * (rows_start + tile_memory::row_quads * plan.y.width - 2 * (first_ - 2 * steps));
    const int warp = (at.block % plan.lag * plan.threads() + thread) / 32;
    places_.scratch = cells_per_thread * (warp * solver.scratch_quads() * steps * 32 + thread % 32);
    stage_profiles(row == 0, leads_row_);

    const Vec3i node = node_in(first_);
    const Injection& injection = solver.injection;
    const bool is_on_tfsf = !injection.is_quiet(1, node) || !injection.is_quiet(2, node, cells_per_thread);
    const bool is_in_pml = solver.pml_of_h[1].hold(y_) || solver.pml_of_h[2].hold(z_);
    column_flags_ =
        (is_on_tfsf ? on_tfsf : 0) | (is_in_pml ? in_any_pml : 0) | (half_steps_ == 2 * steps ? owned : 0);
  }

  /// Gives out records in shared memory while they last. A thread is in the PMLs across y and z for its whole
  /// march, so those come first. The rest goes to the poles or, without any, to the PML across x. `taken`
  /// counts the records of ψ, and those of poles.
  __device__ void take_records(const TilePosition& at, int (&taken)[2]) {
    const PmlLayers& across_x = solver_.pml_of_h[0];
    const bool meets_x = across_x.volume() > 0 && (plan_.wraps || first_ - steps < across_x.low_end ||
                                                   end_ + steps > across_x.high_start);
    const Vec3i node = node_in(first_);
    const auto psi_at = [&](int number) {
      return plan_.records_start() + number * tile_memory::psi_quads(steps);
    };
#pragma unroll
    for (int axis = 2; axis >= 0; --axis) {
      int& record = places_.psi_records[axis];
      record = outside_pml;
      if (half_steps_ > 0 && (axis == 0 ? meets_x : solver_.pml_of_h[axis].hold(node[axis]))) {
        const int number = axis == 0 && dispersive ? plan_.shared_quads : atomicAdd(&taken[0], 1);
        record = psi_at(number + 1) <= plan_.shared_quads ? quad_bytes * psi_at(number) : in_scratch;
      }
      __syncthreads();
    }
    places_.pole_record = in_scratch;
    // The outer rows need their poles for one time step at most, and take them straight from the arrays.
    if (dispersive && half_steps_ > 1 && at.y.half_steps > 3) {
      const int number = atomicAdd(&taken[1], 1);
      const int quads = 32 * steps * 3 * solver_.poles.states();
      const int start = psi_at(taken[0]) + number / 32 * quads;
      places_.pole_record =
          start + quads <= plan_.shared_quads ? quad_bytes * (start + number % 32) : in_scratch;
    }
  }

  __device__ __forceinline__ void run() {
    // The first plane only brings E, and the next few fill the pipeline.
    const int start = plan_.wraps ? first_ - steps : max(0, first_ - steps);
    if constexpr (dispersive) {
      request_pole_rows(start);
      request_pole_rows(start + 1);
      __pipeline_commit();
      __pipeline_wait_prior(0);
      __syncthreads();
    }
    unsigned arriving_flags = request(start);
    request_poles(start, arriving_flags);
    const Fields& fields = solver_.fields;
    if (half_steps_ >= 0) {
      const float* e = fields.values + index_in(start);
      e_y_[0] = load_global(e + fields.component_stride);
      publish_e<0>({load_global(e), e_y_[0], load_global(e + 2 * fields.component_stride)});
    }
    __syncthreads();

    const unsigned needed = needed_flags();
    unsigned flags = 0;
    for (int plane = start; plane < end_ + steps - 1; ++plane) {
      __pipeline_wait_prior(dispersive ? 1 : 0);
      TileQuad e[3]{load_shared(arriving(0)), load_shared(arriving(1)), load_shared(arriving(2))};
      TileQuad h[3]{load_shared(arriving(3)), load_shared(arriving(4)), load_shared(arriving(5))};
#pragma unroll
      for (int step = steps - 1; step > 0; --step) {
        materials_[step] = materials_[step - 1];
      }
      materials_[0] = arriving_materials();
      const bool is_tagged = materials_[0].bound() >= solver_.tagged_cells.first;
      // A warp decides as one, or it would take both paths.
      const bool is_common =
          __all_sync(~0U, half_steps_ <= 0 || materials_[0].words[0] == solver_.commonest.quad) != 0;
      flags = (flags << 8 | arriving_flags | (is_tagged ? tagged : 0) | (is_common ? 0 : uncommon)) & needed;
      arriving_flags = request(plane + 1);

      advance_from<0>(plane, flags, e, h);
      request_poles(plane + 1, arriving_flags);

      if ((flags >> 8 * (steps - 1) & owned) != 0) {
        float* target = fields.values + solver_.shift + index_in(plane - steps + 1);
#pragma unroll
        for (int which = 0; which < field_components; ++which, target += fields.component_stride) {
          store_global(target, which < 3 ? e[which % 3] : h_[steps - 1][which % 3]);
        }
      }
    }
  }

 private:
  template <int step>
  using Storage = InSweep<step, steps, graded, dispersive>;

  static constexpr int record_bytes = quad_bytes * tile_memory::exchange_quads(steps);

  __device__ Vec3i node_in(int plane) const {
    const int planes = solver_.fields.grid.cells.x;
    return {plane + (plane < 0 ? planes : 0) - (plane >= planes ? planes : 0), y_, z_};
  }

  __device__ std::size_t index_in(int plane) const {
    const Grid& grid = solver_.fields.grid;
    return std::size_t{static_cast<unsigned>(node_in(plane).x)} *
               static_cast<unsigned>(grid.cells.y * grid.pitch) +
           static_cast<unsigned>(y_ * grid.pitch + z_);
  }

  /// The flags have a byte for each time step's plane. This keeps those of the half steps that something
  /// needs.
  __device__ unsigned needed_flags() const {
    unsigned needed = 0;
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      const unsigned of_h = half_steps_ > 2 * step ? 0xffU & ~unsigned{has_poles} : 0;
      needed |= (of_h | (half_steps_ > 2 * step + 1 ? has_poles : 0) | uncommon) << 8 * step;
    }
    return needed;
  }

  __device__ bool exists(int plane) const {
    return plan_.wraps || static_cast<unsigned>(plane) < static_cast<unsigned>(solver_.fields.grid.cells.x);
  }

  /// Copies the tile's part of the PML's profiles, and of the cells' scales, to shared memory.
  __device__ void stage_profiles(bool does_lane, bool does_row) const {
    const auto terms_at = [](const PmlLayers& layers, int place) {
      return float4{layers.decay[place], layers.weight[place],
                    layers.scale != nullptr ? layers.scale[place] : 1};
    };
#pragma unroll
    for (int of_e = 0; of_e < 2; ++of_e) {
      const std::array<PmlLayers, 3>& layers = of_e == 0 ? solver_.pml_of_h : solver_.pml_of_e;
      if (does_lane) {
        const int at = places_.profiles[2] + 3 * quad_bytes * of_e;
        store_shared(at, load_global(layers[2].decay + z_));
        store_shared(at + quad_bytes, load_global(layers[2].weight + z_));
        store_shared(at + 2 * quad_bytes,
                     layers[2].scale != nullptr ? load_global(layers[2].scale + z_) : TileQuad::all(1));
      }
      if (does_row) {
        shared_at(places_.profiles[1] + quad_bytes * of_e) = terms_at(layers[1], y_);
      }
      for (int plane = first_ - steps + static_cast<int>(threadIdx.x); plane < end_ + steps;
           plane += plan_.threads()) {
        shared_at(places_.profiles[0] + quad_bytes * (2 * plane + of_e)) =
            terms_at(layers[0], node_in(plane).x);
      }
    }
  }

  /// Starts to fetch the extents of the poles in a plane's row. The row's other threads see them after a
  /// barrier.
  __device__ __forceinline__ void request_pole_rows(int plane) const {
#pragma unroll
    for (int of_h = 0; of_h < (graded ? 2 : 1); ++of_h) {
      const PoleRow* rows = (of_h == 0 ? solver_.poles : solver_.face_poles).rows;
      if (dispersive && leads_row_ && plane < end_ + steps - 1 && rows != nullptr) {
        __pipeline_memcpy_async(&places_.pole_row(plane, of_h == 0),
                                rows + node_in(plane).x * solver_.fields.grid.cells.y + y_, sizeof(PoleRow));
      }
    }
  }

  __device__ int arriving(int component) const { return arrival_ + 32 * quad_bytes * component; }
  __device__ TileMaterials& arriving_materials() const {
    return shared_at<TileMaterials>(arriving(field_components) -
                                    static_cast<int>(threadIdx.x % 32 * sizeof(TileMaterials)));
  }

  /// Starts to fetch what the first time step needs for a plane: its H and states, and the next plane's E.
  /// Returns the plane's flags. Past a wall E is zero, and the wall's materials keep it so.
  __device__ __forceinline__ unsigned request(int plane) const {
    const Fields& fields = solver_.fields;
    const bool is_wanted = plane < end_ + steps - 1;
    const bool is_updated = half_steps_ > 0 && is_wanted;
    unsigned flags = 0;
    if (is_updated && exists(plane)) {
      flags = flags_of(plane);
      if constexpr (dispersive) {
        flags |= prefetch_poles(plane);
      }
    }
    request_pole_rows(plane + 2);

    const std::size_t here = index_in(min(plane, plan_.wraps ? plane : fields.grid.cells.x));
    if (half_steps_ >= 0 && is_wanted) {
      if (exists(plane + 1)) {
        copy_components(0, index_in(plane + 1));
      } else {
        shared_at(arriving(1)) = shared_at(arriving(2)) = {};
      }
    }
    if (is_updated) {
      __pipeline_memcpy_async(&arriving_materials(), fields.materials + here, sizeof(TileMaterials));
      copy_components(3, here);
    }
    if ((flags & in_any_pml) != 0) {
      request_psi<2>(plane, places_.psi_records[2] != outside_pml);
      request_psi<1>(plane, places_.psi_records[1] != outside_pml);
      request_psi<0>(plane, (flags & in_pml_across_x) != 0);
    }
    __pipeline_commit();
    return flags;
  }

  __device__ __forceinline__ void copy_components(int first, std::size_t index) const {
    const Fields& fields = solver_.fields;
    const float* from = fields.values + first * fields.component_stride + index;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis, from += fields.component_stride) {
      copy_soon(arriving(first + axis), from);
    }
  }

  __device__ __forceinline__ unsigned flags_of(int plane) const {
    const Vec3i node = node_in(plane);
    return (column_flags_ & (plane >= first_ && plane < end_ ? ~0U : ~unsigned{owned})) |
           (solver_.pml_of_h[0].hold(node.x) ? in_any_pml | in_pml_across_x : 0) |
           (solver_.injection.is_quiet(0, node) ? 0 : on_tfsf);
  }

  /// Brings the arriving plane's pole states as far as the L2 cache. Returns its flags for them.
  __device__ __forceinline__ unsigned prefetch_poles(int plane) const {
    unsigned flags = 0;
#pragma unroll
    for (int of_h = 0; of_h < (graded ? 2 : 1); ++of_h) {
      const Poles& poles = of_h == 0 ? solver_.poles : solver_.face_poles;
      if (const PoleRow row = places_.pole_row(plane, of_h == 0);
          row.has(z_) && (of_h == 1 || half_steps_ > 1)) {
        flags |= of_h == 0 ? has_poles : has_face_poles;
        const float* state = poles.memory + row.offset_of(z_);
#pragma unroll 3
        for (int i = 0; i < 3 * poles.states(); ++i, state += poles.stride) {
          prefetch(state);
        }
      }
    }
    return flags;
  }

  /// Copies them on to shared memory, once the last time step has left their slot.
  __device__ __forceinline__ void request_poles(int plane, unsigned flags) const {
    if constexpr (dispersive) {
      const Poles& poles = solver_.poles;
      if ((flags & has_poles) != 0 && places_.pole_record > 0) {
        const float* state = poles.memory + places_.pole_row(plane, true).offset_of(z_);
        const int slot = places_.pole_record + Storage<0>::pole_slot(plane, 3 * poles.states());
#pragma unroll 3
        for (int i = 0; i < 3 * poles.states(); ++i, state += poles.stride) {
          copy_soon(slot + i * warp_quads_bytes, state);
        }
      }
      __pipeline_commit();
    }
  }

  template <int axis>
  __device__ __forceinline__ void request_psi(int plane, bool is_inside) const {
    if (!is_inside) {
      return;
    }
    const PmlLayers& layers = solver_.pml_of_h[axis];
    const std::size_t index = layers.index(node_in(plane), axis);
    const int record = places_.psi_records[axis];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float* home = (i < 2 ? layers : solver_.pml_of_e[axis]).memory + index + i % 2 * layers.volume();
      if (!(dispersive && axis == 0) && record > 0) {
        copy_soon(record + Storage<0>::psi_slot(plane) + quad_bytes * i, home);
      } else {
        prefetch(home);
      }
    }
  }

  /// A record starts with the pairs of its buffers, and then their quads.
  static __device__ constexpr int pair_of(int buffer) { return buffer * quad_bytes / 2; }
  static __device__ constexpr int quads_of(int buffer) { return (steps / 2 + 1 + 2 * buffer) * quad_bytes; }

  template <int step>
  __device__ __forceinline__ void publish_e(const TileQuad (&e)[3]) const {
    store_shared(own_ + quads_of(step), e[0]);
    store_shared(own_ + quads_of(step) + quad_bytes, e[2]);
    shared_at<float2>(own_ + pair_of(step)) = {e[0][0], e[1][0]};
  }

  template <int step>
  __device__ __forceinline__ void advance_from(int plane, unsigned flags, TileQuad (&e)[3],
                                               TileQuad (&h)[3]) {
    advance_plane<step>({solver_, places_, plane - step, flags >> 8 * step}, e, h);
    if constexpr (step + 1 < steps) {
      advance_from<step + 1>(plane, flags, e, h);
    }
  }

  template <bool electric, int step>
  __device__ __forceinline__ void take_half_step(const Storage<step>& storage,
                                                 Derivatives<cells_per_thread>& differences,
                                                 TileQuad (&values)[3]) const {
    const Vec3i node = node_in(storage.plane);
    const HalfStep<electric, cells_per_thread, Storage<step>> half_step(solver_, node, step, materials_[step],
                                                                        storage);
    if (graded || (storage.flags & (on_tfsf | in_any_pml)) != 0) {
      if ((storage.flags & on_tfsf) != 0) {
        solver_.injection.add_terms<electric, true>(node, step, differences);
      }
      half_step.stretch(differences);
    }
    half_step.finish(differences, values);
  }

  /// Takes one time step of one plane. It is given the next plane's E, and this one's H. It leaves this
  /// plane's new E in `e`, and the last plane's new H in `h`, which are what the next time step needs.
  template <int step>
  __device__ __forceinline__ void advance_plane(const Storage<step>& storage, TileQuad (&e)[3],
                                                TileQuad (&h)[3]) {
    TileQuad own_e[3]{load_shared(own_ + quads_of(step)), e_y_[step],
                      load_shared(own_ + quads_of(step) + quad_bytes)};
    const float2 after = shared_at<float2>(after_ + pair_of(step));
    Derivatives<cells_per_thread> of_e{
        {e[1] - own_e[1], e[2] - own_e[2]},
        {load_shared(above_ + quads_of(step) + quad_bytes) - own_e[2],
         load_shared(above_ + quads_of(step)) - own_e[0]},
        {shifted<false>(own_e[0], after.x) - own_e[0], shifted<false>(own_e[1], after.y) - own_e[1]}};
    take_half_step<false>(storage, of_e, h);

    // A second buffer would save this barrier, but its memory does more good in the records.
    __syncthreads();
    constexpr int quads = quads_of(steps);
    constexpr int pair = pair_of(steps);
    store_shared(own_ + quads, h[0]);
    store_shared(own_ + quads + quad_bytes, h[2]);
    shared_at<float2>(own_ + pair) = {h[0][cells_per_thread - 1], h[1][cells_per_thread - 1]};
    __syncthreads();

    // At the tile's low edges any finite values will do: E there is overlap, or lies in a wall.
    const int below = max(own_ - plan_.z.width * record_bytes, quad_bytes * plan_.exchange_start());
    const float2 before = shared_at<float2>(own_ - record_bytes + pair);
    Derivatives<cells_per_thread> of_h{
        {h[1] - h_[step][1], h[2] - h_[step][2]},
        {h[2] - load_shared(below + quads + quad_bytes), h[0] - load_shared(below + quads)},
        {h[0] - shifted<true>(h[0], before.x), h[1] - shifted<true>(h[1], before.y)}};
    publish_e<step>(e);
    e_y_[step] = e[1];
    if constexpr (dispersive && step == 0) {
      __pipeline_wait_prior(1);  // for the poles
    }
    take_half_step<true>(storage, of_h, own_e);
    if constexpr (dispersive) {
      // Reading these back leaves their registers to the poles.
      h[0] = load_shared(own_ + quads);
      h[2] = load_shared(own_ + quads + quad_bytes);
    }
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      const TileQuad h_before = h_[step][axis];
      h_[step][axis] = h[axis];
      h[axis] = h_before;
      e[axis] = own_e[axis];
    }
  }

  const Solver& solver_;
  const TilePlan& plan_;
  int y_;
  int z_;
  int half_steps_;
  int first_;  ///< The planes that the block owns.
  int end_;
  bool leads_row_;             ///< Whether it fetches what its whole row shares.
  unsigned column_flags_ = 0;  ///< The flags that it has in all those planes.

  // Offsets into shared memory: exchange records, and the arriving plane.
  int own_;
  int above_;
  int after_;
  int arrival_;
  SweepPlaces places_;

  // For each time step: E along y of the plane that it updates next, and H of the one that it updated last.
  TileQuad e_y_[steps]{};
  TileQuad h_[steps][3]{};
  TileMaterials materials_[steps]{};
};

}  // namespace warpglass::fdtd

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
