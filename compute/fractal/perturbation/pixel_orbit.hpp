#pragma once

// Perturbation (Martin, 2013): a pixel's orbit z = Z + δ is iterated as its difference from a reference orbit
// Z,
//   δ ← 2Zδ + δ² + δc for z² + c.
// When z comes nearer to 0 than to Z, it is rebased to the start of the critical orbit, which prevents
// glitches (Zhuoran, 2021). The work comes in rounds: a BLA step, a run of plain iterations, or one iteration
// with an extended exponent.

#include "compute/fractal/perturbation/tables.hpp"
#include "compute/fractal/render/counts.hpp"
#include "compute/fractal/render/sampling.hpp"

namespace warpglass::fractal {

/// Pixels are handed out in tiles, since neighbours do similar work.
inline constexpr int tile_columns = 8;
inline constexpr int tile_rows = 4;
inline constexpr int tile_pixels = tile_columns * tile_rows;

inline constexpr int steps_in_a_run = 16;
inline constexpr int flops_in_a_step = 18;
inline constexpr int flops_in_a_bla_step = 20;

/// What all the pixels of a layer share.
template <class T>
struct LayerParameters {
  const Complex<T>* points;
  const FloatExpPoint<T>* wide_points;
  const BlaStep<T>* bla_steps;
  const ValidityRadius* validity_radii;
  int blocks;
  ReferenceOrbits reference_orbits;

  int width;
  int rows;
  Sampling sampling;
  Matrix<T> axes;    ///< Maps pixel offsets to the plane, in units of 2^scale.
  Complex<T> shift;  ///< The view's centre relative to the reference, in the same units.
  int scale;

  FormulaSpec law;
  bool julia;
  bool finds_cycles;
  Complex<T> c;
  std::int64_t limit;
  T escape_norm;
  T grazing_norm;  ///< Above this |z|², a pixel may have escaped.
  T escaped_norm;  ///< Above this |z|², a pixel no longer needs its reference.
  T bla_norm;      ///< Above this |δ|², no BLA step is valid.
  /// A δ below this binary exponent keeps an extended exponent, since its power would underflow.
  int min_plain_exponent;

  Counts counts;

  WG_HOST_DEVICE int tiles_across() const { return divide_rounding_up(width, tile_columns); }
  WG_HOST_DEVICE int tiles_down() const { return divide_rounding_up(rows, tile_rows); }
  WG_HOST_DEVICE std::int64_t tiles() const { return std::int64_t{tiles_across()} * tiles_down(); }
};

/// One pixel's state. All zeros is an idle one.
template <class T>
struct PixelOrbit {
  Scaled<Complex<T>> delta;  ///< δ. It is a plain number if its exponent is 0.
  Scaled<Complex<T>> delta_c;
  Scaled<Complex<T>> remembered;
  std::int64_t pixel;
  std::int64_t n;
  std::int64_t escaped_at;  ///< The iteration at which it escaped, or a negative value until then.
  int point;
  int remembered_point;
  std::uint32_t rounds;
  bool busy;
};

/// A layer's progress counters.
struct LayerProgress {
  /// A slot is a pixel position in a tile, which may overhang the picture.
  unsigned long long slots_taken = 0;
  unsigned long long pixels_done = 0;
  unsigned long long flops = 0;
};

/// The "diffabs" function |x + d| − |x|, without cancellation.
template <class T>
WG_HOST_DEVICE T diffabs(T x, T d) {
  const T outward = x < 0 ? -d : d;
  return max(outward, -2 * std::abs(x) - outward);
}

template <class T>
WG_HOST_DEVICE Complex<T> folded_difference(Complex<T> reference, Complex<T> delta, Fold fold) {
  if (fold == Fold::burning_ship) {
    return {diffabs(reference.re, delta.re), diffabs(reference.im, delta.im)};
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

/// Advances pixels' orbits. `L` is FormulaSpec, or Quadratic.
template <class T, class L>
class OrbitStepper {
 public:
  std::uint32_t pixels_done = 0;
  std::uint64_t flops = 0;

  WG_HOST_DEVICE explicit OrbitStepper(const LayerParameters<T>& parameters)
      : parameters_(parameters), law_(parameters.law) {}

  /// Starts the pixel in a slot. Rows of tiles go outward from the middle. A slot outside the picture stays
  /// idle.
  WG_HOST_DEVICE void start(PixelOrbit<T>& pixel_orbit, std::int64_t slot) {
    const auto tile = static_cast<std::uint32_t>(slot / tile_pixels);
    const auto within = static_cast<int>(slot % tile_pixels);
    const auto across = static_cast<std::uint32_t>(parameters_.tiles_across());
    const auto turn = static_cast<int>(tile / across);
    const int tile_row = parameters_.tiles_down() / 2 + (turn % 2 == 0 ? turn / 2 : -(turn + 1) / 2);
    const int column = static_cast<int>(tile % across) * tile_columns + within % tile_columns;
    const int row = tile_row * tile_rows + within / tile_columns;
    if (column >= parameters_.width || row >= parameters_.rows) {
      return;
    }

    const auto place =
        parameters_.sampling.template place<T>(column, row, parameters_.width, parameters_.rows);
    const auto offset =
        normalized(Scaled<Complex<T>>{parameters_.axes * place + parameters_.shift, parameters_.scale});
    pixel_orbit = {.delta = in_gait(offset),
                   .delta_c = parameters_.julia ? Scaled<Complex<T>>{} : offset,
                   .pixel = std::int64_t{row} * parameters_.width + column,
                   .n = parameters_.julia ? 0 : 1,
                   .escaped_at = -1,
                   .point = parameters_.julia ? parameters_.reference_orbits.critical.last + 1 : 1,
                   .remembered_point = -1,
                   .busy = true};
    settle(pixel_orbit);
  }

  WG_HOST_DEVICE void do_round(PixelOrbit<T>& pixel_orbit) {
    if (!try_bla_step(pixel_orbit)) {
      if (pixel_orbit.delta.exponent == 0) {
        run(pixel_orbit);
      } else {
        step_carefully(pixel_orbit);
      }
    }
    settle(pixel_orbit);
  }

  /// Whether the next round is a run of plain iterations of full length.
  WG_HOST_DEVICE bool has_whole_run_ahead(const PixelOrbit<T>& pixel_orbit) const {
    return pixel_orbit.delta.exponent == 0 && !could_use_bla(pixel_orbit) &&
           steps_allowed(pixel_orbit) == steps_in_a_run;
  }

  /// A run stops where |z|² exceeds this, or where |z|² / |δ|² falls below `rebasing_ratio`.
  WG_HOST_DEVICE T highest_norm(const PixelOrbit<T>& pixel_orbit) const {
    return pixel_orbit.escaped_at < 0 ? parameters_.grazing_norm : parameters_.escaped_norm;
  }
  WG_HOST_DEVICE T lowest_norm(const PixelOrbit<T>& pixel_orbit) const {
    const T plain = power_of_two<T>(2 * parameters_.min_plain_exponent);
    return could_use_bla(pixel_orbit) ? plain : max(plain, parameters_.bla_norm);
  }

  /// A higher power loses more digits as it nears 0, so it is rebased sooner.
  WG_HOST_DEVICE T rebasing_ratio() const { return static_cast<T>(square(law_.power - 1)); }

  /// Follows every round: the escape test, rebasing, and interior detection.
  WG_HOST_DEVICE void settle(PixelOrbit<T>& pixel_orbit) {
    const Complex<T> z = parameters_.points[pixel_orbit.point] + in_scale(pixel_orbit.delta);
    if (!(dot(z, z) <= highest_norm(pixel_orbit))) {
      if (!(dot(z, z) <= parameters_.escaped_norm)) {
        finish_outside(pixel_orbit, z);
        return;
      }
      pixel_orbit.escaped_at = is_past_radius(pixel_orbit) ? pixel_orbit.n : -1;
    }
    turn(pixel_orbit, z);

    const bool repeats = parameters_.finds_cycles && has_repeated(pixel_orbit);
    if (!repeats && pixel_orbit.n < parameters_.limit) {
      return;
    }
    if (pixel_orbit.escaped_at >= 0) {
      finish_outside(pixel_orbit, z);
    } else {
      finish(pixel_orbit, parameters_.limit, repeats ? 0 : static_cast<float>(parameters_.limit));
    }
  }

 private:
  WG_HOST_DEVICE Scaled<Complex<T>> in_gait(const Scaled<Complex<T>>& normal) const {
    return normal.exponent >= parameters_.min_plain_exponent ? Scaled<Complex<T>>{in_scale(normal), 0}
                                                             : normal;
  }

  WG_HOST_DEVICE bool could_use_bla(const PixelOrbit<T>& pixel_orbit) const {
    return dot(pixel_orbit.delta.value, pixel_orbit.delta.value) < parameters_.bla_norm;
  }

  WG_HOST_DEVICE int steps_allowed(const PixelOrbit<T>& pixel_orbit) const {
    const OrbitEnd end = parameters_.reference_orbits.around(pixel_orbit.point);
    const int steps = end.again < 0 ? steps_in_a_run : min(steps_in_a_run, end.last - pixel_orbit.point);
    return static_cast<int>(min<std::int64_t>(steps, parameters_.limit - pixel_orbit.n));
  }

  WG_HOST_DEVICE bool try_bla_step(PixelOrbit<T>& pixel_orbit) {
    const int block = pixel_orbit.point / points_in_a_block;
    if (pixel_orbit.point % points_in_a_block != 1 || block >= parameters_.blocks) {
      return false;
    }
    const int order = pixel_orbit.delta.exponent + binary_order(pixel_orbit.delta.value);
    const int to_end = parameters_.reference_orbits.around(pixel_orbit.point).last - pixel_orbit.point;
    const auto length = [&](int level) { return min(points_in_a_block << level, to_end); };
    const auto holds = [&](int level) {
      const ValidityRadius validity_radius = parameters_.validity_radii[bla_index(block, level)];
      return order <= validity_radius.delta && pixel_orbit.delta_c.exponent <= validity_radius.c &&
             length(level) <= parameters_.limit - pixel_orbit.n;
    };
    if (!holds(0)) {
      return false;
    }
    int level = highest_level(block);
    while (level > 0 && !holds(level)) {
      --level;
    }

    const BlaStep<T>& taken = parameters_.bla_steps[bla_index(block, level)];
    pixel_orbit.delta = in_gait(taken.a * pixel_orbit.delta + taken.b * pixel_orbit.delta_c);
    pixel_orbit.point += length(level);
    pixel_orbit.n += length(level);
    flops += flops_in_a_bla_step;
    return true;
  }

  /// The highest BLA level that starts at a block: up to its alignment, as far as the second halves exist.
  WG_HOST_DEVICE int highest_level(int block) const {
    const auto later = static_cast<unsigned>(parameters_.blocks - 1 - block);
#ifdef __CUDA_ARCH__
    return min(32 - __clz(static_cast<int>(later)), __clz(static_cast<int>(__brev(block))));
#else
    return min<int>(std::bit_width(later), std::countr_zero(static_cast<unsigned>(block)));
#endif
  }

  WG_HOST_DEVICE void run(PixelOrbit<T>& pixel_orbit) {
    const int to_next_block =
        points_in_a_block - (pixel_orbit.point + points_in_a_block - 1) % points_in_a_block;
    const int steps =
        min(steps_allowed(pixel_orbit), could_use_bla(pixel_orbit) ? to_next_block : steps_in_a_run);
    const T highest = highest_norm(pixel_orbit);
    const T lowest = lowest_norm(pixel_orbit);
    const int critical_end =
        parameters_.reference_orbits.critical.again < 0 ? parameters_.reference_orbits.critical.last : -1;
    const int center_end =
        parameters_.reference_orbits.center.again < 0 ? parameters_.reference_orbits.center.last : -1;
    const Complex<T> delta_c = in_scale(pixel_orbit.delta_c);
    Complex<T> delta = pixel_orbit.delta.value;
    int point = pixel_orbit.point;
    Complex<T> reference = parameters_.points[point];

    int done = 0;
    while (done < steps) {
      const Complex<T> d = folded_difference(reference, delta, law_.fold);
      const Complex<T> f = divided_difference(folded(reference, law_.fold), d, law_.power);
      delta = {f.re * d.re + (delta_c.re - f.im * d.im), f.re * d.im + (delta_c.im + f.im * d.re)};
      reference = parameters_.points[++point];
      ++done;

      const Complex<T> z = reference + delta;
      const T z_norm = dot(z, z);
      const T delta_norm = dot(delta, delta);
      if (!(z_norm <= highest) || min(z_norm, delta_norm) < lowest) {
        break;
      }
      if (z_norm < rebasing_ratio() * delta_norm || point == critical_end || point == center_end) {
        delta = z;
        reference = {};
        point = 0;
      }
    }
    pixel_orbit.delta.value = delta;
    pixel_orbit.point = point;
    pixel_orbit.n += done;
    flops += static_cast<unsigned>(flops_in_a_step * done);
  }

  WG_HOST_DEVICE void step_carefully(PixelOrbit<T>& pixel_orbit) {
    const FloatExpPoint<T>& wide = parameters_.wide_points[pixel_orbit.point];
    const int own = pixel_orbit.delta.exponent;
    const Scaled<Complex<T>> d{folded_difference({in_scale(wide.re, own), in_scale(wide.im, own)},
                                                 pixel_orbit.delta.value, law_.fold),
                               own};
    const int common = max(own, max(wide.re.exponent, wide.im.exponent));
    const Complex<T> reference{in_scale(wide.re, common), in_scale(wide.im, common)};
    const Scaled<Complex<T>> f{
        divided_difference(folded(reference, law_.fold), in_scale(d, common), law_.power),
        common * (law_.power - 1)};
    pixel_orbit.delta = in_gait(f * d + pixel_orbit.delta_c);
    ++pixel_orbit.point;
    ++pixel_orbit.n;
    flops += flops_in_a_step;
  }

  /// Tests escape by |Z|² − R² + 2Z·δ + |δ|², which is decisive even where Z + δ rounds to the radius, as on
  /// the needle.
  WG_HOST_DEVICE bool is_past_radius(const PixelOrbit<T>& pixel_orbit) const {
    const auto& [delta, exponent] = pixel_orbit.delta;
    const T linear = in_scale(parameters_.wide_points[pixel_orbit.point].margin, exponent) +
                     2 * dot(parameters_.points[pixel_orbit.point], delta);
    return linear == 0 ? largest_part(delta) > 0 : linear + dot(delta, in_scale(pixel_orbit.delta)) > 0;
  }

  /// Rebases, or wraps around a periodic reference, if either is due.
  WG_HOST_DEVICE void turn(PixelOrbit<T>& pixel_orbit, Complex<T> z) const {
    const OrbitEnd end = parameters_.reference_orbits.around(pixel_orbit.point);
    const bool at_end = pixel_orbit.point == end.last;
    if (at_end && end.again >= 0) {
      pixel_orbit.point = end.again;
    }
    if (pixel_orbit.delta.exponent == 0 &&
        binary_order(pixel_orbit.delta.value) < parameters_.min_plain_exponent) {
      pixel_orbit.delta = normalized(pixel_orbit.delta);
    }

    Scaled<Complex<T>> sum{z, 0};
    if (pixel_orbit.delta.exponent != 0) {
      const FloatExpPoint<T>& wide = parameters_.wide_points[pixel_orbit.point];
      sum.exponent = max(pixel_orbit.delta.exponent, max(wide.re.exponent, wide.im.exponent));
      sum.value = Complex<T>{in_scale(wide.re, sum.exponent), in_scale(wide.im, sum.exponent)} +
                  in_scale(pixel_orbit.delta, sum.exponent);
    }
    const Complex<T> delta = in_scale(pixel_orbit.delta, sum.exponent);
    if (dot(sum.value, sum.value) < rebasing_ratio() * dot(delta, delta) || (at_end && end.again < 0)) {
      pixel_orbit.delta = in_gait(normalized(sum));
      pixel_orbit.point = 0;
    }
  }

  /// Brent's cycle detection: an orbit that repeats an earlier state exactly is periodic.
  WG_HOST_DEVICE static bool has_repeated(PixelOrbit<T>& pixel_orbit) {
    if (pixel_orbit.point == pixel_orbit.remembered_point &&
        pixel_orbit.delta.value.re == pixel_orbit.remembered.value.re &&
        pixel_orbit.delta.value.im == pixel_orbit.remembered.value.im &&
        pixel_orbit.delta.exponent == pixel_orbit.remembered.exponent) {
      return true;
    }
    ++pixel_orbit.rounds;
    if ((pixel_orbit.rounds & (pixel_orbit.rounds - 1)) == 0) {
      pixel_orbit.remembered = pixel_orbit.delta;
      pixel_orbit.remembered_point = pixel_orbit.point;
    }
    return false;
  }

  /// Far from the set, z itself can be iterated. Where its power would overflow, its logarithm is iterated.
  WG_HOST_DEVICE void finish_outside(PixelOrbit<T>& pixel_orbit, Complex<T> z) {
    constexpr int max_steps = 32;
    const T ceiling = power_of_two<T>(120 / law_.power);
    const Complex<T> c = parameters_.c + in_scale(pixel_orbit.delta_c);
    std::int64_t count = pixel_orbit.escaped_at;
    std::int64_t n = pixel_orbit.n;
    for (int i = 0; i < max_steps && dot(z, z) < ceiling; ++i, ++n) {
      count = count < 0 && dot(z, z) > parameters_.escape_norm ? n : count;
      if (count >= 0 && dot(z, z) >= smooth_bailout) {
        break;
      }
      z = raised(folded(z, law_.fold), law_.power) + c;
    }

    const auto power = static_cast<float>(law_.power);
    float logarithm = quick_log2(clamped(static_cast<float>(dot(z, z)), 2.0F, 0x1p127F));
    if (count < 0) {
      for (; logarithm <= quick_log2(static_cast<float>(parameters_.escape_norm)); ++n) {
        logarithm *= power;
      }
      count = n;
    }
    const float steps_down = quick_log2(logarithm) / (law_.power == 2 ? 1 : quick_log2(power));
    finish(pixel_orbit, min(count, parameters_.limit), static_cast<float>(n - count) - steps_down);
  }

  WG_HOST_DEVICE void finish(PixelOrbit<T>& pixel_orbit, std::int64_t count, float offset) {
    parameters_.counts.put(pixel_orbit.pixel, count, offset);
    pixel_orbit.busy = false;
    ++pixels_done;
  }

  const LayerParameters<T>& parameters_;
  L law_;
};

}  // namespace warpglass::fractal
