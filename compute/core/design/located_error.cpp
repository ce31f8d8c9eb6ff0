#include "compute/core/design/located_error.hpp"

namespace warpglass {

std::vector<SceneShape> error_markers(const std::vector<Vec3d>& points, const Bounds<double>& scene) {
  constexpr std::size_t max_markers = 200;
  constexpr Rgba error_color{255, 0, 200};
  std::vector<SceneShape> markers;
  for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / max_markers) {
    const double radius = (i == 0 ? 0.01 : 0.004) * length(scene.size());
    markers.push_back(
        {.mesh = unit_sphere(true),
         .placement = Affine<double>::shifting(points[i]) * Affine<double>::scaling({radius, radius, radius}),
         .color = error_color,
         .role = SceneShape::Role::marker,
         .bounds = {points[i], points[i]}});
  }
  return markers;
}

}  // namespace warpglass
