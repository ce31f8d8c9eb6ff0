#pragma once

#include "compute/core/math/vec.hpp"

namespace warpglass {

template <class T>
WG_HOST_DEVICE Vector3<T> absolute(Vector3<T> a) {
  return {std::abs(a.x), std::abs(a.y), std::abs(a.z)};
}

template <class T>
WG_HOST_DEVICE constexpr Vector3<T> component_min(Vector3<T> a, Vector3<T> b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}

template <class T>
WG_HOST_DEVICE constexpr Vector3<T> component_max(Vector3<T> a, Vector3<T> b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}

/// A dot product, plus `start`, with explicit FMAs so that it rounds the same wherever it is inlined. nvcc
/// could otherwise fuse different pairs for each corner of a triangle, and open cracks at shared vertices.
template <class T>
WG_HOST_DEVICE T fma_dot(Vector3<T> a, Vector3<T> b, T start = 0) {
#ifdef __CUDA_ARCH__
  return fma(a.x, b.x, fma(a.y, b.y, fma(a.z, b.z, start)));
#else
  return a.x * b.x + (a.y * b.y + (a.z * b.z + start));
#endif
}

/// An affine transform: the three columns of its matrix, and a translation.
template <class T>
struct Affine {
  Vector3<T> x{1, 0, 0};
  Vector3<T> y{0, 1, 0};
  Vector3<T> z{0, 0, 1};
  Vector3<T> shift;

  static Affine shifting(Vector3<T> by) { return {.shift = by}; }
  static Affine scaling(Vector3<T> by) { return {{by.x, 0, 0}, {0, by.y, 0}, {0, 0, by.z}, {}}; }

  WG_HOST_DEVICE Vector3<T> vector(Vector3<T> v) const { return v.x * x + v.y * y + v.z * z; }

  WG_HOST_DEVICE Vector3<T> point(Vector3<T> p) const {
    return {fma_dot(p, {x.x, y.x, z.x}, shift.x), fma_dot(p, {x.y, y.y, z.y}, shift.y),
            fma_dot(p, {x.z, y.z, z.z}, shift.z)};
  }

  WG_HOST_DEVICE T determinant() const { return dot(x, cross(y, z)); }

  /// The cofactor matrix (the inverse transpose times the determinant) applied to a normal.
  WG_HOST_DEVICE Vector3<T> cofactors(Vector3<T> n) const {
    return n.x * cross(y, z) + n.y * cross(z, x) + n.z * cross(x, y);
  }

  /// The composition that applies `first`, and then this transform.
  Affine operator*(const Affine& first) const {
    return {vector(first.x), vector(first.y), vector(first.z), point(first.shift)};
  }

  template <class U>
  Affine<U> as() const {
    return {x.template as<U>(), y.template as<U>(), z.template as<U>(), shift.template as<U>()};
  }

  bool operator==(const Affine&) const = default;
};

/// A rotation about x, then y, then z.
Affine<double> euler_rotation(Vec3d degrees);

Affine<double> inverse(const Affine<double>& map);

/// An axis-aligned bounding box. It starts empty.
template <class T>
struct Bounds {
  static constexpr T far =
      static_cast<T>(T{1} / 2 == 0 ? 1e9F : 1e30F);  // integers must not overflow in `size`

  Vector3<T> low{far, far, far};
  Vector3<T> high{-far, -far, -far};

  WG_HOST_DEVICE bool is_empty() const { return low.x > high.x; }
  WG_HOST_DEVICE Vector3<T> center() const { return T{0.5} * (low + high); }
  WG_HOST_DEVICE Vector3<T> size() const { return high - low; }
  WG_HOST_DEVICE double volume() const { return 1.0 * size().x * size().y * size().z; }
  WG_HOST_DEVICE Bounds with(Vector3<T> point) const {
    return {component_min(low, point), component_max(high, point)};
  }
  WG_HOST_DEVICE Bounds with(const Bounds& other) const {
    return {component_min(low, other.low), component_max(high, other.high)};
  }
  WG_HOST_DEVICE Bounds grown(T by) const {
    return {low - Vector3<T>{by, by, by}, high + Vector3<T>{by, by, by}};
  }

  /// The largest absolute coordinate of any corner.
  WG_HOST_DEVICE T reach() const { return max_component(component_max(absolute(low), absolute(high))); }

  WG_HOST_DEVICE T half_area() const {
    const Vector3<T> sides = size();
    return fma_dot(sides, {sides.y, sides.z, sides.x});
  }

  /// The bounding box of this box after a transform. The box must not be empty.
  WG_HOST_DEVICE Bounds moved(const Affine<T>& map) const {
    const Vector3<T> half = T{0.5} * size();
    const Vector3<T> spread = half.x * absolute(map.x) + half.y * absolute(map.y) + half.z * absolute(map.z);
    return {map.point(center()) - spread, map.point(center()) + spread};
  }

  template <class U>
  Bounds<U> as() const {
    return {low.template as<U>(), high.template as<U>()};
  }
};

}  // namespace warpglass
