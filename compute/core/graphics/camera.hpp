#pragma once

#include "compute/core/math/vec.hpp"

namespace warpglass {

/// Normalized picture coordinates: from the centre, in half heights, with x to the right and y up.
struct PicturePoint {
  double x = 0;
  double y = 0;
};

/// The pixel that holds a point. It may lie outside the picture.
struct PixelIndex {
  int column;
  int row;

  PixelIndex(PicturePoint point, int width, int height)
      : column(static_cast<int>(std::floor(clamped(0.5 * (width + point.x * height), -1.0, 1.0 * width)))),
        row(static_cast<int>(std::floor(clamped(0.5 * height * (1 - point.y), -1.0, 1.0 * height)))) {}

  bool inside(int width, int height) const {
    return column >= 0 && column < width && row >= 0 && row < height;
  }
};

/// A right-handed pinhole camera.
struct Camera {
  Vec3 position;
  Vec3 right{1, 0, 0};
  Vec3 up{0, 1, 0};
  Vec3 forward{0, 0, -1};
  float tan_half_fov = 1;  ///< The tangent of half the vertical field of view.

  static Camera looking(Vec3d from, Vec3d at, Vec3d up, double fov_degrees) {
    const Vec3d forward = normalized(at - from);
    const Vec3d right = normalized(cross(forward, up));
    return {from.as<float>(), right.as<float>(), cross(right, forward).as<float>(), forward.as<float>(),
            static_cast<float>(std::tan(fov_degrees * pi / 360))};
  }

  /// The unit direction of the ray through a PicturePoint's x and y.
  WG_HOST_DEVICE Vec3 direction(float x, float y) const {
    return normalized(forward + tan_half_fov * (x * right + y * up));
  }
};

}  // namespace warpglass
