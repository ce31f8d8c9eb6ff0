#pragma once

#include <embree3/rtcore.h>

#include <span>
#include <vector>

#include "compute/core/owner.hpp"
#include "compute/raytracer/cpu/shader.hpp"
#include "compute/raytracer/scene/layout.hpp"

namespace warpglass::raytracer {

/// The scene's BVH on the CPU, in Embree's robust mode.
class EmbreeScene {
 public:
  /// `scene_data` is the same layout, and must not move.
  EmbreeScene(const SceneLayout& layout, const SceneData& scene_data);

  /// Rays that `are_coherent` go through the BVH in packets.
  void find_nearest(std::span<const Ray> rays, Hit* hits, bool are_coherent) const;

  /// Embree is watertight along edges, but a ray within rounding of a vertex can leak through. This casts a
  /// second, slightly offset ray, and takes its hit if that is clearly nearer.
  void close_pinholes(std::span<const Ray> rays, Hit* hits) const;

  void drop_blocked(std::vector<ShadowRay>& shadow_rays) const;

 private:
  using SceneOwner = Owner<RTCSceneTy, rtcReleaseScene>;
  struct Query;

  /// The range of an instance's triangles among those of the top-level scene.
  struct Run {
    int first_triangle;
    int owner;
  };

  /// Takes the triangles for brute-force testing, and returns true, if they are too few to need a BVH.
  bool take_loose_triangles(const SceneLayout& layout);

  SceneOwner new_scene() const;
  void add_triangles(RTCScene scene, const std::vector<const Part*>& parts, bool in_world) const;
  void add_spheres(const SceneLayout& layout);
  void add_placement(const Part& part, RTCScene mesh, unsigned id);

  /// The instance and triangle behind one of Embree's hits.
  std::pair<int, int> triangle_of(unsigned placement, unsigned primitive) const;

  static void bound_sphere(const RTCBoundsFunctionArguments* arguments);
  static void intersect_sphere(const RTCIntersectFunctionNArguments* arguments);
  static void shade_by_sphere(const RTCOccludedFunctionNArguments* arguments);
  static void skip_cutouts(const RTCFilterFunctionNArguments* arguments);

  const SceneData& scene_data_;
  Owner<RTCDeviceTy, rtcReleaseDevice> device_;
  SceneOwner top_;  ///< The top-level scene, or null if it is empty.
  bool has_callbacks_ = false;
  LooseTriangles loose_;
  std::vector<Run> runs_;
  std::vector<int> owner_of_placement_;
};

}  // namespace warpglass::raytracer
