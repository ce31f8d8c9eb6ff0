// H and E in one sweep, 50 bytes a cell. A row of H needs only E from rows ahead, and a row of E needs only
// H from rows behind, so both are updated in place while they are in the cache. The rows and planes where
// the grid wraps, or where one thread's slab meets the next, have their E put off until their H is there.
//
// Highway compiles this file once for each instruction set, and the compiler vectorizes the row loops.

#include <vector>

#include "compute/core/parallel.hpp"
#include "compute/core/queue.hpp"
#include "compute/fdtd/solver.hpp"

// Lets the compiler vectorize the next loop without proving that its arrays are apart.
#ifdef __clang__
#define WG_INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#else
#define WG_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/fdtd/solver_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpglass::fdtd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A derivative along a row, as the difference of two rows.
struct Derivative {
  const float* ahead;
  const float* behind;

  HWY_INLINE float operator[](int z) const { return ahead[z] - behind[z]; }
};

/// Where the material at `start` ends.
HWY_INLINE int end_of_run(const MaterialIndex* materials, int start, int length) {
  const hn::ScalableTag<MaterialIndex> tag;
  const auto lanes = static_cast<int>(hn::Lanes(tag));
  const auto material = hn::Set(tag, materials[start]);
  int end = start;
  while (end + lanes <= length && hn::AllTrue(tag, hn::LoadU(tag, materials + end) == material)) {
    end += lanes;
  }
  while (end < length && materials[end] == materials[start]) {
    ++end;
  }
  return end;
}

template <bool electric>
class RowUpdate {
 public:
  explicit RowUpdate(const Solver& solver)
      : fields_(solver.fields),
        layers_(electric ? solver.layers_of_e : solver.layers_of_h),
        length_(fields_.grid.cells.z),
        scratch_(3 * static_cast<std::size_t>(length_)) {}

  void operator()(int x, int y) {
    row_ = {x, y, 0};
    take_curl();
    if constexpr (electric) {
      update_e();
    } else {
      update_h();
    }
  }

 private:
  static constexpr int source = electric ? 3 : 0;

  HWY_INLINE float* curl(int axis) { return &scratch_[static_cast<std::size_t>(axis) * length_]; }

  HWY_INLINE Derivative derivative(int axis, int component) const {
    const float* array = fields_.component(source + component);
    const float* here = array + fields_.grid.index(row_);
    constexpr int direction = electric ? -1 : 1;
    const float* there = axis == 2 ? here + direction
                                   : array + fields_.grid.index(fields_.grid.neighbor(row_, axis, direction));
    return electric ? Derivative{here, there} : Derivative{there, here};
  }

  HWY_INLINE void take_curl() {
    // Along z, one cell takes its neighbour from the row's other end.
    const int wrapping = electric ? 0 : length_ - 1;
    const int first = electric ? 1 : 0;
    const int end = first + length_ - 1;
    const auto across_ends = [this](int component) {
      const float* row = fields_.component(source + component) + fields_.grid.index(row_);
      return row[0] - row[length_ - 1];
    };
    const std::array along_x{derivative(0, 1), derivative(0, 2)};
    const std::array along_y{derivative(1, 2), derivative(1, 0)};
    const std::array along_z{derivative(2, 0), derivative(2, 1)};

    subtract(curl(0), along_y[0], along_z[1], first, end);
    subtract(curl(1), along_z[0], along_x[1], first, end);
    subtract(curl(2), along_x[0], along_y[1], 0, length_);
    curl(0)[wrapping] = along_y[0][wrapping] - across_ends(1);
    curl(1)[wrapping] = across_ends(0) - along_x[1][wrapping];

    absorb_across_row(0, along_x);
    absorb_across_row(1, along_y);
    // The wrapping cell needs no layer: for E it is the wall, and for H it is handled just below.
    absorb_along_row(along_z, first, lesser(layers_[2].low_end, end));
    absorb_along_row(along_z, greater(layers_[2].high_start, first), end);
    if (!electric && layers_[2].hold(wrapping)) {
      const Layers& layers = layers_[2];
      float* memory = layers.memory + layers.index({row_.x, row_.y, wrapping}, 2);
      curl(1)[wrapping] +=
          convolve(memory[0], across_ends(0), layers.decay[wrapping], layers.weight[wrapping]);
      curl(0)[wrapping] -=
          convolve(memory[layers.volume()], across_ends(1), layers.decay[wrapping], layers.weight[wrapping]);
    }
  }

  static HWY_INLINE void subtract(float* HWY_RESTRICT result, Derivative plus, Derivative minus, int first,
                                  int end) {
    WG_INDEPENDENT_ITERATIONS
    for (int z = first; z < end; ++z) {
      result[z] = plus[z] - minus[z];
    }
  }

  HWY_INLINE void absorb_across_row(int axis, std::array<Derivative, 2> derivatives) {
    const Layers& layers = layers_[axis];
    if (!layers.hold(row_[axis])) {
      return;
    }
    const float decay = layers.decay[row_[axis]];
    const float weight = layers.weight[row_[axis]];
    float* const first = layers.memory + layers.index(row_, axis);
    float* const second = first + layers.volume();
    float* const gains = curl(last_axis(axis));
    float* const loses = curl(next_axis(axis));
    const int length = length_;
    WG_INDEPENDENT_ITERATIONS
    for (int z = 0; z < length; ++z) {
      gains[z] += convolve(first[z], derivatives[0][z], decay, weight);
      loses[z] -= convolve(second[z], derivatives[1][z], decay, weight);
    }
  }

  HWY_INLINE void absorb_along_row(std::array<Derivative, 2> derivatives, int start, int end) {
    if (start >= end) {
      return;
    }
    const Layers layers = layers_[2];
    float* const first = layers.memory + layers.index({row_.x, row_.y, start}, 2);
    float* const second = first + layers.volume();
    float* const gains = curl(1);
    float* const loses = curl(0);
    WG_INDEPENDENT_ITERATIONS
    for (int z = start; z < end; ++z) {
      gains[z] += convolve(first[z - start], derivatives[0][z], layers.decay[z], layers.weight[z]);
      loses[z] -= convolve(second[z - start], derivatives[1][z], layers.decay[z], layers.weight[z]);
    }
  }

  HWY_INLINE void update_h() {
    const float courant = fields_.courant;
    const int length = length_;
    for (int axis = 0; axis < 3; ++axis) {
      float* const h = fields_.component(3 + axis) + fields_.grid.index(row_);
      const float* const curl_e = curl(axis);
      WG_INDEPENDENT_ITERATIONS
      for (int z = 0; z < length; ++z) {
        h[z] = advance_h(h[z], curl_e[z], courant);
      }
    }
  }

  /// Run by run of one material, so that the coefficients stay in registers.
  HWY_INLINE void update_e() {
    const std::size_t row = fields_.grid.index(row_);
    const MaterialIndex* materials = fields_.materials + row;
    for (int start = 0, end = 0; start < length_; start = end) {
      end = end_of_run(materials, start, length_);
      for (int axis = 0; axis < 3; ++axis) {
        const EdgeUpdate update = fields_.updates[3 * materials[start] + axis];
        float* const e = fields_.component(axis) + row;
        const float* const curl_h = curl(axis);
        WG_INDEPENDENT_ITERATIONS
        for (int z = start; z < end; ++z) {
          e[z] = advance_e(e[z], curl_h[z], update);
        }
        if (update.scatters() && fields_.incident.has(axis)) {
          for (int z = start; z < end; ++z) {
            e[z] += fields_.incident.drive(axis, {row_.x, row_.y, z}, update);
          }
        }
      }
    }
  }

  const Fields& fields_;
  const std::array<Layers, 3>& layers_;
  int length_;
  std::vector<float> scratch_;
  Vec3i row_;
};

/// Everything in a slab but the E of its first plane.
void sweep_slab(const Solver& solver, int first, int end) {
  RowUpdate<false> update_h(solver);
  RowUpdate<true> update_e(solver);
  for (int x = first; x < end; ++x) {
    for (int y = 0; y < solver.fields.grid.cells.y; ++y) {
      update_h(x, y);
      if (x > first && y > 0) {
        update_e(x, y);
      }
    }
    if (x > first) {
      update_e(x, 0);
    }
  }
}

void finish_plane(const Solver& solver, int x) {
  RowUpdate<true> update_e(solver);
  for (int y = 0; y < solver.fields.grid.cells.y; ++y) {
    update_e(x, y);
  }
}

}  // namespace
}  // namespace warpglass::fdtd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::fdtd {

HWY_EXPORT(sweep_slab);
HWY_EXPORT(finish_plane);

void step_on_cpu(Queue& queue, const Solver& solver) {
  constexpr double fewest_cells_in_slab = 8000;
  const Grid& grid = solver.fields.grid;
  const auto scope =
      queue.measure({"update H and E", 50 * grid.count() + 2 * layer_traffic(solver.layers_of_h),
                     (flops_of_h + flops_of_e) * grid.count()});
  const int tuned = queue.choose_shape("fdtd::update", {}).x;
  const double most_slabs = tuned > 0 ? tuned : cpu_threads();
  const int slabs = static_cast<int>(clamped(grid.count() / fewest_cells_in_slab, 1.0, most_slabs));
  const int planes = divide_rounding_up(grid.cells.x, slabs);

  parallel_for(grid.cells.x, planes, [&](std::int64_t first, std::int64_t end) {
    HWY_DYNAMIC_DISPATCH(sweep_slab)(solver, static_cast<int>(first), static_cast<int>(end));
  });
  parallel_for(grid.cells.x, planes, [&](std::int64_t first, std::int64_t /*end*/) {
    HWY_DYNAMIC_DISPATCH(finish_plane)(solver, static_cast<int>(first));
  });
}

}  // namespace warpglass::fdtd
#endif
