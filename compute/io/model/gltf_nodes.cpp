#include "compute/io/model/gltf_nodes.hpp"

#include <fmt/format.h>

#include <Eigen/Geometry>
#include <set>

#include "compute/core/math/eigen.hpp"

namespace warpglass {
namespace {

using Json = nlohmann::json;

/// The scene's root nodes or, without a scene, every node that has no parent.
Json top_nodes(const GltfDocument& document) {
  const Json& root = document.root();
  if (!GltfDocument::member(root, "scenes").empty()) {
    return GltfDocument::member(document.item("scenes", root.value("scene", Json(0U))), "nodes");
  }
  std::set<Json> children;
  for (const Json& node : GltfDocument::member(root, "nodes")) {
    const Json& own = GltfDocument::member(node, "children");
    children.insert(own.begin(), own.end());
  }
  Json tops = Json::array();
  for (std::size_t i = 0; i < GltfDocument::member(root, "nodes").size(); ++i) {
    if (!children.contains(i)) {
      tops.push_back(i);
    }
  }
  return tops;
}

GltfNode read_node(const Json& json, std::size_t index, int parent) {
  const auto property = [&](const char* key, const auto& initial) {
    const auto values = json.value(key, initial);
    return std::vector<double>(values.begin(), values.end());
  };
  GltfNode node{&json,
                index,
                parent,
                property("translation", std::array{0.0, 0.0, 0.0}),
                property("rotation", std::array{0.0, 0.0, 0.0, 1.0}),
                property("scale", std::array{1.0, 1.0, 1.0}),
                property("weights", std::vector<double>())};
  if (json.contains("matrix")) {
    node.matrix = affine_from_columns(json.at("matrix").get<std::array<double, 16>>().data());
  }
  return node;
}

}  // namespace

Affine<double> local_transform(const GltfNode& node) {
  if (node.matrix) {
    return *node.matrix;
  }
  const Eigen::Matrix3d rotation = Eigen::Quaterniond(node.rotation.data()).normalized().toRotationMatrix();
  return to_affine(rotation * Eigen::Vector3d(node.scale.data()).asDiagonal(),
                   Eigen::Vector3d(node.translation.data()));
}

std::vector<GltfNode> read_gltf_nodes(const GltfDocument& document) {
  std::vector<std::pair<Json, int>> waiting;
  for (const Json& index : top_nodes(document)) {
    waiting.emplace_back(index, -1);
  }
  std::vector<GltfNode> nodes;
  std::set<Json> seen;
  while (!waiting.empty()) {
    const auto [index, parent] = waiting.back();
    waiting.pop_back();
    const Json& node = document.item("nodes", index);
    if (!seen.insert(index).second) {
      document.fail(fmt::format("node {} has two parents, or is its own ancestor", index.dump()));
    }
    for (const Json& child : GltfDocument::member(node, "children")) {
      waiting.emplace_back(child, static_cast<int>(nodes.size()));
    }
    nodes.push_back(read_node(node, index.get<std::size_t>(), parent));
  }
  return nodes;
}

std::vector<Affine<double>> global_transforms(const std::vector<GltfNode>& nodes) {
  std::vector<Affine<double>> transforms;
  transforms.reserve(nodes.size());
  for (const GltfNode& node : nodes) {
    transforms.push_back((node.parent < 0 ? Affine<double>{} : transforms[node.parent]) *
                         local_transform(node));
  }
  return transforms;
}

}  // namespace warpglass
