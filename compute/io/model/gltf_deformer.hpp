#pragma once

#include "compute/io/model/gltf_nodes.hpp"
#include "compute/io/model/gltf_primitive.hpp"

namespace warpglass {

/// One node's instance of a primitive, which morph targets and then a skin deform.
class GltfDeformer {
 public:
  GltfDeformer(const GltfDocument& document, const std::vector<GltfNode>& nodes, std::size_t node,
               const nlohmann::json& primitive);

  const Mesh& mesh() const { return given_.mesh; }

  /// Its vertices in the scene's space. `transforms` are the nodes' global ones.
  std::vector<Vec3d> positions(const std::vector<GltfNode>& nodes,
                               const std::vector<Affine<double>>& transforms) const;

  /// The same, with its normals and tangents.
  GltfPrimitive posed(const std::vector<GltfNode>& nodes,
                      const std::vector<Affine<double>>& transforms) const;

 private:
  /// For each morph target, three numbers for each vertex, or none.
  using Targets = std::vector<std::vector<double>>;

  std::vector<double> read_target(const GltfDocument& document, const nlohmann::json& target,
                                  const char* attribute) const;
  void read_skin(const GltfDocument& document, const std::vector<GltfNode>& nodes,
                 const nlohmann::json& skin);
  Vec3d morph_shift(const Targets& targets, const std::vector<GltfNode>& nodes, std::size_t vertex) const;
  std::vector<Affine<double>> vertex_transforms(const std::vector<Affine<double>>& transforms) const;
  std::vector<Vec3d> deformed_vertices(const std::vector<GltfNode>& nodes,
                                       const std::vector<Affine<double>>& blends) const;

  std::size_t node_;
  std::string name_;
  GltfPrimitive given_;
  std::vector<double> default_weights_;
  Targets position_targets_;
  Targets normal_targets_;
  Targets tangent_targets_;
  std::vector<std::size_t> joints_;
  std::vector<Affine<double>> inverse_binds_;
};

}  // namespace warpglass
