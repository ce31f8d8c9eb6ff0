#include "compute/fractal/deep/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "compute/core/errors.hpp"
#include "compute/core/stopwatch.hpp"
#include "compute/core/text.hpp"
#include "compute/fractal/decimal.hpp"
#include "compute/fractal/deep/big_orbit.hpp"

namespace warpglass::fractal {
namespace {

/// Passing 0 raises a Julia set's differences to the power, with no δc to keep them up.
long bits_needed(const Subject& subject) {
  constexpr long guard_bits = 64;
  const long depth = std::max(0, -subject.at_finest(subject.spacing()).exponent);
  return guard_bits + depth * (subject.rule.julia ? subject.rule.law.power : 1);
}

/// Whole limbs, with room to zoom further.
long bits_taken(const Subject& subject) {
  constexpr long limb = 64;
  return limb * divide_rounding_up(bits_needed(subject) + limb / 2, limb);
}

Wide near_enough_to_cut(const Subject& subject) {
  return subject.at_finest(subject.half_diagonal() * 2);
}

double margin_radius(const Rule& rule) {
  return std::min(rule.escape_radius, std::sqrt(leaving_norm));
}

/// On one side of an axis the Burning Ship's folds hold an orbit close to it, while on the other it leaves. A
/// reference that left would take the digits of those that stay, so a view of an axis has its reference on
/// it.
Subject anchored(Subject subject) {
  if (subject.rule.law.fold != Fold::burning_ship || subject.rule.julia) {
    return subject;
  }
  const auto is_in_view = [&](const std::string& part, Complex<double> direction) {
    const Wide way = length_of(scaled(subject.axes.inverse() * direction) * nearest_wide(part));
    return way < subject.half_diagonal() * 1.4;
  };
  subject.center_re = is_in_view(subject.center_re, {1, 0}) ? "0" : subject.center_re;
  subject.center_im = is_in_view(subject.center_im, {0, 1}) ? "0" : subject.center_im;
  return subject;
}

bool misses_an_axis(const Subject& reference, const Subject& view) {
  const Subject wanted = anchored(view);
  return view.rule.law.fold == Fold::burning_ship &&
         ((wanted.center_re == "0" && reference.center_re != "0") ||
          (wanted.center_im == "0" && reference.center_im != "0"));
}

}  // namespace

class Reference::Leg {
 public:
  /// What the pixels vary.
  enum class Varies : std::uint8_t { c, start, nothing };

  Leg(const Rule& rule, const BigPoint& start, const BigPoint& c, Varies varies)
      : law_(rule.law),
        radius_(margin_radius(rule)),
        varies_(varies),
        orbit_(rule.law, start, c),
        remembered_(start),
        derivative_(varies == Varies::start ? one : Scaled<Matrix<double>>{}),
        points_{orbit_.point(radius_)} {}

  const std::deque<WidePoint<double>>& points() const { return points_; }
  int last() const { return static_cast<int>(points_.size()) - 1; }
  int again() const { return again_; }

  /// An orbit may end where a point within `near` of its own would be at 0: rebasing there rounds no more
  /// than a pixel at that distance does anyway. Around a minibrot, that is after one period.
  bool is_long_enough(std::int64_t limit, Wide near) const {
    const WidePoint<double>& end = points_.back();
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

  /// By Brent's method. A short cycle is first written out many times over, so that skips can be long.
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

  Law law_;
  double radius_;
  Varies varies_;
  BigOrbit orbit_;
  BigPoint remembered_;
  int remembered_at_ = 0;
  int again_ = -1;
  Scaled<Matrix<double>> derivative_;
  std::deque<WidePoint<double>> points_;
};

Reference::Reference(const Subject& subject) : subject_(anchored(subject)), bits_(bits_taken(subject)) {
  const Rule& rule = subject.rule;
  const BigPoint zero{BigFloat(bits_), BigFloat(bits_)};
  const BigPoint center{{subject_.center_re, bits_}, {subject_.center_im, bits_}};
  if (rule.julia) {
    // The constant is the decimal that the scene shows, and not the double nearest to it.
    const BigPoint c{{exact_text(rule.julia_c.re), bits_}, {exact_text(rule.julia_c.im), bits_}};
    c_ = rule.julia_c;
    legs_.push_back(std::make_unique<Leg>(rule, zero, c, Leg::Varies::nothing));
    legs_.push_back(std::make_unique<Leg>(rule, center, c, Leg::Varies::start));
  } else {
    c_ = {in_scale(center.re.wide()), in_scale(center.im.wide())};
    legs_.push_back(std::make_unique<Leg>(rule, zero, center, Leg::Varies::c));
  }
}

Reference::~Reference() = default;

bool Reference::can_serve(const Subject& subject, double farthest) const {
  const Rule& mine = subject_.rule;
  const Rule& theirs = subject.rule;
  if (mine.law != theirs.law || mine.julia != theirs.julia ||
      (mine.julia && mine.julia_c != theirs.julia_c) || margin_radius(mine) != margin_radius(theirs) ||
      bits_ < bits_needed(subject) || misses_an_axis(subject_, subject)) {
    return false;
  }
  return length_of(scaled(subject.axes.inverse()) * offset_of(subject)) < subject.half_diagonal() * farthest;
}

Scaled<Complex<double>> Reference::offset_of(const Subject& subject) const {
  const Wide resolution = subject.at_finest(subject.spacing());
  return joined(difference(subject.center_re, subject_.center_re, resolution),
                difference(subject.center_im, subject_.center_im, resolution));
}

bool Reference::is_long_enough(const Subject& subject) const {
  return std::all_of(legs_.begin(), legs_.end(), [&](const auto& leg) {
    return leg->is_long_enough(subject.rule.limit, near_enough_to_cut(subject));
  });
}

void Reference::extend(const Subject& subject, double seconds, std::size_t most_points) {
  const Stopwatch clock;
  const Wide near = near_enough_to_cut(subject);
  const long steps_between_looks = 1 + 10'000 / bits_;
  for (const auto& leg : legs_) {
    for (long steps = 1; !leg->is_long_enough(subject.rule.limit, near); ++steps) {
      leg->step();
      if (steps % steps_between_looks != 0) {
        continue;
      }
      if (size() > most_points) {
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

Legs Reference::legs() const {
  Legs ends{.critical = {legs_[0]->last(), legs_[0]->again()}};
  if (legs_.size() > 1) {
    const int first = ends.critical.last + 1;
    ends.center = {first + legs_[1]->last(), legs_[1]->again() < 0 ? -1 : first + legs_[1]->again()};
  }
  return ends;
}

std::size_t Reference::size() const {
  return legs_[0]->points().size() + (legs_.size() > 1 ? legs_[1]->points().size() : 0);
}

const WidePoint<double>& Reference::operator[](std::size_t point) const {
  const std::size_t first_leg = legs_[0]->points().size();
  return point < first_leg ? legs_[0]->points()[point] : legs_[1]->points()[point - first_leg];
}

}  // namespace warpglass::fractal
