#pragma once

#include <memory>
#include <vector>

#include "compute/fractal/perturbation/tables.hpp"
#include "compute/fractal/scene/fractal_view.hpp"

namespace warpglass::fractal {

/// The reference orbits of perturbation, computed in MPFR. They go only as far as a view needs, and can be
/// extended for a later one.
class Reference {
 public:
  /// Places the reference at or near the view's centre. No orbit is computed yet.
  explicit Reference(const FractalView& view);
  ~Reference();

  /// Whether it is valid for a view, and within `farthest` half diagonals of its centre.
  bool can_serve(const FractalView& view, double farthest) const;

  /// The view's centre, relative to the reference.
  Scaled<Complex<double>> offset_of(const FractalView& view) const;

  bool is_long_enough(const FractalView& view) const;

  /// Extends the orbits for about `seconds` at most. Throws RunError rather than exceed `max_points`.
  void extend(const FractalView& view, double seconds, std::size_t max_points);

  FormulaSpec law() const { return view_.rule.law; }
  ReferenceOrbits reference_orbits() const;
  std::size_t size() const;
  const FloatExpPoint<double>& operator[](std::size_t point) const;

  /// The centre of a Mandelbrot set's view, or the constant of a Julia set.
  Complex<double> c() const { return c_; }

 private:
  class Leg;

  FractalView view_;
  long bits_;
  Complex<double> c_;
  std::vector<std::unique_ptr<Leg>> reference_orbits_;
};

}  // namespace warpglass::fractal
