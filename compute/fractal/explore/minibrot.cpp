#include "compute/fractal/explore/minibrot.hpp"

#include <memory>
#include <optional>

#include "compute/fractal/explore/navigation.hpp"
#include "compute/fractal/math/decimal.hpp"
#include "compute/fractal/perturbation/big_orbit.hpp"
#include "compute/fractal/scene/parameters.hpp"

namespace warpglass::fractal {
namespace {

constexpr int guard_bits = 128;

BigPoint with_bits(const BigPoint& point, long bits) {
  BigPoint copy{BigFloat(bits), BigFloat(bits)};
  copy = point;
  return copy;
}

BigPoint times(const BigPoint& a, const BigPoint& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

FloatExp mean_scale(const Scaled<Matrix<double>>& map) {
  return normalized(FloatExp{std::sqrt(std::abs(map.value.determinant())), map.exponent});
}

/// The critical orbit with its derivatives, which locate a nearby nucleus whose period is the iterations so
/// far.
class NucleusOrbit {
 public:
  NucleusOrbit(FormulaSpec law, const BigPoint& c) : law_(law), orbit_(law, c, c), point_(orbit_.point(4)) {}

  std::int64_t period() const { return period_; }
  bool has_escaped() const { return point_.margin.value > 0; }
  FloatExp distance() const { return distance_to_zero(point_, by_c_); }

  /// The minibrot's size estimate: near its nucleus, one period of iterations is the formula again on this
  /// smaller scale.
  double log2_size() const {
    return -log2_of(mean_scale(by_c_)) - log2_of(mean_scale(by_z_)) / (law_.power - 1);
  }

  void step() {
    const auto derivative = step_derivative(law_, point_);
    by_c_ = derivative * by_c_ + one;
    by_z_ = normalized(derivative * by_z_);
    orbit_.step();
    point_ = orbit_.point(4);
    ++period_;
  }

 private:
  static constexpr Scaled<Matrix<double>> one{Matrix<double>::identity(), 0};

  FormulaSpec law_;
  BigOrbit orbit_;
  FloatExpPoint<double> point_;
  Scaled<Matrix<double>> by_c_ = one;
  Scaled<Matrix<double>> by_z_ = one;
  std::int64_t period_ = 1;
};

class Search {
 public:
  Search(const FractalView& view, const ProgressReport& report)
      : view_(view), law_(view.rule.law), report_(report) {}

  std::optional<Minibrot> within(FloatExp reach, const BigPoint& start) {
    constexpr int max_failures = 4;
    constexpr std::int64_t min_periods_tried = 1'000'000;
    const std::int64_t longest = std::max(view_.rule.limit, min_periods_tried);
    int failures = 0;
    for (NucleusOrbit nucleus_orbit(law_, start);
         !nucleus_orbit.has_escaped() && nucleus_orbit.period() < longest; nucleus_orbit.step()) {
      tick();
      if (nucleus_orbit.distance() < reach && is_small(nucleus_orbit.log2_size())) {
        if (auto found = refine(start, nucleus_orbit.period(), reach)) {
          return found;
        }
        if (++failures == max_failures) {
          break;
        }
      }
    }
    return std::nullopt;
  }

 private:
  bool is_small(double log2_size) const { return log2_size < log2_of(view_.radius) - 3; }

  void tick() {
    constexpr int steps_between_reports = 64;
    if (++ticks_ % steps_between_reports == 0) {
      report_(fraction_);
    }
  }

  /// The Newton–Raphson correction to c. The derivative is as precise as the orbit, so each step doubles the
  /// correct digits.
  std::optional<BigPoint> newton_step(const BigPoint& c, std::int64_t period) {
    const long bits = c.re.bits();
    const BigFloat one(scaled(1.0), bits);
    const BigFloat power(scaled(1.0 * law_.power), 16);
    BigOrbit orbit(law_, c, c);
    BigPoint by_re{one, BigFloat(bits)};
    BigPoint by_im{BigFloat(bits), one};
    for (std::int64_t n = 1; n < period; ++n, orbit.step()) {
      tick();
      BigPoint z = orbit.z();
      if (max(z.re.wide().exponent, z.im.wide().exponent) > 16) {
        return std::nullopt;
      }
      fold(z, by_re, by_im);
      BigPoint slope{z.re * power, z.im * power};
      for (int i = 2; i < law_.power; ++i) {
        slope = times(slope, z);
      }
      by_re = times(slope, by_re);
      by_re.re = by_re.re + one;
      if (law_.fold != Fold::none) {
        by_im = times(slope, by_im);
        by_im.im = by_im.im + one;
      }
    }
    if (law_.fold == Fold::none) {
      by_im = {BigFloat(bits) - by_re.im, by_re.re};
    }
    const BigFloat area = by_re.re * by_im.im - by_im.re * by_re.im;
    if (area.wide().value == 0) {
      return std::nullopt;
    }
    const auto& [x, y] = orbit.z();
    return BigPoint{(by_im.im * x - by_im.re * y) / area, (by_re.re * y - by_re.im * x) / area};
  }

  void fold(BigPoint& z, BigPoint& by_re, BigPoint& by_im) const {
    const bool is_ship = law_.fold == Fold::burning_ship;
    const bool flips_re = is_ship && z.re.wide().value < 0;
    const bool flips_im = is_ship ? z.im.wide().value < 0 : law_.fold == Fold::tricorn;
    for (BigPoint* point : {&z, &by_re, &by_im}) {
      mpfr_mul_si(point->re, point->re, flips_re ? -1 : 1, MPFR_RNDN);
      mpfr_mul_si(point->im, point->im, flips_im ? -1 : 1, MPFR_RNDN);
    }
  }

  /// The base-2 logarithm of the size, or nothing if the point is also a nucleus of a shorter period.
  std::optional<double> log2_size_at(const BigPoint& c, std::int64_t period, FloatExp error) {
    NucleusOrbit nucleus_orbit(law_, c);
    for (; nucleus_orbit.period() < period; nucleus_orbit.step()) {
      tick();
      if (nucleus_orbit.has_escaped() ||
          (period % nucleus_orbit.period() == 0 && nucleus_orbit.distance() < error)) {
        return std::nullopt;
      }
    }
    return nucleus_orbit.log2_size();
  }

  std::optional<Minibrot> refine(const BigPoint& start, std::int64_t period, FloatExp reach) {
    constexpr int max_steps = 48;
    constexpr int bits_below_size = 50;
    const double depth = std::max(1.0, -log2_of(view_.at_finest(view_.radius)));
    auto c = std::make_unique<BigPoint>(with_bits(start, 2 * static_cast<long>(depth) + guard_bits));
    for (int i = 0; i < max_steps; ++i) {
      const auto step = newton_step(*c, period);
      if (!step) {
        return std::nullopt;
      }
      *c = {c->re - step->re, c->im - step->im};
      if (reach * 4 < length_of(joined((c->re - start.re).wide(), (c->im - start.im).wide()))) {
        return std::nullopt;
      }
      const int error = std::max<int>(joined(step->re.wide(), step->im.wide()).exponent, 32 - c->re.bits());
      fraction_ = clamped((-error - depth) / (depth + bits_below_size), fraction_, 1.0);
      if (-error < depth + bits_below_size / 2.0) {
        continue;
      }

      const auto size = log2_size_at(*c, period, {4, error});
      if (!size || !is_small(*size) || *size < log2_of(nearest_floatexp(deepest_radius))) {
        return std::nullopt;
      }
      if (error < *size - bits_below_size) {
        const int places = places_for(view_.at_finest(wide_exp2(*size - bits_below_size)));
        return Minibrot{c->re.fixed(places), c->im.fixed(places), period, wide_exp2(*size)};
      }
      if (const long bits = guard_bits - static_cast<long>(*size); bits > c->re.bits()) {
        c = std::make_unique<BigPoint>(with_bits(*c, bits + guard_bits));
      }
    }
    return std::nullopt;
  }

  const FractalView& view_;
  FormulaSpec law_;
  const ProgressReport& report_;
  double fraction_ = 0;
  std::int64_t ticks_ = 0;
};

}  // namespace

Minibrot find_minibrot(const FractalView& view, PicturePoint at, const ProgressReport& report) {
  if (view.rule.julia) {
    throw RunError("A Julia set has no minibrots. Switch to its set first.");
  }
  const FloatExp resolution = view.at_finest(view.spacing() * 1e-6);
  const auto [re, im] = point_at(view, at, resolution);
  const long bits = guard_bits + std::max(0, -resolution.exponent);
  const BigPoint start{{re, bits}, {im, bits}};
  Search search(view, report);
  for (const double radii : {0.125, 1.0, 8.0}) {
    if (const auto found = search.within(view.radius * radii, start)) {
      return *found;
    }
  }
  throw RunError(
      "No smaller minibrot was found near this point. Try one that is just outside the set, where there is "
      "detail.");
}

void zoom_to_minibrot(Scene& scene, PicturePoint at, const ProgressReport& report) {
  // This many periods resolve a minibrot's edge about as well as this many iterations resolve the whole
  // set's.
  constexpr double periods_shown = 300;
  const FractalView view = read_view(scene);
  const Minibrot found = find_minibrot(view, at, report);
  scene.set("view.center_re", found.re);
  scene.set("view.center_im", found.im);
  scene.set("view.radius", decimal_text(found.size * 2.5, 3));
  scene.set("formula.max_iterations", clamped(periods_shown * static_cast<double>(found.period),
                                              static_cast<double>(view.rule.limit), highest_limit));
}

}  // namespace warpglass::fractal
