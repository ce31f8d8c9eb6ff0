#pragma once

#include <QMatrix4x4>
#include <QVector4D>

#include "compute/core/design/picking.hpp"
#include "widgets/geometry/orbit_camera.hpp"
#include "widgets/viewport/gl_helpers.hpp"

namespace warpglass {

/// The coordinates that OpenGL gets. The scene fills about a unit ball in them, so floats are precise enough
/// wherever it lies.
struct GlSpace {
  Vec3d origin;
  double unit = 1;
  double reach = 1;  ///< How far from the origin anything is drawn, in metres.

  QVector3D point(Vec3d place) const { return vector(place - origin); }
  QVector3D vector(Vec3d step) const { return toQt((step / unit).as<float>()); }

  /// A placement in the scene as one in these coordinates.
  Affine<double> placing(const Affine<double>& placement) const {
    return Affine<double>::scaling(Vec3d{1, 1, 1} / unit) * Affine<double>::shifting(-origin) * placement;
  }

  QMatrix4x4 toClip(const OrbitCamera& camera) const {
    const auto row = [&](Vec3d axis, double half, Vec3d middle) {
      return QVector4D(toQt((unit / half * axis).as<float>()),
                       static_cast<float>(dot(origin - middle, axis) / half));
    };
    const QSizeF half = 0.5 * camera.metresPerPixel() * camera.screen();
    QMatrix4x4 matrix;
    matrix.setRow(0, row(camera.right(), half.width(), camera.target()));
    matrix.setRow(1, row(camera.up(), half.height(), camera.target()));
    matrix.setRow(2, row(-camera.toEye(), 2 * reach, origin));
    return matrix;
  }

  /// The plane whose product with a hidden point is positive. It is zero for no cut.
  QVector4D plane(const std::optional<CuttingPlane>& cut) const {
    if (!cut) {
      return {};
    }
    // A face that lies in the plane stays.
    const float sign = cut->is_flipped ? -1 : 1;
    const auto offset = static_cast<float>((origin[cut->axis] - cut->position) / unit);
    return {sign * toQt(unit_vector<float>(cut->axis)), sign * offset - 1e-5F};
  }
};

}  // namespace warpglass
