#pragma once

#include <optional>

#include "compute/cloth/setup/layout.hpp"
#include "compute/cloth/view/display_kernels.hpp"
#include "compute/cloth/view/view.hpp"

namespace warpglass::cloth {

/// Draws a pose, computes the quantities that colour it, and picks the node under the cursor.
class Display {
 public:
  /// The world must outlive this.
  Display(const ClothSpec& spec, const MeshLayout& layout, const World& world, Queue& queue);

  const std::shared_ptr<const MeshTopology>& topology() const { return topology_; }
  const BoundingSphere& bounds() const { return bounds_; }
  MeshView view(const Entry& view) const { return mesh_view(view, bounds_); }

  /// Writes the vertices to `target`. The notes that it returns have no caption.
  FrameNotes draw(Pose pose, const Entry& view, MeshVertex* target);

  /// Fills `values` for the bodies' nodes, and returns the largest.
  float measure(Pose pose, Coloring quantity);
  const Buffer<float>& values() const { return values_; }

  /// The nearest corner of the face that is seen at a point, or nothing if that face is a collider's.
  std::optional<int> node_at(Pose pose, const Camera& camera, PicturePoint point);

 private:
  Stage per_node(const char* name, double bytes, double flops) const;

  Queue& queue_;
  const World& world_;
  BoundingSphere bounds_;
  std::shared_ptr<const MeshTopology> topology_;
  Buffer<Rgba> colors_;
  Buffer<Rgba> color_map_;
  Buffer<ColliderVertex> collider_vertices_;
  Buffer<StrainAndStress> strains_and_stresses_;
  Buffer<float> values_;
};

}  // namespace warpglass::cloth
