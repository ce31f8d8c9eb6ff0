#pragma once

#include "compute/core/design/shapes.hpp"
#include "compute/core/scene/scene.hpp"

namespace warpglass {

/// The colours of symbols, which mean the same in every simulation.
inline constexpr Rgba source_color{235, 64, 52};
inline constexpr Rgba monitor_color{46, 190, 110};
inline constexpr Rgba light_color{245, 200, 60};
inline constexpr Rgba guide_color{120, 140, 175};

inline constexpr std::size_t max_shapes = 200'000;

/// Collects a scene's shapes. Symbols are sized at the end, to suit the whole scene.
class GeometryBuilder {
 public:
  GeometryBuilder(const Scene& scene, int up_axis);

  /// Calls `draw` for each item of a section, but for those that are hidden or have a wrong value. It may
  /// throw InputError.
  void for_each(std::string_view section, const std::function<void(const Entry&)>& draw);

  /// True once there are `max_shapes`. Further shapes are dropped.
  bool is_full() const { return geometry_.shapes.size() >= max_shapes; }

  void mesh(const SharedMesh& mesh, const Affine<double>& placement, Rgba color);
  void box(const Bounds<double>& box, Rgba color);
  void sphere(Vec3d center, double radius, Rgba color);
  /// One that is too thin to see is drawn thicker.
  void cylinder(Vec3d from, Vec3d to, double radius, Rgba color);
  /// A box's edges, which count toward the scene's size only if it has no solids.
  void outline(const Bounds<double>& box, Rgba color);
  /// A box that may be endless, and is drawn only near the scene. `only_outline` leaves out its faces.
  void region(const Bounds<double>& box, Rgba color, bool only_outline);
  void plane(Vec3d point, Vec3d normal, Rgba color);

  void dot(Vec3d point, Rgba color);
  void line(Vec3d from, Vec3d to, Rgba color);
  void arrow(Vec3d from, Vec3d to, Rgba color);
  /// An arrow of a standard length through a point.
  void direction(Vec3d point, Vec3d direction, Rgba color);
  /// An arrow from outside the scene toward its middle, with a shorter one across it unless `across` is zero.
  void incoming(Vec3d direction, Vec3d across, Rgba color);
  void camera(const Camera& camera, double aspect, Rgba color);

  SceneGeometry finish() &&;

 private:
  using Role = SceneShape::Role;

  void add(const SharedMesh& mesh, const Affine<double>& placement, Rgba color, Role role,
           const Bounds<double>& bounds);
  void add_arrow(Vec3d from, Vec3d to, Rgba color, const Bounds<double>& bounds);
  /// Puts off drawing until the scene's size is known. `bounds` counts toward that.
  void defer(const Bounds<double>& bounds, std::function<void()> draw);

  const Scene& scene_;
  SceneGeometry geometry_;
  Bounds<double> outlines_;
  bool has_rods_ = false;
  double radius_ = 0;  ///< Half the scene's diagonal, once `finish` has begun.
  std::string item_;
  std::vector<std::pair<std::string, std::function<void()>>> deferred_;
};

}  // namespace warpglass
