// glTF 2: walks a scene's nodes, and reads the meshes and materials that they use.

#include <fmt/format.h>

#include "compute/io/model/gltf_nodes.hpp"
#include "compute/io/model/gltf_primitive.hpp"
#include "compute/io/model/readers.hpp"

namespace warpglass {
namespace {

class GltfScene {
 public:
  using Json = nlohmann::json;

  GltfScene(GltfDocument& document, Model& model)
      : document_(document), root_(document.root()), model_(model) {}

  void read() {
    document_.require_readable_geometry();
    list_what_is_ignored();
    add_nodes();
  }

 private:
  void list_what_is_ignored() {
    for (const Json& name : GltfDocument::member(root_, "extensionsUsed")) {
      if (std::find(gltf_extensions.begin(), gltf_extensions.end(), name.get<std::string>()) ==
          gltf_extensions.end()) {
        model_.note(name == "KHR_materials_volume" ? "ignored the absorption of KHR_materials_volume"
                                                   : "ignored the extension " + name.get<std::string>());
      }
    }
    for (const char* key : {"animations", "skins", "cameras"}) {
      if (!GltfDocument::member(root_, key).empty()) {
        model_.note(fmt::format("ignored its {}", key));
      }
    }
  }

  void add_nodes() {
    const std::vector<GltfNode> nodes = read_gltf_nodes(document_);
    const std::vector<Affine<double>> placements = global_transforms(nodes);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i].json->contains("mesh")) {
        for (const int primitive : primitives_of(nodes[i].json->at("mesh"))) {
          model_.parts.push_back({primitive, placements[i]});
        }
      }
    }
  }

  /// The indices, among the model's meshes, of a glTF mesh's primitives. Nodes that name one mesh share them.
  const std::vector<int>& primitives_of(const Json& index) {
    const Json& mesh = document_.item("meshes", index);
    const auto [known, is_new] = primitives_.try_emplace(index.get<std::size_t>());
    if (!is_new) {
      return known->second;
    }
    for (const Json& primitive : mesh.at("primitives")) {
      if (!has_triangles(primitive)) {
        model_.note("ignored lines and points");
      } else if (primitive.at("attributes").contains("POSITION")) {
        known->second.push_back(static_cast<int>(model_.meshes.size()));
        model_.meshes.push_back(
            interleaved(read_gltf_primitive(document_, primitive, "mesh " + index.dump())));
        model_.meshes.back().material = material_of(primitive);
      }
      if (primitive.contains("targets")) {
        model_.note("ignored its morph targets");
      }
    }
    return known->second;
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
  std::map<std::size_t, std::vector<int>> primitives_;
  std::map<const Json*, int> materials_;
};

}  // namespace

Model read_gltf(const std::string& path) try {
  Model model;
  GltfDocument document(path, model);
  GltfScene(document, model).read();
  return model;
} catch (const nlohmann::json::exception& error) {
  throw invalid_gltf(path, error);
}

}  // namespace warpglass
