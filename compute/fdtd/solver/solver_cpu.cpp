// The Yee update on the CPU, with trapezoidal temporal blocking (Frigo and Strumpen, 2005): several time
// steps for one trip through memory, in place. The x-y plane is split into space-time trapezoids: first the
// tiles, which shrink by a cell a step and need no neighbours, then the seams between them, which grow.
// Inside each, the steps form a wavefront along x, one plane apart, so only a few planes of a narrow tile
// must stay in the cache. Seams also close the periodic axes.
//
// Highway compiles this file once for each instruction set.

#include <vector>

#include "compute/core/device/parallel.hpp"
#include "compute/core/device/queue.hpp"
#include "compute/fdtd/physics/update.hpp"
#include "compute/fdtd/solver/trapezoids.hpp"

// GCC lays out a type for the instruction set that first needs it, and crashes if a lesser one then copies
// it.
static_assert(std::is_trivially_copyable_v<warpglass::fdtd::Pack<warpglass::fdtd::cells_per_vector>>);
static_assert(std::is_trivially_copyable_v<warpglass::fdtd::MaterialPack<warpglass::fdtd::cells_per_vector>>);

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/fdtd/solver/solver_cpu.cpp"

// Each set costs build time, and the update is eight lanes wide whatever the set.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL)
#endif
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpglass::fdtd::HWY_NAMESPACE {
namespace {

using Vector = Pack<cells_per_vector>;

/// The slow path, for vectors with sources, probes, or many poles.
template <bool electric>
HWY_NOINLINE void finish_in_full(const Solver& solver, Vec3i node, int step, const MaterialIndex* materials,
                                 const Vector (&curls)[3], float* target) {
  const std::size_t stride = solver.fields.component_stride;
  Vector values[3]{Vector::load(target), Vector::load(target + stride), Vector::load(target + 2 * stride)};
  HalfStep<electric, cells_per_vector, InPlace<true>>(solver, node, step,
                                                      MaterialPack<cells_per_vector>::load(materials), {})
      .apply(curls, values);
  WG_EACH
  for (int axis = 0; axis < 3; ++axis) {
    values[axis].store(target + axis * stride);
  }
}

/// GCC compiles Vector::all for the baseline instruction set, to an insert for each lane. This is one
/// broadcast.
HWY_INLINE Vector broadcast(float value) {
  return {value - Vector::Lanes{}};
}

/// Gathers each lane's row of a table, of `count` floats, into that many vectors. It transposes four columns
/// at a time, and the last four may overlap those before.
HWY_INLINE void gather_rows(const void* table, int count, const MaterialIndex* materials, Vector* columns) {
  using Four = float __attribute__((vector_size(4 * sizeof(float))));
  using Lanes = Vector::Lanes;
  for (int next = 0; next < count; next += 4) {
    const int first = std::min(next, count - 4);
    Lanes rows[4];
    WG_EACH
    for (int lane = 0; lane < 4; ++lane) {
      Four halves[2];
      WG_EACH
      for (int half = 0; half < 2; ++half) {
        const std::ptrdiff_t row = materials[lane + 4 * half];
        std::memcpy(&halves[half], static_cast<const float*>(table) + row * count + first, sizeof(Four));
      }
      rows[lane] = __builtin_shufflevector(halves[0], halves[1], 0, 1, 2, 3, 4, 5, 6, 7);
    }
    const Lanes low[2]{__builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13),
                       __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13)};
    const Lanes high[2]{__builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15),
                        __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15)};
    columns[first].lanes = __builtin_shufflevector(low[0], low[1], 0, 1, 8, 9, 4, 5, 12, 13);
    columns[first + 1].lanes = __builtin_shufflevector(low[0], low[1], 2, 3, 10, 11, 6, 7, 14, 15);
    columns[first + 2].lanes = __builtin_shufflevector(high[0], high[1], 0, 1, 8, 9, 4, 5, 12, 13);
    columns[first + 3].lanes = __builtin_shufflevector(high[0], high[1], 2, 3, 10, 11, 6, 7, 14, 15);
  }
}

/// Walks through the ψ of the PML across one axis, in the order in which a strip's vectors need them.
class PmlCursor {
 public:
  HWY_INLINE PmlCursor(const PmlLayers& layers, Vec3i start, int axis) : volume_(layers.volume()) {
    if (axis == 2 && layers.low_end == 0) {
      start.z = layers.high_start;  // the row's first cell that has ψ
    }
    if (layers.hold(start[axis])) {
      next_ = layers.memory + layers.index(start, axis);
    }
  }

  HWY_INLINE void absorb(const Vector& decay, const Vector& weight, Vector (&derivatives)[2]) {
    WG_EACH
    for (int i = 0; i < 2; ++i) {
      Vector kept = Vector::load(next_ + i * volume_);
      derivatives[i] = derivatives[i] + convolve(kept, derivatives[i], decay, weight);
      kept.store(next_ + i * volume_);
    }
    next_ += cells_per_vector;
  }

 private:
  float* next_ = nullptr;
  std::size_t volume_ = 0;
};

/// Turns a strip's differences into derivatives, in the PML's stretched coordinates. `in_pml` is for x and y.
template <bool in_pml, bool graded>
class StripStretch {
 public:
  HWY_INLINE StripStretch(const std::array<PmlLayers, 3>& layers, Vec3i start)
      : layers_(layers),
        across_z_(layers[2]),
        cursors_{{layers[0], start, 0}, {layers[1], start, 1}, {layers[2], start, 2}},
        held_{in_pml && layers[0].hold(start.x), in_pml && layers[1].hold(start.y)} {}

  HWY_INLINE void begin_row(int x, int y) {
    WG_EACH
    for (int axis = 0; axis < 2; ++axis) {
      const int place = axis == 0 ? x : y;
      scales_[axis] = broadcast(graded ? layers_[axis].scale[place] : 1);
      decays_[axis] = broadcast(held_[axis] ? layers_[axis].decay[place] : 0);
      weights_[axis] = broadcast(held_[axis] ? layers_[axis].weight[place] : 0);
    }
  }

  HWY_INLINE void operator()(int z, Derivatives<cells_per_vector>& derivatives) {
    if constexpr (graded) {
      scales_[2] = Vector::load(across_z_.scale + z);
      WG_EACH
      for (int i = 0; i < 6; ++i) {
        derivatives[i / 2][i % 2] = scales_[i / 2] * derivatives[i / 2][i % 2];
      }
    }
    if (across_z_.hold(z)) {
      cursors_[2].absorb(Vector::load(across_z_.decay + z), Vector::load(across_z_.weight + z),
                         derivatives[2]);
    }
    WG_EACH
    for (int axis = 0; axis < 2; ++axis) {
      if (held_[axis]) {
        cursors_[axis].absorb(decays_[axis], weights_[axis], derivatives[axis]);
      }
    }
  }

 private:
  Vector scales_[3];
  Vector decays_[2];
  Vector weights_[2];
  const std::array<PmlLayers, 3>& layers_;
  PmlLayers across_z_;
  PmlCursor cursors_[3];
  bool held_[2];
};

/// In floats, from a value to its next component and to its neighbours.
struct Offsets {
  std::ptrdiff_t component;
  std::ptrdiff_t along_x;
  std::ptrdiff_t along_y;
};

/// Updates a plane in strips: runs of rows that share their PML and the offsets of their neighbours. The
/// coefficients of each combination of materials in a vector are cached.
template <bool electric>
class PlaneUpdate {
 public:
  HWY_INLINE explicit PlaneUpdate(const Solver& solver)
      : solver_(solver),
        layers_(electric ? solver.pml_of_e : solver.pml_of_h),
        poles_(electric ? solver.poles : solver.face_poles) {}

  /// Negative positions wrap.
  HWY_INLINE void operator()(int x, int first_y, int end_y, int step) {
    step_ = step;
    const Vec3i cells = solver_.fields.grid.cells;
    x += x < 0 ? cells.x : 0;
    while (first_y < end_y) {
      const int y = first_y < 0 ? first_y + cells.y : first_y;
      int rows = end_y - first_y;
      for (const int cut : {electric ? 1 : cells.y - 1, layers_[1].low_end, layers_[1].high_start, cells.y}) {
        rows = cut > y ? std::min(rows, cut - y) : rows;
      }
      const bool has_waves = solver_.injection.count > 0;
      if (layers_[0].scale != nullptr) {
        has_waves ? update_any<true, true>(x, y, rows) : update_any<true, false>(x, y, rows);
      } else {
        has_waves ? update_any<false, true>(x, y, rows) : update_any<false, false>(x, y, rows);
      }
      first_y += rows;
    }
  }

 private:
  static constexpr int cache_bits = 7;
  static constexpr int max_cached_poles = 4;

  /// The poles' states are too many short streams for the CPU to prefetch, so they are asked for this far
  /// ahead.
  static constexpr int states_ahead = 128;
  static constexpr int direction = electric ? -1 : 1;

  template <bool graded, bool plane_waves>
  HWY_INLINE void update_any(int x, int y, int rows) {
    layers_[0].hold(x) || layers_[1].hold(y) ? update_strip<true, graded, plane_waves>(x, y, rows)
                                             : update_strip<false, graded, plane_waves>(x, y, rows);
  }

  template <bool in_pml, bool graded, bool plane_waves>
  HWY_NOINLINE void update_strip(int x, int first_y, int rows) {
    const Fields& fields = solver_.fields;
    const Grid& grid = fields.grid;
    const Vec3i start{x, first_y, 0};
    const auto row_of = [&grid](Vec3i node) {
      return static_cast<std::ptrdiff_t>(node.x * grid.cells.y + node.y) * grid.pitch;
    };
    const Offsets offsets{static_cast<std::ptrdiff_t>(fields.component_stride),
                          row_of(grid.neighbor(start, 0, direction)) - row_of(start),
                          row_of(grid.neighbor(start, 1, direction)) - row_of(start)};
    const float* here = fields.values + (electric ? 3 : 0) * offsets.component + row_of(start);
    float* target = fields.values + (electric ? 0 : 3) * offsets.component + row_of(start);
    const MaterialIndex* materials = fields.materials + row_of(start);
    const int length = grid.cells.z;
    const Injection& injection = solver_.injection;
    StripStretch<in_pml, graded> stretch(layers_, start);

    for (int y = first_y; y < first_y + rows; ++y) {
      const bool is_row_quiet = injection.is_quiet(0, start) && injection.is_quiet(1, {x, y, 0});
      stretch.begin_row(x, y);
      for (int z = 0; z < length; z += cells_per_vector) {
        Derivatives<cells_per_vector> derivatives;
        take_differences(here, offsets, z, length, derivatives);
        if (plane_waves && !(is_row_quiet && injection.is_quiet(2, {0, 0, z}, cells_per_vector))) {
          injection.add_terms<electric>({x, y, z}, step_, derivatives);
        }
        stretch(z, derivatives);
        finish({x, y, z}, materials, derivatives, target, offsets.component);
        here += cells_per_vector;
        target += cells_per_vector;
        materials += cells_per_vector;
      }
    }
  }

  static HWY_INLINE void take_differences(const float* here, const Offsets& offsets, int z, int length,
                                          Derivatives<cells_per_vector>& differences) {
    const auto [stride, along_x, along_y] = offsets;
    const Vector own[3]{Vector::load(here), Vector::load(here + stride), Vector::load(here + 2 * stride)};
    const bool wraps = electric ? z == 0 : z + cells_per_vector >= length;
    WG_EACH
    for (int i = 0; i < 2; ++i) {
      differences[0][i] = difference<electric>(own[1 + i], Vector::load(here + along_x + (1 + i) * stride));
      differences[1][i] =
          difference<electric>(own[2 - 2 * i], Vector::load(here + along_y + (2 - 2 * i) * stride));
      const float* own_at = here + i * stride;
      differences[2][i] = difference<electric>(
          own[i], wraps ? across_ends(own[i], own_at - z, z, length) : Vector::load(own_at + direction));
    }
  }

  HWY_INLINE void finish(Vec3i node, const MaterialIndex* materials,
                         const Derivatives<cells_per_vector>& derivatives, float* target,
                         std::ptrdiff_t stride) {
    const auto pack = MaterialPack<cells_per_vector>::load(materials);
    Coefficients* medium =
        &known_[((pack.words[0] + (pack.words[1] << 7)) * 0x9e3779b97f4a7c15ULL) >> (64 - cache_bits)];
    if (HWY_UNLIKELY(pack.words[0] != medium->materials.words[0] ||
                     pack.words[1] != medium->materials.words[1])) {
      medium = learn(materials, medium);
    }
    if (HWY_UNLIKELY(!medium->plain)) {
      Vector curls[3];
      WG_EACH
      for (int axis = 0; axis < 3; ++axis) {
        curls[axis].lanes = curl_of<electric>(derivatives, axis).lanes;
      }
      finish_in_full<electric>(solver_, node, step_, materials, curls, target);
      return;
    }
    if (HWY_UNLIKELY(medium->has_poles)) {
      float* state = poles_.states_at(node.x * solver_.fields.grid.cells.y + node.y, node.z);
      const int count = poles_.relaxation_count;
      const std::size_t apart = poles_.stride;
      const Vector* pole = medium->relaxations;
      WG_EACH
      for (int axis = 0; axis < 3; ++axis) {
        const Vector value = Vector::load(target + axis * stride);
        Vector curl = curl_of<electric>(derivatives, axis);
        for (int i = 0; i < count; ++i, state += apart, pole += 2) {
          __builtin_prefetch(state + states_ahead, 1);
          Vector polarization = Vector::load(state);
          curl = curl - RelaxationOf<Vector>{pole[0], pole[1]}.advance(polarization, value);
          polarization.store(state);
        }
        medium->advance(axis, value, curl).store(target + axis * stride);
      }
      return;
    }
    WG_EACH
    for (int axis = 0; axis < 3; ++axis) {
      float* value = target + axis * stride;
      medium->advance(axis, Vector::load(value), curl_of<electric>(derivatives, axis)).store(value);
    }
  }

  /// The coefficients of one vector's materials, in the order of their tables' rows.
  struct Coefficients {
    MaterialPack<cells_per_vector> materials{{~0ULL, 0}};
    bool plain = false;  ///< Whether these are all that it needs.
    bool has_poles = false;
    Vector updates[3 * 2];
    Vector relaxations[3 * max_cached_poles * 2];

    HWY_INLINE Vector advance(int axis, const Vector& value, const Vector& curl) const {
      const Vector* const keep_and_gain = updates + std::ptrdiff_t{2} * axis;
      return multiply_add(keep_and_gain[0], value, keep_and_gain[1] * curl);
    }
  };

  /// Fills in a vector's coefficients, and returns where they are. Mixed vectors with poles seldom come
  /// again, and would push all else out of the CPU's cache, so they share one place.
  HWY_NOINLINE Coefficients* learn(const MaterialIndex* materials, Coefficients* medium) {
    const Fields& fields = solver_.fields;
    const auto pack = MaterialPack<cells_per_vector>::load(materials);
    int highest = 0;
    int dispersive = 0;
    WG_EACH
    for (int lane = 0; lane < cells_per_vector; ++lane) {
      highest = std::max<int>(highest, materials[lane]);
      dispersive |= poles_.rows != nullptr ? poles_.dispersive[materials[lane]] : 0;
    }
    const int count = poles_.relaxation_count;
    medium = dispersive != 0 && materials[1] != materials[cells_per_vector - 1] ? &mixed_ : medium;
    medium->materials = pack;
    medium->has_poles = dispersive != 0;
    medium->plain = highest < solver_.tagged_cells.first &&
                    (dispersive == 0 || (poles_.resonance_count == 0 && count <= max_cached_poles));
    if (const EdgeUpdate* table = electric ? fields.updates : fields.face_updates) {
      gather_rows(table, 3 * 2, materials, medium->updates);
    } else {
      for (int i = 0; i < 3 * 2; ++i) {
        medium->updates[i] = broadcast(i % 2 == 0 ? 1 : fields.courant);
      }
    }
    if (medium->plain && medium->has_poles) {
      gather_rows(poles_.relaxations, 3 * count * 2, materials, medium->relaxations);
      prefetch_coefficients(materials + 2 * std::ptrdiff_t{fields.grid.pitch});
    }
    return medium;
  }

  /// A surface that crosses one row is likely to cross the next ones at the same place, with other kinds of
  /// cell.
  HWY_INLINE void prefetch_coefficients(const MaterialIndex* materials) const {
    const Fields& fields = solver_.fields;
    if (!electric || materials >= fields.materials + fields.grid.stored()) {
      return;
    }
    const std::ptrdiff_t in_row = std::ptrdiff_t{3} * poles_.relaxation_count;
    WG_EACH
    for (int lane = 0; lane < cells_per_vector; ++lane) {
      const std::ptrdiff_t material = materials[lane];
      __builtin_prefetch(fields.updates + 3 * material + 1);
      __builtin_prefetch(poles_.relaxations + in_row * material);
      __builtin_prefetch(poles_.relaxations + in_row * (material + 1) - 1);
    }
  }

  /// `shifted_in_row` for the vector that wraps, as one shuffle and one blend.
  static HWY_INLINE Vector across_ends(const Vector& here, const float* row, int z, int length) {
    const Vector beyond = broadcast(row[electric ? length - 1 : 0]);
    if constexpr (electric) {
      return {__builtin_shufflevector(beyond.lanes, here.lanes, 0, 8, 9, 10, 11, 12, 13, 14)};
    } else {
      const Vector::Lanes lane{0, 1, 2, 3, 4, 5, 6, 7};
      const Vector::Lanes next = __builtin_shufflevector(here.lanes, here.lanes, 1, 2, 3, 4, 5, 6, 7, 7);
      return {lane == static_cast<float>(length - 1 - z) ? beyond.lanes : next};
    }
  }

  const Solver& solver_;
  const std::array<PmlLayers, 3>& layers_;
  const Poles& poles_;
  int step_ = 0;
  std::array<Coefficients, 1 << cache_bits> known_;
  Coefficients mixed_;
};

template <bool electric>
void update_plane(PlaneUpdate<electric>& update, int x, const Trapezoid& xs, const Trapezoid& ys, int step) {
  if (x >= xs.first(step, electric) && x < xs.end(step, electric)) {
    update(x, ys.first(step, electric), ys.end(step, electric), step);
  }
}

void sweep_slab(const Solver& solver, const Trapezoid& xs, const Trapezoid& ys, int steps) {
  PlaneUpdate<false> of_h(solver);
  PlaneUpdate<true> of_e(solver);
  for (int front = xs.low - 1; front < xs.high + 2 * steps; ++front) {
    for (int step = 0; step < steps; ++step) {
      update_plane(of_h, front - step, xs, ys, step);
      update_plane(of_e, front - step, xs, ys, step);
    }
  }
}

}  // namespace
}  // namespace warpglass::fdtd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::fdtd {

HWY_EXPORT(sweep_slab);

void advance_on_cpu(Queue& queue, Solver& solver, int steps) {
  const Grid& grid = solver.fields.grid;
  const int sweeps = divide_rounding_up(steps, max_steps_in_sweep(grid));
  const auto scope = queue.measure(updating(solver, steps, sweeps));
  const int tuned = queue.choose_shape("fdtd::update", {}).x;

  for (int sweep = sweeps; sweep > 0; --sweep) {
    const int taken = divide_rounding_up(steps, sweep);
    const Tiling tiling = tile_plane(grid, taken, tuned > 0 ? tuned : cpu_threads());
    for (const std::vector<Slab>& phase : tiling) {
      parallel_for(std::ssize(phase), 1, [&](std::int64_t i, std::int64_t /*end*/) {
        HWY_DYNAMIC_DISPATCH(sweep_slab)(solver, phase[i].x, phase[i].y, taken);
      });
    }
    solver.skip(taken);
    steps -= taken;
  }
}

void step_on_cpu(Queue& queue, const Solver& solver) {
  Solver moving = solver;
  advance_on_cpu(queue, moving, 1);
}

}  // namespace warpglass::fdtd
#endif
