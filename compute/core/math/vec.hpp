#pragma once

#include <cmath>
#include <type_traits>

#include "compute/core/math/host_device.hpp"

namespace warpglass {

inline constexpr double pi = 3.14159265358979323846;
inline constexpr float pi_f = 3.14159265358979323846F;

template <class T>
struct Vector3 {
  T x{};
  T y{};
  T z{};

  WG_HOST_DEVICE constexpr T operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
  WG_HOST_DEVICE constexpr T& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }

  template <class U>
  WG_HOST_DEVICE constexpr Vector3<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  bool operator==(const Vector3&) const = default;
};

using Vec3 = Vector3<float>;
using Vec3d = Vector3<double>;
using Vec3i = Vector3<int>;

template <class T>
WG_HOST_DEVICE constexpr Vector3<T> operator+(Vector3<T> a, Vector3<T> b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class T>
WG_HOST_DEVICE constexpr Vector3<T> operator-(Vector3<T> a, Vector3<T> b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class T>
WG_HOST_DEVICE constexpr Vector3<T> operator-(Vector3<T> a) {
  return {-a.x, -a.y, -a.z};
}

/// The component-wise product.
template <class T>
WG_HOST_DEVICE constexpr Vector3<T> operator*(Vector3<T> a, Vector3<T> b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

template <class T>
WG_HOST_DEVICE constexpr Vector3<T> operator*(std::type_identity_t<T> scale, Vector3<T> a) {
  return {scale * a.x, scale * a.y, scale * a.z};
}

template <class T>
WG_HOST_DEVICE constexpr Vector3<T> operator/(Vector3<T> a, std::type_identity_t<T> divisor) {
  return (T{1} / divisor) * a;
}

template <class T>
WG_HOST_DEVICE constexpr Vector3<T>& operator+=(Vector3<T>& a, Vector3<T> b) {
  return a = a + b;
}

template <class T>
WG_HOST_DEVICE constexpr Vector3<T>& operator-=(Vector3<T>& a, Vector3<T> b) {
  return a = a - b;
}

template <class T>
WG_HOST_DEVICE constexpr T dot(Vector3<T> a, Vector3<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
WG_HOST_DEVICE constexpr Vector3<T> cross(Vector3<T> a, Vector3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
WG_HOST_DEVICE T length(Vector3<T> a) {
  return std::sqrt(dot(a, a));
}

/// The zero vector stays zero.
template <class T>
WG_HOST_DEVICE Vector3<T> normalized(Vector3<T> a) {
  const T size = length(a);
  return size > 0 ? a / size : a;
}

template <class T>
WG_HOST_DEVICE constexpr T max_component(Vector3<T> a) {
  return max(a.x, max(a.y, a.z));
}

template <class T>
WG_HOST_DEVICE constexpr Vector3<T> mix(Vector3<T> a, Vector3<T> b, std::type_identity_t<T> share_of_b) {
  return a + share_of_b * (b - a);
}

template <class T>
WG_HOST_DEVICE constexpr Vector3<T> unit_vector(int axis) {
  return {static_cast<T>(axis == 0), static_cast<T>(axis == 1), static_cast<T>(axis == 2)};
}

/// Two tangents that make a right-handed frame with a unit normal (Duff and others, 2017).
template <class T>
struct Tangents {
  Vector3<T> first;
  Vector3<T> second;

  WG_HOST_DEVICE explicit Tangents(Vector3<T> normal) {
    const T sign = normal.z < 0 ? T{-1} : T{1};
    const T a = -1 / (sign + normal.z);
    const T b = normal.x * normal.y * a;
    first = {1 + sign * square(normal.x) * a, sign * b, -sign * normal.x};
    second = {b, sign + square(normal.y) * a, -normal.y};
  }
};

}  // namespace warpglass
