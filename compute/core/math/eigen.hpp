#pragma once

// Conversions between our vectors and Eigen's. Eigen is slow to parse, so include this in sources only.

#include <Eigen/Core>

#include "compute/core/math/affine.hpp"

namespace warpglass {

template <class T>
Eigen::Vector3<T> to_eigen(Vector3<T> vector) {
  return {vector.x, vector.y, vector.z};
}

template <class Derived>
Vector3<typename Derived::Scalar> to_vec(const Eigen::MatrixBase<Derived>& vector) {
  return {vector(0), vector(1), vector(2)};
}

inline Eigen::Matrix3d from_columns(Vec3d x, Vec3d y, Vec3d z) {
  return Eigen::Matrix3d{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}};
}

inline Affine<double> to_affine(const Eigen::Matrix3d& linear, const Eigen::Vector3d& translation) {
  return {to_vec(linear.col(0)), to_vec(linear.col(1)), to_vec(linear.col(2)), to_vec(translation)};
}

}  // namespace warpglass
