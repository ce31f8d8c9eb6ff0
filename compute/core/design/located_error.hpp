#pragma once

#include "compute/core/design/shapes.hpp"
#include "compute/core/errors.hpp"

namespace warpglass {

/// An error in a scene's geometry, with the points at fault, which the window marks.
class LocatedError : public InputError {
 public:
  LocatedError(const Diagnostic& diagnostic, std::vector<Vec3d> points)
      : InputError({diagnostic}), points_(std::move(points)) {}

  const std::vector<Vec3d>& points() const { return points_; }

 private:
  std::vector<Vec3d> points_;
};

/// Dots at an error's points, or at an even sample of many, in a size that suits the scene. The first is
/// larger.
std::vector<SceneShape> error_markers(const std::vector<Vec3d>& points, const Bounds<double>& scene);

}  // namespace warpglass
