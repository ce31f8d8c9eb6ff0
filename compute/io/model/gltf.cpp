// glTF 2: walks a scene's nodes, and reads the meshes and materials that they use.

#include <fmt/format.h>

#include <Eigen/Geometry>
#include <set>

#include "compute/core/math/eigen.hpp"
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
    for (const Json& name : GltfDocument::member(root_, "extensionsRequired")) {
      if (name == "EXT_meshopt_compression") {
        document_.fail(fmt::format("its geometry needs {}, which cannot be read. Export it without that",
                                   name.get<std::string>()));
      }
    }
    for (const char* key : {"animations", "skins", "cameras"}) {
      if (!GltfDocument::member(root_, key).empty()) {
        model_.note(fmt::format("ignored its {}", key));
      }
    }
  }

  static Affine<double> transform_of(const Json& node) {
    if (node.contains("matrix")) {
      const auto m = node.at("matrix").get<std::array<double, 16>>();
      return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
    }
    const auto shift = node.value("translation", std::array{0.0, 0.0, 0.0});
    const auto scale = node.value("scale", std::array{1.0, 1.0, 1.0});
    const auto quaternion = node.value("rotation", std::array{0.0, 0.0, 0.0, 1.0});
    const Eigen::Matrix3d rotation = Eigen::Quaterniond(quaternion.data()).normalized().toRotationMatrix();
    return to_affine(rotation * Eigen::Vector3d(scale.data()).asDiagonal(), Eigen::Vector3d(shift.data()));
  }

  /// The scene's root nodes or, without a scene, every node that has no parent.
  Json top_nodes() const {
    if (!GltfDocument::member(root_, "scenes").empty()) {
      return GltfDocument::member(document_.item("scenes", root_.value("scene", Json(0U))), "nodes");
    }
    std::set<Json> children;
    for (const Json& node : GltfDocument::member(root_, "nodes")) {
      const Json& own = GltfDocument::member(node, "children");
      children.insert(own.begin(), own.end());
    }
    Json tops = Json::array();
    for (std::size_t i = 0; i < GltfDocument::member(root_, "nodes").size(); ++i) {
      if (!children.contains(i)) {
        tops.push_back(i);
      }
    }
    return tops;
  }

  void add_nodes() {
    std::vector<std::pair<Json, Affine<double>>> waiting;
    for (const Json& index : top_nodes()) {
      waiting.emplace_back(index, Affine<double>{});
    }
    std::set<Json> seen;
    while (!waiting.empty()) {
      const auto [index, above] = waiting.back();
      waiting.pop_back();
      const Json& node = document_.item("nodes", index);
      if (!seen.insert(index).second) {
        document_.fail(fmt::format("node {} has two parents, or is its own ancestor", index.dump()));
      }
      const Affine<double> placement = above * transform_of(node);
      for (const Json& child : GltfDocument::member(node, "children")) {
        waiting.emplace_back(child, placement);
      }
      if (node.contains("mesh")) {
        for (const int primitive : primitives_of(node.at("mesh"))) {
          model_.parts.push_back({primitive, placement});
        }
      }
    }
  }

  /// The indices, among the model's meshes, of a glTF mesh's primitives. Nodes that name one mesh share them.
  const std::vector<int>& primitives_of(const Json& index) {
    constexpr int first_triangle_mode = 4;
    const Json& mesh = document_.item("meshes", index);
    const auto [known, is_new] = primitives_.try_emplace(index.get<std::size_t>());
    if (!is_new) {
      return known->second;
    }
    for (const Json& primitive : mesh.at("primitives")) {
      if (primitive.value("mode", first_triangle_mode) < first_triangle_mode) {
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
  const std::string_view cause = error.what();
  throw InputError(
      {path}, "",
      fmt::format("it is cut short, or is not valid glTF:{:.300}", cause.substr(cause.find(']') + 1)));
}

}  // namespace warpglass
