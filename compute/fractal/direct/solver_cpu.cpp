// escape_time() of escape.hpp in SIMD. Highway compiles this file once for each instruction set.

#include <array>

#include "compute/core/device/parallel.hpp"
#include "compute/fractal/direct/escape.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/fractal/direct/solver_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpglass::fractal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// An iteration is two dependent FMAs, so it takes four vectors to keep two units busy.
constexpr int vectors_together = 4;
constexpr int block = 8;

/// The orbits of one vector of pixels.
template <class T>
struct Orbits {
  using Tag = hn::ScalableTag<T>;
  using Whole = hn::RebindToSigned<Tag>;
  using Vector = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;

  Vector re;
  Vector im;
  Vector c_re;
  Vector c_im;
  Vector remembered_re;
  Vector remembered_im;
  hn::Vec<Whole> count;
  Mask running;

  static HWY_INLINE Vector all(double value) { return hn::Set(Tag{}, static_cast<T>(value)); }
  static HWY_INLINE Vector norm(Vector x, Vector y) { return hn::MulAdd(x, x, y * y); }

  HWY_INLINE void iterate(Vector& x, Vector& y) const {
    const Vector next_x = hn::NegMulAdd(y, y, hn::MulAdd(x, x, c_re));
    y = hn::MulAdd(x * y, all(2), c_im);
    x = next_x;
  }

  HWY_INLINE void move_where(Mask lanes, Vector x, Vector y) {
    re = hn::IfThenElse(lanes, x, re);
    im = hn::IfThenElse(lanes, y, im);
  }

  HWY_INLINE void step_where(Mask lanes) {
    Vector x = re;
    Vector y = im;
    iterate(x, y);
    move_where(lanes, x, y);
  }

  HWY_INLINE void count_where(Mask lanes, int value) {
    count = hn::IfThenElse(hn::RebindMask(Whole{}, lanes), hn::Set(Whole{}, value), count);
  }

  /// Marks lanes as interior. Their count exceeds the limit by one more than the iterations that were run,
  /// `n`.
  HWY_INLINE void settle_as_interior(Mask lanes, int limit, int n) {
    count_where(lanes, limit + 1 + n);
    running = hn::AndNot(lanes, running);
  }

  HWY_INLINE void start(const Plane& plane, const T* point_re, const T* point_im) {
    const bool julia = plane.formula == Formula::julia;
    const Vector x = hn::LoadU(Tag{}, point_re);
    const Vector y = hn::LoadU(Tag{}, point_im);
    re = remembered_re = julia ? x : all(0);
    im = remembered_im = julia ? y : all(0);
    c_re = julia ? all(plane.julia_c.re) : x;
    c_im = julia ? all(plane.julia_c.im) : y;
    count = hn::Zero(Whole{});
    running = norm(re, im) <= all(square(plane.escape_radius));
    if (plane.shortcuts && !julia) {
      const Vector shifted = x - all(0.25);
      const Vector q = norm(shifted, c_im);
      const Mask cardioid = all(4) * q * (q + shifted) < c_im * c_im;
      settle_as_interior(hn::Or(cardioid, norm(x + all(1), c_im) < all(0.0625)), plane.max_iterations, 0);
    }
  }

  /// Takes the result of a block that ended at iteration `n`, in the lanes that have not escaped.
  HWY_INLINE void accept_block(const Plane& plane, int n, Vector x, Vector y, Vector radius_squared) {
    running = hn::And(running, norm(x, y) <= radius_squared);
    move_where(running, x, y);
    count_where(running, n);
    if (plane.shortcuts) {
      settle_as_interior(hn::And(running, hn::And(x == remembered_re, y == remembered_im)),
                         plane.max_iterations, n);
      if ((n & (n - 1)) == 0) {
        remembered_re = x;
        remembered_im = y;
      }
    }
  }

  /// Repeats each lane's last block one iteration at a time, and returns the offsets for `Counts`.
  HWY_INLINE Vector finish(int limit, Vector radius_squared) {
    for (;;) {
      const Mask below_limit = hn::RebindMask(Tag{}, count < hn::Set(Whole{}, limit));
      const Mask inside = hn::And(below_limit, norm(re, im) <= radius_squared);
      if (hn::AllFalse(Tag{}, inside)) {
        return hn::IfThenElse(below_limit, smoothing_offset(below_limit), iterations_run(limit));
      }
      step_where(inside);
      count = count - hn::VecFromMask(Whole{}, hn::RebindMask(Whole{}, inside));
    }
  }

  /// The iterations that were run, in the lanes that never escaped.
  HWY_INLINE Vector iterations_run(int limit) const {
    const auto bound = hn::Set(Whole{}, limit);
    return hn::ConvertTo(Tag{}, hn::IfThenElse(count > bound, count - hn::Set(Whole{}, limit + 1), count));
  }

  HWY_INLINE Vector smoothing_offset(Mask escaped) {
    Vector extra = all(0);
    for (int i = 0; i < max_smoothing_steps; ++i) {
      const Mask near = hn::And(escaped, norm(re, im) < all(smooth_bailout));
      if (hn::AllFalse(Tag{}, near)) {
        break;
      }
      step_where(near);
      extra = extra + hn::IfThenElseZero(near, all(1));
    }
    const Vector size = hn::IfThenElse(escaped, norm(re, im), all(2));
    return extra - hn::Log2(Tag{}, hn::Log2(Tag{}, size));
  }
};

/// Lanes past the span's end repeat its last pixel.
template <class T, std::size_t size>
HWY_INLINE void place_samples(const Plane& plane, int row, int column, int end, std::array<T, size>& reals,
                              std::array<T, size>& imaginaries) {
  if (plane.is_upright()) {
    for (int i = 0; i < static_cast<int>(size); ++i) {
      reals[i] = static_cast<T>(plane.re_of(min(column + i, end - 1)));
    }
    imaginaries.fill(static_cast<T>(plane.im_of(row)));
    return;
  }
  for (int i = 0; i < static_cast<int>(size); ++i) {
    const Complex<T> point = plane.point_of(min(column + i, end - 1), row).template as<T>();
    reals[i] = point.re;
    imaginaries[i] = point.im;
  }
}

template <class T>
void iterate_span(const Plane& plane, int row, int first, int end, Counts counts) {
  using Batch = Orbits<T>;
  constexpr int lanes = static_cast<int>(hn::MaxLanes(typename Batch::Tag{}));
  constexpr int together = vectors_together * lanes;
  const auto radius_squared = Batch::all(square(plane.escape_radius));

  for (int column = first; column < end; column += together) {
    std::array<T, together> reals;
    std::array<T, together> imaginaries;
    place_samples(plane, row, column, end, reals, imaginaries);
    std::array<Batch, vectors_together> batches;
    for (int v = 0; v < vectors_together; ++v) {
      batches[v].start(plane, &reals[v * lanes], &imaginaries[v * lanes]);
    }

    for (int n = block; n <= plane.max_iterations; n += block) {
      auto& [a, b, c, d] = batches;
      if (hn::AllFalse(typename Batch::Tag{},
                       hn::Or(hn::Or(a.running, b.running), hn::Or(c.running, d.running)))) {
        break;
      }
      std::array x{a.re, b.re, c.re, d.re};
      std::array y{a.im, b.im, c.im, d.im};
#pragma GCC unroll 32
      for (int i = 0; i < block * vectors_together; ++i) {
        const int v = i % vectors_together;
        batches[v].iterate(x[v], y[v]);
      }
#pragma GCC unroll 4
      for (int v = 0; v < vectors_together; ++v) {
        batches[v].accept_block(plane, n, x[v], y[v], radius_squared);
      }
    }

    std::array<hn::TFromD<typename Batch::Whole>, together> totals;
    for (int v = 0; v < vectors_together; ++v) {
      hn::StoreU(batches[v].finish(plane.max_iterations, radius_squared), typename Batch::Tag{},
                 &reals[v * lanes]);
      hn::StoreU(batches[v].count, typename Batch::Whole{}, &totals[v * lanes]);
    }
    const std::size_t pixel = static_cast<std::size_t>(row) * plane.width + column;
    const int limit = plane.max_iterations;
    for (int i = 0; i < min(together, end - column); ++i) {
      counts.count[pixel + i] = min(static_cast<std::int32_t>(totals[i]), limit);
      counts.offset[pixel + i] = static_cast<float>(reals[i]);
    }
  }
}

void iterate_row_span(const Plane& plane, int row, int first, int end, Counts counts) {
  (plane.needs_double ? iterate_span<double> : iterate_span<float>)(plane, row, first, end, counts);
}

}  // namespace
}  // namespace warpglass::fractal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::fractal {

HWY_EXPORT(iterate_row_span);

void iterate_on_cpu(const Plane& plane, Region region, Counts counts, int tasks) {
  // Use short spans where there are few rows, so that every thread has work.
  const int span = region.height >= 64 ? 1024 : 64;
  const int spans = divide_rounding_up(region.width, span);
  const std::int64_t pieces = std::int64_t{spans} * region.height;
  const std::int64_t grain = tasks == 0 ? 1 : divide_rounding_up<std::int64_t>(pieces, tasks);
  parallel_for(pieces, grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t piece = begin; piece < end; ++piece) {
      const int first = region.left + span * static_cast<int>(piece % spans);
      const int row = region.top + static_cast<int>(piece / spans);
      HWY_DYNAMIC_DISPATCH(iterate_row_span)(plane, row, first, min(first + span, region.left + region.width),
                                             counts);
    }
  });
}

}  // namespace warpglass::fractal
#endif
