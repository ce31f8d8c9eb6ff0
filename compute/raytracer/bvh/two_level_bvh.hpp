#pragma once

#include "compute/raytracer/bvh/builder.hpp"
#include "compute/raytracer/scene/layout.hpp"

namespace warpglass::raytracer {

/// Owns a two-level BVH: a bottom-level tree for each instanced mesh, and the top-level tree.
class BuiltBvh {
 public:
  BuiltBvh() = default;

  /// `scene_data` is the same layout, on the queue's back end.
  BuiltBvh(Queue& queue, const SceneLayout& layout, const SceneData& scene_data);

  TwoLevelBvh bvh(const SceneData& scene_data) const {
    return {top_.tree(), placements_.data(), is_mixed_ || scene_data.has_cutouts};
  }

  /// The number of primitives in all of its trees.
  std::size_t primitives() const;

 private:
  BuiltTree top_;
  std::vector<BuiltTree> shared_;
  Buffer<BvhInstance> placements_;
  bool is_mixed_ = false;
};

}  // namespace warpglass::raytracer
