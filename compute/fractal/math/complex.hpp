#pragma once

// Complex numbers, 2×2 matrices, and the family of formulas z ← fold(z)ᵖ + c.

#include <cmath>
#include <cstdint>

#include "compute/core/math/host_device.hpp"

namespace warpglass::fractal {

template <class T>
struct Complex {
  T re{};
  T im{};

  template <class U>
  WG_HOST_DEVICE Complex<U> as() const {
    return {static_cast<U>(re), static_cast<U>(im)};
  }

  bool operator==(const Complex&) const = default;
};

template <class T>
WG_HOST_DEVICE Complex<T> operator+(Complex<T> a, Complex<T> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class T>
WG_HOST_DEVICE Complex<T> operator-(Complex<T> a, Complex<T> b) {
  return {a.re - b.re, a.im - b.im};
}

template <class T>
WG_HOST_DEVICE Complex<T> operator*(Complex<T> a, Complex<T> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class T>
WG_HOST_DEVICE Complex<T> operator*(Complex<T> a, T factor) {
  return {a.re * factor, a.im * factor};
}

template <class T>
WG_HOST_DEVICE T dot(Complex<T> a, Complex<T> b) {
  return a.re * b.re + a.im * b.im;
}

/// A 2×2 matrix by rows, for Jacobians. The folded formulas have no complex derivative.
template <class T>
struct Matrix {
  T xx{};
  T xy{};
  T yx{};
  T yy{};

  WG_HOST_DEVICE static constexpr Matrix identity() { return {1, 0, 0, 1}; }
  WG_HOST_DEVICE static Matrix multiplying_by(Complex<T> z) { return {z.re, -z.im, z.im, z.re}; }

  WG_HOST_DEVICE T determinant() const { return xx * yy - xy * yx; }
  WG_HOST_DEVICE Matrix adjugate() const { return {yy, -xy, -yx, xx}; }
  WG_HOST_DEVICE Matrix inverse() const { return adjugate() * (1 / determinant()); }

  template <class U>
  WG_HOST_DEVICE Matrix<U> as() const {
    return {static_cast<U>(xx), static_cast<U>(xy), static_cast<U>(yx), static_cast<U>(yy)};
  }

  bool operator==(const Matrix&) const = default;
};

template <class T>
WG_HOST_DEVICE Matrix<T> operator+(const Matrix<T>& a, const Matrix<T>& b) {
  return {a.xx + b.xx, a.xy + b.xy, a.yx + b.yx, a.yy + b.yy};
}

template <class T>
WG_HOST_DEVICE Matrix<T> operator*(const Matrix<T>& a, const Matrix<T>& b) {
  return {a.xx * b.xx + a.xy * b.yx, a.xx * b.xy + a.xy * b.yy, a.yx * b.xx + a.yy * b.yx,
          a.yx * b.xy + a.yy * b.yy};
}

template <class T>
WG_HOST_DEVICE Complex<T> operator*(const Matrix<T>& a, Complex<T> z) {
  return {a.xx * z.re + a.xy * z.im, a.yx * z.re + a.yy * z.im};
}

template <class T>
WG_HOST_DEVICE Matrix<T> operator*(const Matrix<T>& a, T factor) {
  return {a.xx * factor, a.xy * factor, a.yx * factor, a.yy * factor};
}

/// What is applied to z before the power: nothing, |x| + i|y|, or x − iy.
enum class Fold : std::uint8_t { none, burning_ship, tricorn };

inline constexpr int highest_power = 16;

struct FormulaSpec {
  Fold fold = Fold::none;
  int power = 2;

  bool operator==(const FormulaSpec&) const = default;
};

/// z² + c, as a compile-time formula.
struct Quadratic {
  static constexpr Fold fold = Fold::none;
  static constexpr int power = 2;

  WG_HOST_DEVICE explicit Quadratic(FormulaSpec /*law*/) {}
};

template <class T>
WG_HOST_DEVICE Complex<T> folded(Complex<T> z, Fold fold) {
  if (fold == Fold::burning_ship) {
    return {std::abs(z.re), std::abs(z.im)};
  }
  return {z.re, fold == Fold::tricorn ? -z.im : z.im};
}

template <class T>
WG_HOST_DEVICE Complex<T> raised(Complex<T> z, int power) {
  Complex<T> product = z;
  for (int i = 1; i < power; ++i) {
    product = product * z;
  }
  return product;
}

}  // namespace warpglass::fractal
