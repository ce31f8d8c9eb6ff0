#pragma once

#include "compute/core/math/matrix3.hpp"

namespace warpglass {

/// A symmetric 3×3 matrix, in Voigt's order.
template <class T>
struct alignas(8) SymmetricMatrix3 {
  Vector3<T> diagonal;
  Vector3<T> off_diagonal;  ///< yz, zx and xy.

  WG_HOST_DEVICE static SymmetricMatrix3 identity(T scale) { return {{scale, scale, scale}, {}}; }

  /// scale · a aᵀ
  WG_HOST_DEVICE static SymmetricMatrix3 along(Vector3<T> a, T scale) {
    return {scale * (a * a), scale * Vector3<T>{a.y * a.z, a.z * a.x, a.x * a.y}};
  }

  /// (m + mᵀ) / 2
  WG_HOST_DEVICE static SymmetricMatrix3 part_of(const Matrix3& m) {
    return {{m.x.x, m.y.y, m.z.z}, T{0.5} * Vector3<T>{m.y.z + m.z.y, m.z.x + m.x.z, m.x.y + m.y.x}};
  }

  WG_HOST_DEVICE Matrix3 full() const {
    return {{diagonal.x, off_diagonal.z, off_diagonal.y},
            {off_diagonal.z, diagonal.y, off_diagonal.x},
            {off_diagonal.y, off_diagonal.x, diagonal.z}};
  }

  WG_HOST_DEVICE T at(int row, int column) const {
    return row == column ? diagonal[row] : off_diagonal[3 - row - column];
  }
  WG_HOST_DEVICE T trace() const { return diagonal.x + diagonal.y + diagonal.z; }
};

using Symmetric3 = SymmetricMatrix3<float>;
using Symmetric3d = SymmetricMatrix3<double>;

template <class T>
WG_HOST_DEVICE SymmetricMatrix3<T> operator+(const SymmetricMatrix3<T>& a, const SymmetricMatrix3<T>& b) {
  return {a.diagonal + b.diagonal, a.off_diagonal + b.off_diagonal};
}

template <class T>
WG_HOST_DEVICE SymmetricMatrix3<T> operator*(std::type_identity_t<T> scale, const SymmetricMatrix3<T>& m) {
  return {scale * m.diagonal, scale * m.off_diagonal};
}

WG_HOST_DEVICE inline Vec3 operator*(const Symmetric3& m, Vec3 v) {
  return m.full() * v;
}

}  // namespace warpglass
