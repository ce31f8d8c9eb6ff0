#include "compute/io/model/gltf_deformer.hpp"

#include <fmt/format.h>

#include "compute/io/model/gltf_accessor.hpp"

namespace warpglass {

GltfDeformer::GltfDeformer(const GltfDocument& document, const std::vector<GltfNode>& nodes, std::size_t node,
                           const nlohmann::json& primitive)
    : node_(node),
      name_("mesh " + nodes[node].json->at("mesh").dump()),
      given_(read_gltf_primitive(document, primitive, name_, nodes[node].json->contains("skin"))) {
  const nlohmann::json& json = *nodes[node].json;
  default_weights_ = document.item("meshes", json.at("mesh")).value("weights", std::vector<double>());
  for (const nlohmann::json& target : GltfDocument::member(primitive, "targets")) {
    position_targets_.push_back(read_target(document, target, "POSITION"));
    normal_targets_.push_back(read_target(document, target, "NORMAL"));
    tangent_targets_.push_back(read_target(document, target, "TANGENT"));
  }
  if (!given_.weights.empty()) {
    read_skin(document, nodes, document.item("skins", json.at("skin")));
  }
}

std::vector<double> GltfDeformer::read_target(const GltfDocument& document, const nlohmann::json& target,
                                              const char* attribute) const {
  if (!target.contains(attribute)) {
    return {};
  }
  std::vector<double> shifts = read_scaled_accessor(document, target.at(attribute), 3);
  if (shifts.size() != 3 * given_.mesh.vertices.size()) {
    document.fail(name_ + ": a morph target has the wrong count");
  }
  return shifts;
}

void GltfDeformer::read_skin(const GltfDocument& document, const std::vector<GltfNode>& nodes,
                             const nlohmann::json& skin) {
  constexpr std::size_t matrix_numbers = 16;
  for (const nlohmann::json& joint : skin.at("joints")) {
    const auto node = std::ranges::find(nodes, joint.get<std::size_t>(), &GltfNode::index);
    if (node == nodes.end()) {
      document.fail(fmt::format("{}: its skin's joint, node {}, is not in the scene", name_, joint.dump()));
    }
    joints_.push_back(node - nodes.begin());
  }
  if (const int last = std::ranges::max(given_.weights, {}, &JointWeight::joint).joint;
      last >= std::ssize(joints_)) {
    document.fail(
        fmt::format("{}: a vertex names joint {}, and its skin has {}", name_, last, joints_.size()));
  }
  inverse_binds_.resize(joints_.size());
  if (skin.contains("inverseBindMatrices")) {
    const std::vector<double> numbers =
        read_accessor(document, skin.at("inverseBindMatrices"), matrix_numbers);
    if (numbers.size() < matrix_numbers * joints_.size()) {
      document.fail(name_ + ": its skin has fewer inverse bind matrices than joints");
    }
    for (std::size_t joint = 0; joint < joints_.size(); ++joint) {
      inverse_binds_[joint] = affine_from_columns(&numbers[matrix_numbers * joint]);
    }
  }
}

Vec3d GltfDeformer::morph_shift(const Targets& targets, const std::vector<GltfNode>& nodes,
                                std::size_t vertex) const {
  const std::vector<double>& weights = nodes[node_].weights.empty() ? default_weights_ : nodes[node_].weights;
  Vec3d sum;
  for (std::size_t target = 0; target < std::min(targets.size(), weights.size()); ++target) {
    if (weights[target] != 0 && !targets[target].empty()) {
      const double* shift = &targets[target][3 * vertex];
      sum += weights[target] * Vec3d{shift[0], shift[1], shift[2]};
    }
  }
  return sum;
}

/// Linear blend skinning. A skinned vertex ignores its own node's transform.
std::vector<Affine<double>> GltfDeformer::vertex_transforms(
    const std::vector<Affine<double>>& transforms) const {
  std::vector<Affine<double>> skinning(joints_.size());
  for (std::size_t joint = 0; joint < joints_.size(); ++joint) {
    skinning[joint] = transforms[joints_[joint]] * inverse_binds_[joint];
  }
  std::vector<Affine<double>> blends(given_.mesh.vertices.size(), transforms[node_]);
  std::vector<double> totals(blends.size());
  for (const auto& [vertex, joint, weight] : given_.weights) {
    const double share = weight / (totals[vertex] += weight);
    for (const auto column :
         {&Affine<double>::x, &Affine<double>::y, &Affine<double>::z, &Affine<double>::shift}) {
      blends[vertex].*column = (1 - share) * blends[vertex].*column + share * skinning[joint].*column;
    }
  }
  return blends;
}

std::vector<Vec3d> GltfDeformer::positions(const std::vector<GltfNode>& nodes,
                                           const std::vector<Affine<double>>& transforms) const {
  return deformed_vertices(nodes, vertex_transforms(transforms));
}

std::vector<Vec3d> GltfDeformer::deformed_vertices(const std::vector<GltfNode>& nodes,
                                                   const std::vector<Affine<double>>& blends) const {
  std::vector<Vec3d> places = given_.mesh.vertices;
  for (std::size_t i = 0; i < places.size(); ++i) {
    places[i] = blends[i].point(places[i] + morph_shift(position_targets_, nodes, i));
  }
  return places;
}

GltfPrimitive GltfDeformer::posed(const std::vector<GltfNode>& nodes,
                                  const std::vector<Affine<double>>& transforms) const {
  GltfPrimitive result = given_;
  const std::vector<Affine<double>> blends = vertex_transforms(transforms);
  result.mesh.vertices = deformed_vertices(nodes, blends);
  const auto mirroring = [&](std::size_t vertex) { return blends[vertex].determinant() < 0 ? -1.0F : 1.0F; };
  for (std::size_t i = 0; i < result.mesh.normals.size(); ++i) {
    Vec3& normal = result.mesh.normals[i];
    normal = mirroring(i) *
             normalized(blends[i].cofactors(normal.as<double>() + morph_shift(normal_targets_, nodes, i)))
                 .as<float>();
  }
  for (std::size_t i = 0; i < result.extras.size(); ++i) {
    Vec3& tangent = result.extras[i].tangent;
    tangent = normalized(blends[i].vector(tangent.as<double>() + morph_shift(tangent_targets_, nodes, i)))
                  .as<float>();
    result.extras[i].handedness *= mirroring(i);
  }
  for (auto* triangles : {&result.mesh.triangles, &result.mesh.triangle_uvs, &result.mesh.triangle_normals}) {
    for (Vec3i& corners : *triangles) {
      corners = mirroring(corners.x) < 0 ? Vec3i{corners.x, corners.z, corners.y} : corners;
    }
  }
  return result;
}

}  // namespace warpglass
