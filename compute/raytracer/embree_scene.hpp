#pragma once

#include <embree3/rtcore.h>

#include <span>
#include <vector>

#include "compute/core/owner.hpp"
#include "compute/raytracer/lanes/shader.hpp"
#include "compute/raytracer/layout.hpp"

namespace warpglass::raytracer {

/// A layout's BVH on the CPU, in Embree's robust mode.
class EmbreeScene {
 public:
  /// `scenery` is the same layout, and must stay where it is.
  EmbreeScene(const Layout& layout, const Scenery& scenery);

  void find_nearest(std::span<const Segment> segments, Contact* contacts) const;

  /// Embree is watertight along edges, but a ray within rounding of a vertex can slip by. This casts a second
  /// one a hair aside, and takes what that meets if it is clearly nearer.
  void close_pinholes(std::span<const Segment> segments, Contact* contacts) const;

  void drop_blocked(std::vector<Connection>& connections) const;

 private:
  using SceneOwner = Owner<RTCSceneTy, rtcReleaseScene>;
  struct Query;

  /// An instance's triangles among those of the top scene.
  struct Run {
    int first_triangle;
    int owner;
  };

  /// Returns whether they are few enough to stay out of the BVH.
  bool take_loose_triangles(const Layout& layout);

  SceneOwner new_scene() const;
  void add_triangles(RTCScene scene, const std::vector<const Part*>& parts, bool in_world) const;
  void add_spheres(const Layout& layout);
  void add_placement(const Part& part, RTCScene mesh, unsigned id);

  /// The instance and triangle behind one of Embree's hits.
  std::pair<int, int> triangle_of(unsigned placement, unsigned primitive) const;

  static void bound_sphere(const RTCBoundsFunctionArguments* arguments);
  static void meet_sphere(const RTCIntersectFunctionNArguments* arguments);
  static void shade_by_sphere(const RTCOccludedFunctionNArguments* arguments);
  static void skip_cutouts(const RTCFilterFunctionNArguments* arguments);

  const Scenery& scenery_;
  Owner<RTCDeviceTy, rtcReleaseDevice> device_;
  SceneOwner top_;  ///< Null if there is nothing in it.
  LooseTriangles loose_;
  std::vector<Run> runs_;
  std::vector<int> owner_of_placement_;
};

}  // namespace warpglass::raytracer
