#include "compute/core/math/affine.hpp"

#include <Eigen/Geometry>

#include "compute/core/math/eigen.hpp"

namespace warpglass {

Affine<double> euler_rotation(Vec3d degrees) {
  const auto about = [&](int axis) -> Eigen::Matrix3d {
    return Eigen::AngleAxisd(pi / 180 * degrees[axis], Eigen::Vector3d::Unit(axis)).toRotationMatrix();
  };
  return to_affine(about(2) * about(1) * about(0), Eigen::Vector3d::Zero());
}

Affine<double> inverse(const Affine<double>& map) {
  const Eigen::Matrix3d linear = from_columns(map.x, map.y, map.z).inverse();
  return to_affine(linear, -linear * to_eigen(map.shift));
}

}  // namespace warpglass
