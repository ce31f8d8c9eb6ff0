#pragma once

// One pixel's orbit, as its difference δ from a reference orbit Z. When the orbit comes nearer to 0 than to
// the reference, it is rebased onto the start of the orbit of 0, which is what prevents glitches (Zhuoran,
// 2021). The work comes in rounds: a skip, a run of plain steps, or one step with an exponent apart.

#include "compute/fractal/counts.hpp"
#include "compute/fractal/deep/tables.hpp"
#include "compute/fractal/sampling.hpp"

namespace warpglass::fractal {

/// Pixels are handed out in tiles, since neighbours do much the same.
inline constexpr int tile_columns = 8;
inline constexpr int tile_rows = 4;
inline constexpr int tile_pixels = tile_columns * tile_rows;

inline constexpr int steps_in_a_run = 16;
inline constexpr int flops_in_a_step = 18;
inline constexpr int flops_in_a_skip = 20;

/// What all the pixels of a layer share.
template <class T>
struct Course {
  const Complex<T>* points;
  const WidePoint<T>* wide_points;
  const Skip<T>* skips;
  const Reach* reaches;
  int blocks;
  Legs legs;

  int width;
  int rows;
  Sampling sampling;
  Matrix<T> axes;    ///< From pixels, in units of 2^scale.
  Complex<T> shift;  ///< The view's centre less the reference's, in the same units.
  int scale;

  Law law;
  bool julia;
  bool finds_cycles;
  Complex<T> c;
  std::int64_t limit;
  T escape_norm;
  T grazing_norm;         ///< Above this |z|², a pixel may have escaped.
  T escaped_norm;         ///< Above this, it needs its reference no more.
  T skipping_norm;        ///< Above this |δ|², no skip holds.
  int least_plain_order;  ///< A smaller δ keeps its exponent apart, since its power would underflow.

  Counts counts;

  WG_HOST_DEVICE int tiles_across() const { return divide_rounding_up(width, tile_columns); }
  WG_HOST_DEVICE int tiles_down() const { return divide_rounding_up(rows, tile_rows); }
  WG_HOST_DEVICE std::int64_t tiles() const { return std::int64_t{tiles_across()} * tiles_down(); }
};

/// A pixel on its way. All zeros is an idle one.
template <class T>
struct Track {
  Scaled<Complex<T>> delta;  ///< Plain if its exponent is 0.
  Scaled<Complex<T>> delta_c;
  Scaled<Complex<T>> remembered;
  std::int64_t pixel;
  std::int64_t n;
  std::int64_t escaped_at;  ///< Negative until then.
  int point;
  int remembered_point;
  std::uint32_t rounds;
  bool busy;
};

/// How far a layer has come.
struct Tally {
  unsigned long long slots_taken = 0;  ///< A slot is a place in a tile, which may overhang the picture.
  unsigned long long pixels_done = 0;
  unsigned long long flops = 0;
};

/// |x + d| − |x|, without cancellation.
template <class T>
WG_HOST_DEVICE T change_of_size(T x, T d) {
  const T outward = x < 0 ? -d : d;
  return greater(outward, -2 * std::abs(x) - outward);
}

template <class T>
WG_HOST_DEVICE Complex<T> folded_difference(Complex<T> reference, Complex<T> delta, Fold fold) {
  if (fold == Fold::burning_ship) {
    return {change_of_size(reference.re, delta.re), change_of_size(reference.im, delta.im)};
  }
  return folded(delta, fold);
}

/// ((Z + δ)ᵖ − Zᵖ) / δ, without cancellation.
template <class T>
WG_HOST_DEVICE Complex<T> divided_difference(Complex<T> reference, Complex<T> delta, int power) {
  Complex<T> sum = reference * T{2} + delta;
  Complex<T> reference_power = reference;
  for (int i = 2; i < power; ++i) {
    reference_power = reference_power * reference;
    sum = sum * (reference + delta) + reference_power;
  }
  return sum;
}

/// Moves tracks along a course. `L` is Law, or Quadratic.
template <class T, class L>
class Pacer {
 public:
  std::uint32_t pixels_done = 0;
  std::uint64_t flops = 0;

  WG_HOST_DEVICE explicit Pacer(const Course<T>& course) : course_(course), law_(course.law) {}

  /// Rows of tiles go outward from the middle one. A slot outside the picture leaves the track idle.
  WG_HOST_DEVICE void start(Track<T>& track, std::int64_t slot) {
    const auto tile = static_cast<std::uint32_t>(slot / tile_pixels);
    const auto within = static_cast<int>(slot % tile_pixels);
    const auto across = static_cast<std::uint32_t>(course_.tiles_across());
    const auto turn = static_cast<int>(tile / across);
    const int tile_row = course_.tiles_down() / 2 + (turn % 2 == 0 ? turn / 2 : -(turn + 1) / 2);
    const int column = static_cast<int>(tile % across) * tile_columns + within % tile_columns;
    const int row = tile_row * tile_rows + within / tile_columns;
    if (column >= course_.width || row >= course_.rows) {
      return;
    }

    const auto place = course_.sampling.template place<T>(column, row, course_.width, course_.rows);
    const auto offset = normalized(Scaled<Complex<T>>{course_.axes * place + course_.shift, course_.scale});
    track = {.delta = in_gait(offset),
             .delta_c = course_.julia ? Scaled<Complex<T>>{} : offset,
             .pixel = std::int64_t{row} * course_.width + column,
             .n = course_.julia ? 0 : 1,
             .escaped_at = -1,
             .point = course_.julia ? course_.legs.critical.last + 1 : 1,
             .remembered_point = -1,
             .busy = true};
    settle(track);
  }

  WG_HOST_DEVICE void do_round(Track<T>& track) {
    if (!skip(track)) {
      if (track.delta.exponent == 0) {
        run(track);
      } else {
        step_carefully(track);
      }
    }
    settle(track);
  }

  /// Whether the next round is a run, and as long as any.
  WG_HOST_DEVICE bool has_whole_run_ahead(const Track<T>& track) const {
    return track.delta.exponent == 0 && !could_skip(track) && steps_allowed(track) == steps_in_a_run;
  }

  /// A run stops where |z|² passes this, or where |δ|² falls below that.
  WG_HOST_DEVICE T highest_norm(const Track<T>& track) const {
    return track.escaped_at < 0 ? course_.grazing_norm : course_.escaped_norm;
  }
  WG_HOST_DEVICE T lowest_norm(const Track<T>& track) const {
    const T plain = power_of_two<T>(2 * course_.least_plain_order);
    return could_skip(track) ? plain : greater(plain, course_.skipping_norm);
  }

  /// A higher power loses more digits on its way to 0, so it is rebased sooner.
  WG_HOST_DEVICE T rebasing_ratio() const { return static_cast<T>(square(law_.power - 1)); }

  /// What follows every round: the escape test, rebasing, and the tests for the interior.
  WG_HOST_DEVICE void settle(Track<T>& track) {
    const Complex<T> z = course_.points[track.point] + in_scale(track.delta);
    if (!(dot(z, z) <= highest_norm(track))) {
      if (!(dot(z, z) <= course_.escaped_norm)) {
        finish_outside(track, z);
        return;
      }
      track.escaped_at = is_past_radius(track) ? track.n : -1;
    }
    turn(track, z);

    const bool repeats = course_.finds_cycles && has_repeated(track);
    if (!repeats && track.n < course_.limit) {
      return;
    }
    if (track.escaped_at >= 0) {
      finish_outside(track, z);
    } else {
      finish(track, course_.limit, repeats ? 0 : static_cast<float>(course_.limit));
    }
  }

 private:
  WG_HOST_DEVICE Scaled<Complex<T>> in_gait(const Scaled<Complex<T>>& normal) const {
    return normal.exponent >= course_.least_plain_order ? Scaled<Complex<T>>{in_scale(normal), 0} : normal;
  }

  WG_HOST_DEVICE bool could_skip(const Track<T>& track) const {
    return dot(track.delta.value, track.delta.value) < course_.skipping_norm;
  }

  WG_HOST_DEVICE int steps_allowed(const Track<T>& track) const {
    const LegEnd end = course_.legs.around(track.point);
    const int steps = end.again < 0 ? steps_in_a_run : lesser(steps_in_a_run, end.last - track.point);
    return static_cast<int>(lesser<std::int64_t>(steps, course_.limit - track.n));
  }

  WG_HOST_DEVICE bool skip(Track<T>& track) {
    const int block = track.point / points_in_a_block;
    if (track.point % points_in_a_block != 1 || block >= course_.blocks) {
      return false;
    }
    const int order = track.delta.exponent + binary_order(track.delta.value);
    const int to_end = course_.legs.around(track.point).last - track.point;
    const auto length = [&](int level) { return lesser(points_in_a_block << level, to_end); };
    const auto holds = [&](int level) {
      const Reach reach = course_.reaches[skip_index(block, level)];
      return order <= reach.delta && track.delta_c.exponent <= reach.c &&
             length(level) <= course_.limit - track.n;
    };
    if (!holds(0)) {
      return false;
    }
    int level = highest_level(block);
    while (level > 0 && !holds(level)) {
      --level;
    }

    const Skip<T>& taken = course_.skips[skip_index(block, level)];
    track.delta = in_gait(taken.a * track.delta + taken.b * track.delta_c);
    track.point += length(level);
    track.n += length(level);
    flops += flops_in_a_skip;
    return true;
  }

  /// A block starts skips up to its own alignment, as far as their second halves exist.
  WG_HOST_DEVICE int highest_level(int block) const {
    const auto later = static_cast<unsigned>(course_.blocks - 1 - block);
#ifdef __CUDA_ARCH__
    return lesser(32 - __clz(static_cast<int>(later)), __clz(static_cast<int>(__brev(block))));
#else
    return lesser<int>(std::bit_width(later), std::countr_zero(static_cast<unsigned>(block)));
#endif
  }

  WG_HOST_DEVICE void run(Track<T>& track) {
    const int to_next_block = points_in_a_block - (track.point + points_in_a_block - 1) % points_in_a_block;
    const int steps = lesser(steps_allowed(track), could_skip(track) ? to_next_block : steps_in_a_run);
    const T highest = highest_norm(track);
    const T lowest = lowest_norm(track);
    const int critical_end = course_.legs.critical.again < 0 ? course_.legs.critical.last : -1;
    const int center_end = course_.legs.center.again < 0 ? course_.legs.center.last : -1;
    const Complex<T> delta_c = in_scale(track.delta_c);
    Complex<T> delta = track.delta.value;
    int point = track.point;
    Complex<T> reference = course_.points[point];

    int done = 0;
    while (done < steps) {
      const Complex<T> d = folded_difference(reference, delta, law_.fold);
      const Complex<T> f = divided_difference(folded(reference, law_.fold), d, law_.power);
      delta = {f.re * d.re + (delta_c.re - f.im * d.im), f.re * d.im + (delta_c.im + f.im * d.re)};
      reference = course_.points[++point];
      ++done;

      const Complex<T> z = reference + delta;
      const T z_norm = dot(z, z);
      const T delta_norm = dot(delta, delta);
      if (!(z_norm <= highest) || lesser(z_norm, delta_norm) < lowest) {
        break;
      }
      if (z_norm < rebasing_ratio() * delta_norm || point == critical_end || point == center_end) {
        delta = z;
        reference = {};
        point = 0;
      }
    }
    track.delta.value = delta;
    track.point = point;
    track.n += done;
    flops += static_cast<unsigned>(flops_in_a_step * done);
  }

  WG_HOST_DEVICE void step_carefully(Track<T>& track) {
    const WidePoint<T>& wide = course_.wide_points[track.point];
    const int own = track.delta.exponent;
    const Scaled<Complex<T>> d{
        folded_difference({in_scale(wide.re, own), in_scale(wide.im, own)}, track.delta.value, law_.fold),
        own};
    const int common = greater(own, greater(wide.re.exponent, wide.im.exponent));
    const Complex<T> reference{in_scale(wide.re, common), in_scale(wide.im, common)};
    const Scaled<Complex<T>> f{
        divided_difference(folded(reference, law_.fold), in_scale(d, common), law_.power),
        common * (law_.power - 1)};
    track.delta = in_gait(f * d + track.delta_c);
    ++track.point;
    ++track.n;
    flops += flops_in_a_step;
  }

  /// From |Z|² − R² + 2Z·δ + |δ|², which decides even where Z + δ rounds to the radius, as on the needle.
  WG_HOST_DEVICE bool is_past_radius(const Track<T>& track) const {
    const auto& [delta, exponent] = track.delta;
    const T linear = in_scale(course_.wide_points[track.point].margin, exponent) +
                     2 * dot(course_.points[track.point], delta);
    return linear == 0 ? largest_part(delta) > 0 : linear + dot(delta, in_scale(track.delta)) > 0;
  }

  /// Rebases, or goes round the reference's cycle, if either is due.
  WG_HOST_DEVICE void turn(Track<T>& track, Complex<T> z) const {
    const LegEnd end = course_.legs.around(track.point);
    const bool at_end = track.point == end.last;
    if (at_end && end.again >= 0) {
      track.point = end.again;
    }
    if (track.delta.exponent == 0 && binary_order(track.delta.value) < course_.least_plain_order) {
      track.delta = normalized(track.delta);
    }

    Scaled<Complex<T>> sum{z, 0};
    if (track.delta.exponent != 0) {
      const WidePoint<T>& wide = course_.wide_points[track.point];
      sum.exponent = greater(track.delta.exponent, greater(wide.re.exponent, wide.im.exponent));
      sum.value = Complex<T>{in_scale(wide.re, sum.exponent), in_scale(wide.im, sum.exponent)} +
                  in_scale(track.delta, sum.exponent);
    }
    const Complex<T> delta = in_scale(track.delta, sum.exponent);
    if (dot(sum.value, sum.value) < rebasing_ratio() * dot(delta, delta) || (at_end && end.again < 0)) {
      track.delta = in_gait(normalized(sum));
      track.point = 0;
    }
  }

  /// An orbit that meets an earlier state exactly is a cycle (Brent).
  WG_HOST_DEVICE static bool has_repeated(Track<T>& track) {
    if (track.point == track.remembered_point && track.delta.value.re == track.remembered.value.re &&
        track.delta.value.im == track.remembered.value.im &&
        track.delta.exponent == track.remembered.exponent) {
      return true;
    }
    ++track.rounds;
    if ((track.rounds & (track.rounds - 1)) == 0) {
      track.remembered = track.delta;
      track.remembered_point = track.point;
    }
    return false;
  }

  /// Far from the set, z itself can be iterated. Where its power would overflow, its logarithm is.
  WG_HOST_DEVICE void finish_outside(Track<T>& track, Complex<T> z) {
    constexpr int most_steps = 32;
    const T ceiling = power_of_two<T>(120 / law_.power);
    const Complex<T> c = course_.c + in_scale(track.delta_c);
    std::int64_t count = track.escaped_at;
    std::int64_t n = track.n;
    for (int i = 0; i < most_steps && dot(z, z) < ceiling; ++i, ++n) {
      count = count < 0 && dot(z, z) > course_.escape_norm ? n : count;
      if (count >= 0 && dot(z, z) >= smooth_bailout) {
        break;
      }
      z = raised(folded(z, law_.fold), law_.power) + c;
    }

    const auto power = static_cast<float>(law_.power);
    float logarithm = quick_log2(clamped(static_cast<float>(dot(z, z)), 2.0F, 0x1p127F));
    if (count < 0) {
      for (; logarithm <= quick_log2(static_cast<float>(course_.escape_norm)); ++n) {
        logarithm *= power;
      }
      count = n;
    }
    const float steps_down = quick_log2(logarithm) / (law_.power == 2 ? 1 : quick_log2(power));
    finish(track, lesser(count, course_.limit), static_cast<float>(n - count) - steps_down);
  }

  WG_HOST_DEVICE void finish(Track<T>& track, std::int64_t count, float offset) {
    course_.counts.put(track.pixel, count, offset);
    track.busy = false;
    ++pixels_done;
  }

  const Course<T>& course_;
  L law_;
};

}  // namespace warpglass::fractal
