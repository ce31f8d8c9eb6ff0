#include "compute/fractal/perturbation/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "compute/core/errors.hpp"
#include "compute/core/text.hpp"
#include "compute/core/timing/stopwatch.hpp"
#include "compute/fractal/math/decimal.hpp"
#include "compute/fractal/perturbation/big_orbit.hpp"

namespace warpglass::fractal {
namespace {

/// The reference's precision. When a Julia orbit passes 0 its δ is raised to the power, with no δc to keep it
/// up.
long bits_needed(const FractalView& view) {
  constexpr long guard_bits = 64;
  const long depth = std::max(0, -view.at_finest(view.spacing()).exponent);
  return guard_bits + depth * (view.rule.julia ? view.rule.law.power : 1);
}

/// The precision rounded up to whole limbs, with room to zoom further.
long bits_taken(const FractalView& view) {
  constexpr long limb = 64;
  return limb * divide_rounding_up(bits_needed(view) + limb / 2, limb);
}

FloatExp near_enough_to_cut(const FractalView& view) {
  return view.at_finest(view.half_diagonal() * 2);
}

double margin_radius(const IterationRule& rule) {
  return std::min(rule.escape_radius, std::sqrt(leaving_norm));
}

/// Moves the reference onto an axis that is in view. On one side of an axis the Burning Ship's folds hold an
/// orbit close to it, while on the other it leaves. A reference that left would lose the digits of the orbits
/// that stay.
FractalView anchored(FractalView view) {
  if (view.rule.law.fold != Fold::burning_ship || view.rule.julia) {
    return view;
  }
  const auto is_in_view = [&](const std::string& part, Complex<double> direction) {
    const FloatExp way = length_of(scaled(view.axes.inverse() * direction) * nearest_floatexp(part));
    return way < view.half_diagonal() * 1.4;
  };
  view.center_re = is_in_view(view.center_re, {1, 0}) ? "0" : view.center_re;
  view.center_im = is_in_view(view.center_im, {0, 1}) ? "0" : view.center_im;
  return view;
}

bool misses_an_axis(const FractalView& reference, const FractalView& view) {
  const FractalView wanted = anchored(view);
  return view.rule.law.fold == Fold::burning_ship &&
         ((wanted.center_re == "0" && reference.center_re != "0") ||
          (wanted.center_im == "0" && reference.center_im != "0"));
}

}  // namespace

class Reference::Leg {
 public:
  /// Which quantity differs between pixels.
  enum class Varies : std::uint8_t { c, start, nothing };

  Leg(const IterationRule& rule, const BigPoint& start, const BigPoint& c, Varies varies)
      : law_(rule.law),
        radius_(margin_radius(rule)),
        varies_(varies),
        orbit_(rule.law, start, c),
        remembered_(start),
        derivative_(varies == Varies::start ? one : Scaled<Matrix<double>>{}),
        points_{orbit_.point(radius_)} {}

  const std::deque<FloatExpPoint<double>>& points() const { return points_; }
  int last() const { return static_cast<int>(points_.size()) - 1; }
  int again() const { return again_; }

  /// Whether the orbit may end here, because a point within `near` of its own would be at 0. Rebasing there
  /// adds no more error than a pixel at that distance has anyway. Around a minibrot, that is after one
  /// period.
  bool is_long_enough(std::int64_t limit, FloatExp near) const {
    const FloatExpPoint<double>& end = points_.back();
    if (again_ >= 0 || last() >= limit || in_scale(end.margin) + square(radius_) > leaving_norm) {
      return true;
    }
    return last() > 0 && distance_to_zero(end, derivative_) < near;
  }

  void step() {
    if (varies_ != Varies::nothing) {
      const auto carried = step_derivative(law_, points_.back()) * derivative_;
      derivative_ = varies_ == Varies::c ? carried + one : normalized(carried);
    }
    orbit_.step();
    points_.push_back(orbit_.point(radius_));
    look_for_a_cycle();
  }

 private:
  static constexpr Scaled<Matrix<double>> one{Matrix<double>::identity(), 0};

  /// Brent's cycle detection. A short cycle is first repeated many times, so that BLA steps can be long.
  void look_for_a_cycle() {
    constexpr int shortest_written = 1 << 14;
    if (remembered_at_ > 0 && last() - remembered_at_ >= remembered_at_ / 4 && has_returned()) {
      again_ = remembered_at_;
    } else if (last() > shortest_written && std::has_single_bit(static_cast<unsigned>(last() - 1))) {
      remembered_ = orbit_.z();
      remembered_at_ = last();
    }
  }

  bool has_returned() const {
    constexpr double plainly_apart = 1e-12;
    constexpr int noisy_bits = 24;
    if (std::abs(in_scale(points_.back().re) - in_scale(points_[remembered_at_].re)) > plainly_apart) {
      return false;
    }
    const auto gap = joined((orbit_.z().re - remembered_.re).wide(), (orbit_.z().im - remembered_.im).wide());
    return gap.exponent < noisy_bits - remembered_.re.bits();
  }

  FormulaSpec law_;
  double radius_;
  Varies varies_;
  BigOrbit orbit_;
  BigPoint remembered_;
  int remembered_at_ = 0;
  int again_ = -1;
  Scaled<Matrix<double>> derivative_;
  std::deque<FloatExpPoint<double>> points_;
};

Reference::Reference(const FractalView& view) : view_(anchored(view)), bits_(bits_taken(view)) {
  const IterationRule& rule = view.rule;
  const BigPoint zero{BigFloat(bits_), BigFloat(bits_)};
  const BigPoint center{{view_.center_re, bits_}, {view_.center_im, bits_}};
  if (rule.julia) {
    // The constant is the decimal that the scene shows, and not the double nearest to it.
    const BigPoint c{{exact_text(rule.julia_c.re), bits_}, {exact_text(rule.julia_c.im), bits_}};
    c_ = rule.julia_c;
    reference_orbits_.push_back(std::make_unique<Leg>(rule, zero, c, Leg::Varies::nothing));
    reference_orbits_.push_back(std::make_unique<Leg>(rule, center, c, Leg::Varies::start));
  } else {
    c_ = {in_scale(center.re.wide()), in_scale(center.im.wide())};
    reference_orbits_.push_back(std::make_unique<Leg>(rule, zero, center, Leg::Varies::c));
  }
}

Reference::~Reference() = default;

bool Reference::can_serve(const FractalView& view, double farthest) const {
  const IterationRule& mine = view_.rule;
  const IterationRule& theirs = view.rule;
  if (mine.law != theirs.law || mine.julia != theirs.julia ||
      (mine.julia && mine.julia_c != theirs.julia_c) || margin_radius(mine) != margin_radius(theirs) ||
      bits_ < bits_needed(view) || misses_an_axis(view_, view)) {
    return false;
  }
  return length_of(scaled(view.axes.inverse()) * offset_of(view)) < view.half_diagonal() * farthest;
}

Scaled<Complex<double>> Reference::offset_of(const FractalView& view) const {
  const FloatExp resolution = view.at_finest(view.spacing());
  return joined(difference(view.center_re, view_.center_re, resolution),
                difference(view.center_im, view_.center_im, resolution));
}

bool Reference::is_long_enough(const FractalView& view) const {
  return std::all_of(reference_orbits_.begin(), reference_orbits_.end(), [&](const auto& leg) {
    return leg->is_long_enough(view.rule.limit, near_enough_to_cut(view));
  });
}

void Reference::extend(const FractalView& view, double seconds, std::size_t max_points) {
  const Stopwatch clock;
  const FloatExp near = near_enough_to_cut(view);
  const long steps_between_looks = 1 + 10'000 / bits_;
  for (const auto& leg : reference_orbits_) {
    for (long steps = 1; !leg->is_long_enough(view.rule.limit, near); ++steps) {
      leg->step();
      if (steps % steps_between_looks != 0) {
        continue;
      }
      if (size() > max_points) {
        throw RunError(
            fmt::format("The reference orbit has neither escaped nor repeated in {} iterations, and there is "
                        "no memory for "
                        "more. Lower formula.max_iterations, or move the centre.",
                        leg->last()));
      }
      if (clock.seconds() > seconds) {
        return;
      }
    }
  }
}

ReferenceOrbits Reference::reference_orbits() const {
  ReferenceOrbits ends{.critical = {reference_orbits_[0]->last(), reference_orbits_[0]->again()}};
  if (reference_orbits_.size() > 1) {
    const int first = ends.critical.last + 1;
    ends.center = {first + reference_orbits_[1]->last(),
                   reference_orbits_[1]->again() < 0 ? -1 : first + reference_orbits_[1]->again()};
  }
  return ends;
}

std::size_t Reference::size() const {
  return reference_orbits_[0]->points().size() +
         (reference_orbits_.size() > 1 ? reference_orbits_[1]->points().size() : 0);
}

const FloatExpPoint<double>& Reference::operator[](std::size_t point) const {
  const std::size_t first_orbit = reference_orbits_[0]->points().size();
  return point < first_orbit ? reference_orbits_[0]->points()[point]
                             : reference_orbits_[1]->points()[point - first_orbit];
}

}  // namespace warpglass::fractal
