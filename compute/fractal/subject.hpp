#pragma once

#include <string>

#include "compute/fractal/scaled.hpp"

namespace warpglass::fractal {

enum class Precision : std::uint8_t { automatic, single, twice };

/// How each point is iterated.
struct Rule {
  Law law;
  bool julia = false;
  Complex<double> julia_c;
  std::int64_t limit = 1;
  bool raises_limit = false;
  double escape_radius = 2;
  Precision precision = Precision::automatic;
  bool shortcuts = true;
  bool approximation = true;

  bool operator==(const Rule&) const = default;
};

/// Everything that decides the counts, at any depth.
struct Subject {
  std::string center_re;
  std::string center_im;
  Wide radius;
  Matrix<double> axes = Matrix<double>::identity();  ///< From right and up to the plane. It keeps areas.
  int width = 1;
  int height = 1;
  Rule rule;

  Wide spacing() const { return radius * (2.0 / height); }

  /// A length across the picture, as a length in the plane where the picture is most finely resolved.
  Wide at_finest(Wide length) const { return length / length_of(scaled(axes)); }

  /// From the centre to a corner, before any stretch.
  Wide half_diagonal() const { return radius * (std::hypot(width, height) / height); }

  bool operator==(const Subject&) const = default;
};

}  // namespace warpglass::fractal
