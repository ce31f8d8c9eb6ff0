#pragma once

#include <memory>
#include <vector>

#include "compute/fractal/deep/tables.hpp"
#include "compute/fractal/subject.hpp"

namespace warpglass::fractal {

/// The orbits, computed in MPFR, that a view's pixels are perturbed from. They go only as far as a view
/// needs, and can go on for a later one.
class Reference {
 public:
  /// At or near the subject's centre. No orbit is computed yet.
  explicit Reference(const Subject& subject);
  ~Reference();

  /// From within so many half diagonals of the subject's centre.
  bool can_serve(const Subject& subject, double farthest) const;

  /// The subject's centre less this one's.
  Scaled<Complex<double>> offset_of(const Subject& subject) const;

  bool is_long_enough(const Subject& subject) const;

  /// Works for about so long at most. Throws RunError rather than pass `most_points`.
  void extend(const Subject& subject, double seconds, std::size_t most_points);

  Law law() const { return subject_.rule.law; }
  Legs legs() const;
  std::size_t size() const;
  const WidePoint<double>& operator[](std::size_t point) const;

  /// The centre of a Mandelbrot set's view, or the constant of a Julia set.
  Complex<double> c() const { return c_; }

 private:
  class Leg;

  Subject subject_;
  long bits_;
  Complex<double> c_;
  std::vector<std::unique_ptr<Leg>> legs_;
};

}  // namespace warpglass::fractal
