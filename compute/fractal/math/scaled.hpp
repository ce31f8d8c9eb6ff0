#pragma once

// Extended-exponent ("floatexp") numbers, points and matrices, for magnitudes beyond the range of float or
// double.

#include <bit>
#include <limits>
#include <type_traits>

#include "compute/fractal/math/complex.hpp"

namespace warpglass::fractal {

/// Zero's exponent: low enough for any depth, and small enough that `highest_power` times it is still an int.
inline constexpr int exponent_of_zero = -(1 << 25);

/// `value` × 2^`exponent`.
template <class V>
struct Scaled {
  V value{};
  int exponent = exponent_of_zero;

  bool operator==(const Scaled&) const = default;
};

/// A real number of any size.
using FloatExp = Scaled<double>;

template <class T>
struct Encoding {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
};

/// 2^exponent. It is zero below the type's range, and the largest power of two above it.
template <class T>
WG_HOST_DEVICE T power_of_two(int exponent) {
  using E = Encoding<T>;
  return std::bit_cast<T>(static_cast<E::Bits>(clamped(exponent + E::bias, 0, 2 * E::bias))
                          << E::fraction_bits);
}

template <std::floating_point T>
WG_HOST_DEVICE T largest_part(T value) {
  return std::abs(value);
}

template <class T>
WG_HOST_DEVICE T largest_part(Complex<T> z) {
  return max(std::abs(z.re), std::abs(z.im));
}

template <class T>
WG_HOST_DEVICE T largest_part(const Matrix<T>& a) {
  return max(largest_part(Complex<T>{a.xx, a.xy}), largest_part(Complex<T>{a.yx, a.yy}));
}

template <class V>
using PartOf = decltype(largest_part(V{}));

/// ⌊log₂⌋ of the largest part.
template <class V>
WG_HOST_DEVICE int binary_order(const V& value) {
  using E = Encoding<PartOf<V>>;
  return static_cast<int>(std::bit_cast<typename E::Bits>(largest_part(value)) >> E::fraction_bits) - E::bias;
}

/// The value in units of 2^`exponent`.
template <class V>
WG_HOST_DEVICE V in_scale(const Scaled<V>& a, int exponent = 0) {
  return a.value * power_of_two<PartOf<V>>(a.exponent - exponent);
}

/// The same value with its largest part between 1 and 2.
template <class V>
WG_HOST_DEVICE Scaled<V> normalized(const Scaled<V>& a) {
  const int exponent = a.exponent + binary_order(a.value);
  if (largest_part(a.value) == 0 || exponent < exponent_of_zero / 2) {
    return {};
  }
  return {in_scale(a, exponent), min(exponent, -exponent_of_zero)};
}

template <class V>
WG_HOST_DEVICE Scaled<V> scaled(const V& value) {
  return normalized(Scaled<V>{value, 0});
}

template <class V>
WG_HOST_DEVICE Scaled<V> operator+(const Scaled<V>& a, const Scaled<V>& b) {
  const int exponent = max(a.exponent, b.exponent);
  return normalized(Scaled<V>{in_scale(a, exponent) + in_scale(b, exponent), exponent});
}

/// The product is not normalized, since a sum usually follows.
template <class V, class W>
WG_HOST_DEVICE auto operator*(const Scaled<V>& a, const Scaled<W>& b) {
  return Scaled<decltype(a.value * b.value)>{a.value * b.value, a.exponent + b.exponent};
}

inline FloatExp operator*(FloatExp a, double factor) {
  return normalized(a * scaled(factor));
}

inline FloatExp operator/(FloatExp a, FloatExp b) {
  return normalized(FloatExp{a.value / b.value, a.exponent - b.exponent});
}

inline bool operator<(FloatExp a, FloatExp b) {
  return (a + FloatExp{-b.value, b.exponent}).value < 0;
}

inline double log2_of(FloatExp a) {
  return std::log2(a.value) + a.exponent;
}

inline FloatExp wide_exp2(double exponent) {
  const double whole = std::floor(exponent);
  return normalized(FloatExp{std::exp2(exponent - whole), static_cast<int>(whole)});
}

inline FloatExp length_of(const Scaled<Complex<double>>& z) {
  return normalized(FloatExp{std::sqrt(dot(z.value, z.value)), z.exponent});
}

/// The spectral norm: the matrix's larger singular value.
inline FloatExp length_of(const Scaled<Matrix<double>>& a) {
  const auto [xx, xy, yx, yy] = a.value;
  const double turning = std::sqrt(square(xx + yy) + square(yx - xy));
  const double mirroring = std::sqrt(square(xx - yy) + square(yx + xy));
  return normalized(FloatExp{0.5 * (turning + mirroring), a.exponent});
}

template <class T>
WG_HOST_DEVICE Scaled<Complex<T>> joined(Scaled<T> re, Scaled<T> im) {
  const int exponent = max(re.exponent, im.exponent);
  return {{in_scale(re, exponent), in_scale(im, exponent)}, exponent};
}

}  // namespace warpglass::fractal
