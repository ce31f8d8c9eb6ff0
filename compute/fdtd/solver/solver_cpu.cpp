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

/// The slow path, for vectors that are more than one plain medium.
template <bool electric>
HWY_NOINLINE void finish_in_full(const Solver& solver, Vec3i node, int step, const MaterialIndex* materials,
                                 const Vector (&curls)[3], float* target) {
  const std::size_t stride = solver.fields.component_stride;
  Vector values[3]{Vector::load(target), Vector::load(target + stride), Vector::load(target + 2 * stride)};
  HalfStep<electric, true, cells_per_vector, InPlace>(solver, node, step,
                                                      MaterialPack<cells_per_vector>::load(materials), {})
      .finish(curls, values);
  WG_EACH
  for (int axis = 0; axis < 3; ++axis) {
    values[axis].store(target + axis * stride);
  }
}

/// A row's part of the PML across one axis.
struct RowPml {
  float* memory = nullptr;
  std::size_t volume = 0;

  HWY_INLINE RowPml(const PmlLayers& layers, Vec3i start, int axis) : volume(layers.volume()) {
    if (axis == 2 && layers.low_end == 0) {
      start.z = layers.high_start;  // the row's first cell that has ψ
    }
    if (layers.hold(start[axis])) {
      memory = layers.memory + layers.index(start, axis);
    }
  }

  HWY_INLINE void absorb(int z, const Vector& decay, const Vector& weight, Vector (&derivatives)[2]) const {
    WG_EACH
    for (int i = 0; i < 2; ++i) {
      Vector kept = Vector::load(memory + i * volume + z);
      derivatives[i] = derivatives[i] + convolve(kept, derivatives[i], decay, weight);
      kept.store(memory + i * volume + z);
    }
  }
};

/// Updates one row. What is constant along it is computed once, as are the coefficients of a run of one
/// medium.
template <bool electric>
class RowUpdate {
 public:
  HWY_INLINE RowUpdate(const Solver& solver, int step)
      : solver_(solver), layers_(electric ? solver.pml_of_e : solver.pml_of_h), step_(step) {}

  HWY_INLINE void operator()(int x, int y) {
    const Vec3i start{x, y, 0};
    if (layers_[0].hold(x) || layers_[1].hold(y)) {
      update<true>(start);
    } else {
      update<false>(start);
    }
  }

 private:
  static constexpr int direction = electric ? -1 : 1;

  template <bool in_pml>
  HWY_NOINLINE void update(Vec3i start) {
    const Fields& fields = solver_.fields;
    const Grid& grid = fields.grid;
    const auto row_of = [&grid](Vec3i node) {
      return static_cast<std::size_t>(node.x * grid.cells.y + node.y) * grid.pitch;
    };
    const std::size_t stride = fields.component_stride;
    const float* sources = fields.values + (electric ? 3 : 0) * stride;
    const float* here = sources + row_of(start);
    const float* along_x = sources + row_of(grid.neighbor(start, 0, direction));
    const float* along_y = sources + row_of(grid.neighbor(start, 1, direction));
    float* target = fields.values + (electric ? 0 : 3) * stride + row_of(start);
    const MaterialIndex* materials = fields.materials + row_of(start);
    const int length = grid.cells.z;
    const PmlLayers across_z = layers_[2];
    const std::array rows{RowPml(layers_[0], start, 0), RowPml(layers_[1], start, 1),
                          RowPml(across_z, start, 2)};
    const std::array held{layers_[0].hold(start.x), layers_[1].hold(start.y)};

    for (int z = 0; z < length; z += cells_per_vector) {
      const Vector own[3]{Vector::load(here + z), Vector::load(here + stride + z),
                          Vector::load(here + 2 * stride + z)};
      Derivatives<cells_per_vector> derivatives;
      const bool wraps = electric ? z == 0 : z + cells_per_vector >= length;
      WG_EACH
      for (int i = 0; i < 2; ++i) {
        derivatives[0][i] = difference<electric>(own[1 + i], Vector::load(along_x + (1 + i) * stride + z));
        derivatives[1][i] =
            difference<electric>(own[2 - 2 * i], Vector::load(along_y + (2 - 2 * i) * stride + z));
        const float* row = here + i * stride;
        derivatives[2][i] = difference<electric>(
            own[i], wraps ? across_ends(own[i], row, z, length) : Vector::load(row + z + direction));
      }
      if (across_z.hold(z)) {
        rows[2].absorb(z < across_z.low_end ? z : z - across_z.high_start + across_z.low_end,
                       Vector::load(across_z.decay + z), Vector::load(across_z.weight + z), derivatives[2]);
      }
      WG_EACH
      for (int axis = 0; axis < 2; ++axis) {
        if (in_pml && held[axis]) {
          rows[axis].absorb(z, Vector::all(layers_[axis].decay[start[axis]]),
                            Vector::all(layers_[axis].weight[start[axis]]), derivatives[axis]);
        }
      }
      finish({start.x, start.y, z}, materials + z, derivatives, target + z, stride);
    }
  }

  HWY_INLINE void finish(Vec3i node, const MaterialIndex* materials,
                         const Derivatives<cells_per_vector>& derivatives, float* target,
                         std::size_t stride) {
    const auto pack = MaterialPack<cells_per_vector>::load(materials);
    Coefficients* medium =
        &known_[node.z == 0 ? 0 : (node.z + cells_per_vector < solver_.fields.grid.cells.z ? 1 : 2)];
    if (HWY_UNLIKELY(pack.words[0] != medium->materials.words[0] ||
                     pack.words[1] != medium->materials.words[1])) {
      learn(pack, *medium);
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
    WG_EACH
    for (int axis = 0; axis < 3; ++axis) {
      float* value = target + axis * stride;
      multiply_add(medium->keep[axis], Vector::load(value),
                   medium->gain[axis] * curl_of<electric>(derivatives, axis))
          .store(value);
    }
  }

  /// The coefficients of the last vector's materials.
  struct Coefficients {
    Vector keep[3];
    Vector gain[3];
    MaterialPack<cells_per_vector> materials{{~0ULL, 0}};
    bool plain = false;
  };

  HWY_NOINLINE void learn(const MaterialPack<cells_per_vector>& materials, Coefficients& medium) const {
    const Fields& fields = solver_.fields;
    const EdgeUpdate* table = electric ? fields.updates : fields.face_updates;
    const EdgeUpdate of_vacuum{1, fields.courant};
    medium.materials = materials;
    medium.plain = true;
    WG_EACH
    for (int axis = 0; axis < 3; ++axis) {
      const auto row = [&](int lane) -> const EdgeUpdate& {
        return table != nullptr ? table[3 * materials[lane] + axis] : of_vacuum;
      };
      medium.keep[axis].lanes = Vector::Lanes{row(0).keep, row(1).keep, row(2).keep, row(3).keep,
                                              row(4).keep, row(5).keep, row(6).keep, row(7).keep};
      medium.gain[axis].lanes = Vector::Lanes{row(0).gain, row(1).gain, row(2).gain, row(3).gain,
                                              row(4).gain, row(5).gain, row(6).gain, row(7).gain};
    }
    for (int lane = 0; lane < cells_per_vector; ++lane) {
      medium.plain &= is_plain(table, materials[lane]);
    }
  }

  HWY_INLINE bool is_plain(const EdgeUpdate* table, int material) const {
    if (material >= solver_.tagged_cells.first ||
        (electric && solver_.poles.rows != nullptr && solver_.poles.dispersive[material] != 0)) {
      return false;
    }
    const int first = 3 * material;
    return table == nullptr || solver_.fields.incident.count == 0 ||
           !(table[first].scatters() || table[first + 1].scatters() || table[first + 2].scatters());
  }

  /// `shifted_in_row` for the vector that wraps, as one shuffle and one blend.
  static HWY_INLINE Vector across_ends(const Vector& here, const float* row, int z, int length) {
    const Vector beyond = Vector::all(row[electric ? length - 1 : 0]);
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
  int step_;
  /// A row's two ends hold the wall and the padding, so each has its own cached coefficients.
  std::array<Coefficients, 3> known_;
};

template <bool electric>
void update_rows(const Solver& solver, int x, const Trapezoid& xs, const Trapezoid& ys, int step) {
  if (x < xs.first(step, electric) || x >= xs.end(step, electric)) {
    return;
  }
  const Vec3i cells = solver.fields.grid.cells;
  RowUpdate<electric> update(solver, step);
  for (int y = ys.first(step, electric), end = ys.end(step, electric); y < end; ++y) {
    update(x < 0 ? x + cells.x : x, y < 0 ? y + cells.y : y);
  }
}

void sweep_slab(const Solver& solver, const Trapezoid& xs, const Trapezoid& ys, int steps) {
  for (int front = xs.low - 1; front < xs.high + 2 * steps; ++front) {
    for (int step = 0; step < steps; ++step) {
      update_rows<false>(solver, front - step, xs, ys, step);
      update_rows<true>(solver, front - step, xs, ys, step);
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
