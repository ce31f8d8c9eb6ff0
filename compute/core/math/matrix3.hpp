#pragma once

#include "compute/core/math/vec.hpp"

namespace warpglass {

/// A 3×3 matrix, stored by rows.
struct Matrix3 {
  Vec3 x;
  Vec3 y;
  Vec3 z;
};

WG_HOST_DEVICE inline Matrix3 scaled_identity(float scale) {
  return {{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}};
}

WG_HOST_DEVICE inline Matrix3 outer(Vec3 a, Vec3 b) {
  return {a.x * b, a.y * b, a.z * b};
}

WG_HOST_DEVICE inline Matrix3 transposed(const Matrix3& m) {
  return {{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

WG_HOST_DEVICE inline Matrix3 operator+(const Matrix3& a, const Matrix3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

WG_HOST_DEVICE inline Matrix3 operator-(const Matrix3& a, const Matrix3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

WG_HOST_DEVICE inline Matrix3 operator*(float scale, const Matrix3& m) {
  return {scale * m.x, scale * m.y, scale * m.z};
}

WG_HOST_DEVICE inline Vec3 operator*(const Matrix3& m, Vec3 v) {
  return {dot(m.x, v), dot(m.y, v), dot(m.z, v)};
}

WG_HOST_DEVICE inline float frobenius_norm(const Matrix3& m) {
  return std::sqrt(dot(m.x, m.x) + dot(m.y, m.y) + dot(m.z, m.z));
}

/// The inverse of a positive definite matrix. It is scaled first, or the determinant of tiny masses would
/// underflow.
WG_HOST_DEVICE inline Matrix3 inverse(const Matrix3& matrix) {
  const float scale = 1 / (matrix.x.x + matrix.y.y + matrix.z.z);
  const Matrix3 m = scale * matrix;
  const Matrix3 cofactors{cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)};
  return (scale / dot(m.x, cofactors.x)) * transposed(cofactors);
}

}  // namespace warpglass
