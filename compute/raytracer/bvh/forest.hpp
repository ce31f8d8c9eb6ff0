#pragma once

#include "compute/raytracer/bvh/builder.hpp"
#include "compute/raytracer/layout.hpp"

namespace warpglass::raytracer {

/// The trees of a layout: one for each mesh that it shares, and one over all.
class BuiltForest {
 public:
  BuiltForest() = default;

  /// `scenery` is the same layout, on the queue's back end.
  BuiltForest(Queue& queue, const Layout& layout, const Scenery& scenery);

  Forest forest(const Scenery& scenery) const {
    return {top_.tree(), placements_.data(), is_mixed_ || scenery.has_cutouts};
  }

  /// In all of its trees.
  std::size_t primitives() const;

 private:
  BuiltTree top_;
  std::vector<BuiltTree> shared_;
  Buffer<Placement> placements_;
  bool is_mixed_ = false;
};

}  // namespace warpglass::raytracer
