#pragma once

#include <string>

#include "compute/fractal/math/scaled.hpp"

namespace warpglass::fractal {

enum class Precision : std::uint8_t { automatic, single, twice };

/// The formula, the iteration limit and the escape radius.
struct IterationRule {
  FormulaSpec law;
  bool julia = false;
  Complex<double> julia_c;
  std::int64_t limit = 1;
  bool raises_limit = false;
  double escape_radius = 2;
  Precision precision = Precision::automatic;
  bool shortcuts = true;
  bool approximation = true;

  bool operator==(const IterationRule&) const = default;
};

/// All that decides the counts, at any depth.
struct FractalView {
  std::string center_re;
  std::string center_im;
  FloatExp radius;
  /// Maps right and up to the plane. Its determinant is ±1.
  Matrix<double> axes = Matrix<double>::identity();
  int width = 1;
  int height = 1;
  IterationRule rule;

  FloatExp spacing() const { return radius * (2.0 / height); }

  /// Converts a length in the picture to one in the plane, along the most finely resolved direction.
  FloatExp at_finest(FloatExp length) const { return length / length_of(scaled(axes)); }

  /// The distance from the centre to a corner, before any stretch.
  FloatExp half_diagonal() const { return radius * (std::hypot(width, height) / height); }

  bool operator==(const FractalView&) const = default;
};

}  // namespace warpglass::fractal
