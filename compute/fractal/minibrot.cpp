#include "compute/fractal/minibrot.hpp"

#include <memory>
#include <optional>

#include "compute/fractal/decimal.hpp"
#include "compute/fractal/deep/big_orbit.hpp"
#include "compute/fractal/navigation.hpp"
#include "compute/fractal/parameters.hpp"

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

Wide mean_scale(const Scaled<Matrix<double>>& map) {
  return normalized(Wide{std::sqrt(std::abs(map.value.determinant())), map.exponent});
}

/// The orbit of 0, with what it says of a nucleus nearby whose period is the steps so far.
class Scout {
 public:
  Scout(Law law, const BigPoint& c) : law_(law), orbit_(law, c, c), point_(orbit_.point(4)) {}

  std::int64_t period() const { return period_; }
  bool has_escaped() const { return point_.margin.value > 0; }
  Wide distance() const { return distance_to_zero(point_, by_c_); }

  /// Near its nucleus, the period's steps are the formula again on this smaller scale.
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

  Law law_;
  BigOrbit orbit_;
  WidePoint<double> point_;
  Scaled<Matrix<double>> by_c_ = one;
  Scaled<Matrix<double>> by_z_ = one;
  std::int64_t period_ = 1;
};

class Search {
 public:
  Search(const Subject& subject, const ProgressReport& report)
      : subject_(subject), law_(subject.rule.law), report_(report) {}

  std::optional<Minibrot> within(Wide reach, const BigPoint& start) {
    constexpr int most_failures = 4;
    constexpr std::int64_t least_periods_tried = 1'000'000;
    const std::int64_t longest = std::max(subject_.rule.limit, least_periods_tried);
    int failures = 0;
    for (Scout scout(law_, start); !scout.has_escaped() && scout.period() < longest; scout.step()) {
      tick();
      if (scout.distance() < reach && is_small(scout.log2_size())) {
        if (auto found = refine(start, scout.period(), reach)) {
          return found;
        }
        if (++failures == most_failures) {
          break;
        }
      }
    }
    return std::nullopt;
  }

 private:
  bool is_small(double log2_size) const { return log2_size < log2_of(subject_.radius) - 3; }

  void tick() {
    constexpr int steps_between_reports = 64;
    if (++ticks_ % steps_between_reports == 0) {
      report_(fraction_);
    }
  }

  /// What Newton's method takes from c. The derivative is as precise as the orbit, so each step doubles the
  /// digits that are right.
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
      if (greater(z.re.wide().exponent, z.im.wide().exponent) > 16) {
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

  /// Nothing if the point is also a nucleus of a shorter period.
  std::optional<double> log2_size_at(const BigPoint& c, std::int64_t period, Wide error) {
    Scout scout(law_, c);
    for (; scout.period() < period; scout.step()) {
      tick();
      if (scout.has_escaped() || (period % scout.period() == 0 && scout.distance() < error)) {
        return std::nullopt;
      }
    }
    return scout.log2_size();
  }

  std::optional<Minibrot> refine(const BigPoint& start, std::int64_t period, Wide reach) {
    constexpr int most_steps = 48;
    constexpr int bits_below_size = 50;
    const double depth = std::max(1.0, -log2_of(subject_.at_finest(subject_.radius)));
    auto c = std::make_unique<BigPoint>(with_bits(start, 2 * static_cast<long>(depth) + guard_bits));
    for (int i = 0; i < most_steps; ++i) {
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
      if (!size || !is_small(*size) || *size < log2_of(nearest_wide(deepest_radius))) {
        return std::nullopt;
      }
      if (error < *size - bits_below_size) {
        const int places = places_for(subject_.at_finest(wide_exp2(*size - bits_below_size)));
        return Minibrot{c->re.fixed(places), c->im.fixed(places), period, wide_exp2(*size)};
      }
      if (const long bits = guard_bits - static_cast<long>(*size); bits > c->re.bits()) {
        c = std::make_unique<BigPoint>(with_bits(*c, bits + guard_bits));
      }
    }
    return std::nullopt;
  }

  const Subject& subject_;
  Law law_;
  const ProgressReport& report_;
  double fraction_ = 0;
  std::int64_t ticks_ = 0;
};

}  // namespace

Minibrot find_minibrot(const Subject& subject, PicturePoint at, const ProgressReport& report) {
  if (subject.rule.julia) {
    throw RunError("A Julia set has no minibrots. Switch to its set first.");
  }
  const Wide resolution = subject.at_finest(subject.spacing() * 1e-6);
  const auto [re, im] = point_at(subject, at, resolution);
  const long bits = guard_bits + std::max(0, -resolution.exponent);
  const BigPoint start{{re, bits}, {im, bits}};
  Search search(subject, report);
  for (const double radii : {0.125, 1.0, 8.0}) {
    if (const auto found = search.within(subject.radius * radii, start)) {
      return *found;
    }
  }
  throw RunError(
      "No smaller minibrot was found near this point. Try one that is just outside the set, where there is "
      "detail.");
}

void zoom_to_minibrot(Scene& scene, PicturePoint at, const ProgressReport& report) {
  // So many periods show a minibrot's edge about as well as so many iterations show the whole set's.
  constexpr double periods_shown = 300;
  const Subject subject = read_subject(scene);
  const Minibrot found = find_minibrot(subject, at, report);
  scene.set("view.center_re", found.re);
  scene.set("view.center_im", found.im);
  scene.set("view.radius", decimal_text(found.size * 2.5, 3));
  scene.set("formula.max_iterations", clamped(periods_shown * static_cast<double>(found.period),
                                              static_cast<double>(subject.rule.limit), highest_limit));
}

}  // namespace warpglass::fractal
