#pragma once

#include <vector>

#include "compute/raytracer/shading/sampler.hpp"

namespace warpglass::raytracer {

#include "compute/raytracer/shading/light_tree.inl"

struct LightTree {
  const LightNode* nodes = nullptr;
  int root = -1;  ///< As a LightCluster's link.
  int leaves = 0;
};

/// A light, as the tree sees it.
struct LightBounds {
  Bounds<float> bounds;
  Vec3 normal;  ///< Zero unless it is flat.
  double power = 0;
  int id = 0;  ///< The caller's own.
};

struct BuiltLightTree {
  std::vector<LightNode> nodes;
  int root = -1;
};

/// Sorts the lights into the order of the tree's leaves.
BuiltLightTree build_light_tree(std::vector<LightBounds>& lights);

}  // namespace warpglass::raytracer
