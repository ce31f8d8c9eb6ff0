// glTF 2: poses a scene's nodes, and reads the meshes, materials, cameras and lights that they use.

#include <fmt/format.h>

#include <numeric>

#include "compute/io/model/gltf_clip.hpp"
#include "compute/io/model/gltf_deformer.hpp"
#include "compute/io/model/gltf_fixtures.hpp"
#include "compute/io/model/readers.hpp"

namespace warpglass {
namespace {

class GltfScene {
 public:
  using Json = nlohmann::json;

  GltfScene(GltfDocument& document, Model& model)
      : document_(document), root_(document.root()), model_(model) {}

  void read(const ModelPose& pose) {
    list_what_is_ignored();
    model_.is_animated = !GltfDocument::member(root_, "animations").empty();
    nodes_ = read_gltf_nodes(document_);
    const GltfClip clip(document_, nodes_, pose.animation);
    clip.pose(pose.time, nodes_);
    placements_ = global_transforms(nodes_);
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].json->contains("mesh")) {
        add_mesh_of(node);
      }
    }

    // Cameras are numbered in the order of the file's nodes.
    std::vector<std::size_t> order(nodes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t node) { return nodes_[node].index; });
    for (const std::size_t node : order) {
      read_gltf_fixtures(document_, *nodes_[node].json, placements_[node], model_);
    }
  }

 private:
  void list_what_is_ignored() {
    for (const Json& name : GltfDocument::member(root_, "extensionsUsed")) {
      if (std::ranges::find(gltf_extensions, name.get<std::string>()) == gltf_extensions.end()) {
        model_.note("ignored the extension " + name.get<std::string>());
      }
    }
  }

  void add_mesh_of(std::size_t node) {
    constexpr std::size_t max_parts = 20'000'000;
    const Json& json = *nodes_[node].json;
    const std::vector<Affine<double>> instances = read_gltf_instances(document_, json);
    for (const Json& primitive : document_.item("meshes", json.at("mesh")).at("primitives")) {
      if (!has_triangles(primitive)) {
        model_.note("ignored lines and points");
        continue;
      }
      if (!primitive.at("attributes").contains("POSITION")) {
        continue;
      }
      if (model_.parts.size() + instances.size() > max_parts) {
        document_.fail(fmt::format("it has more than {} instances", max_parts));
      }
      const std::optional<int> deformed = deformed_mesh(node, primitive);
      const int mesh = deformed ? *deformed : rigid_mesh(json.at("mesh"), primitive);
      // A deformed mesh is already in the scene's space.
      const Affine<double> to_node =
          deformed && instances.size() > 1 ? inverse(placements_[node]) : Affine<double>{};
      for (const Affine<double>& instance : instances) {
        model_.parts.push_back({mesh, deformed && instances.size() == 1
                                          ? Affine<double>{}
                                          : placements_[node] * instance * to_node});
      }
    }
  }

  std::optional<int> deformed_mesh(std::size_t node, const Json& primitive) {
    if (!primitive.contains("targets") && !nodes_[node].json->contains("skin")) {
      return std::nullopt;
    }
    try {
      return add_mesh(GltfDeformer(document_, nodes_, node, primitive).posed(nodes_, placements_), primitive);
    } catch (const InputError& error) {
      model_.note("ignored a skin or morph targets: " + error.diagnostics().front().cause);
      return std::nullopt;
    }
  }

  /// Nodes that name one mesh share its primitives.
  int rigid_mesh(const Json& index, const Json& primitive) {
    const auto [known, is_new] = primitives_.try_emplace(&primitive);
    if (is_new) {
      known->second =
          add_mesh(read_gltf_primitive(document_, primitive, "mesh " + index.dump(), false), primitive);
    }
    return known->second;
  }

  int add_mesh(GltfPrimitive given, const Json& primitive) {
    ModelMesh mesh = interleaved(given.mesh);
    mesh.material = material_of(primitive);

    // Exporters write attributes that the material never reads.
    const ModelMaterial& material = model_.materials[mesh.material];
    const bool needs_tangents = material.normal_map.image >= 0 ||
                                material.layer_maps[MaterialLayers::clearcoat_normal_map].image >= 0;
    const bool needs_alpha =
        material.blends &&
        std::ranges::any_of(given.extras, [](const VertexExtras& each) { return each.alpha < 1; });
    const bool needs_second_set = material.color_map.uses_second_set ||
                                  material.emission_map.uses_second_set ||
                                  material.metal_rough_map.uses_second_set ||
                                  std::ranges::any_of(material.layer_maps, &TextureUse::uses_second_set);
    if (needs_tangents || needs_alpha || needs_second_set) {
      mesh.extras = std::move(given.extras);
    }
    model_.meshes.push_back(std::move(mesh));
    return static_cast<int>(model_.meshes.size()) - 1;
  }

  int material_of(const Json& primitive) {
    const Json* material =
        primitive.contains("material") ? &document_.item("materials", primitive.at("material")) : nullptr;
    const auto [known, is_new] = materials_.try_emplace(material, model_.materials.size());
    if (is_new) {
      model_.materials.push_back(
          read_gltf_material(document_, material != nullptr ? *material : Json::object(), model_));
    }
    return known->second;
  }

  GltfDocument& document_;
  const Json& root_;
  Model& model_;
  std::vector<GltfNode> nodes_;
  std::vector<Affine<double>> placements_;
  std::map<const Json*, int> primitives_;
  std::map<const Json*, int> materials_;
};

}  // namespace

Model read_gltf(const std::string& path, const ModelPose& pose) try {
  Model model;
  GltfDocument document(path, model);
  GltfScene(document, model).read(pose);
  return model;
} catch (const nlohmann::json::exception& error) {
  throw invalid_gltf(path, error);
}

}  // namespace warpglass
