// Checks a glTF file's geometry, and has Assimp read a copy that holds nothing else.

#include <assimp/material.h>
#include <fmt/format.h>

#include <cstring>
#include <set>

#include "compute/core/errors.hpp"
#include "compute/io/model/assimp_import.hpp"
#include "compute/io/model/gltf_document.hpp"
#include "compute/io/model/readers.hpp"
#include "compute/io/model/words.hpp"

namespace warpglass {
namespace {

class GltfGeometry {
 public:
  using Json = nlohmann::json;

  GltfGeometry(const GltfDocument& document, Model& model)
      : document_(document), root_(document.root()), model_(model) {}

  Json copy() {
    list_what_is_ignored();
    Json copy{{"asset", {{"version", "2.0"}}}, {"scene", 0}};
    for (const char* key : {"accessors", "bufferViews"}) {
      copy[key] = root_.value(key, Json::array());
    }
    for (std::size_t i = 0; i < document_.buffers().size(); ++i) {
      copy["buffers"].push_back(
          {{"uri", fmt::format("{}.bin", i)}, {"byteLength", document_.buffers()[i].size()}});
    }
    for (std::size_t i = 0; i < GltfDocument::member(root_, "materials").size(); ++i) {
      copy["materials"].push_back({{"name", std::to_string(i)}});
    }
    copy["nodes"] = copy_nodes();
    if (meshes_.empty()) {
      document_.fail("it has no triangles to draw");
    }
    copy["meshes"] = meshes_;
    copy["scenes"][0]["nodes"] = Json::array();
    for (std::size_t i = 0; i < copy["nodes"].size(); ++i) {
      copy["scenes"][0]["nodes"].push_back(i);
    }
    if (uses_draco_) {
      copy["extensionsUsed"] = copy["extensionsRequired"] = {draco};
    }
    return copy;
  }

  /// In the order of the copy's nodes, which it leaves unmoved: Assimp would round their matrices to floats.
  const std::vector<Affine<double>>& placements() const { return placements_; }

 private:
  static constexpr const char* draco = "KHR_draco_mesh_compression";
  static constexpr int float_type = 5126;

  void list_what_is_ignored() {
    for (const Json& name : GltfDocument::member(root_, "extensionsUsed")) {
      if (std::find(gltf_extensions.begin(), gltf_extensions.end(), name.get<std::string>()) ==
          gltf_extensions.end()) {
        model_.note(name == "KHR_materials_volume" ? "ignored the absorption of KHR_materials_volume"
                                                   : "ignored the extension " + name.get<std::string>());
      }
    }
    for (const Json& name : GltfDocument::member(root_, "extensionsRequired")) {
      if (name == "EXT_meshopt_compression" || name == "KHR_mesh_quantization") {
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
    const Vec3d axis{quaternion[0], quaternion[1], quaternion[2]};
    const double norm = greater(dot(axis, axis) + square(quaternion[3]), 1e-300);
    const auto column = [&](int index) {
      const Vec3d unit = unit_vector<double>(index);
      return scale.at(index) * (unit + 2 / norm * cross(axis, cross(axis, unit) + quaternion[3] * unit));
    };
    return {column(0), column(1), column(2), {shift[0], shift[1], shift[2]}};
  }

  /// Without a scene, every node that has no parent.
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

  Json copy_nodes() {
    std::vector<std::pair<Json, Affine<double>>> waiting;
    for (const Json& index : top_nodes()) {
      waiting.emplace_back(index, Affine<double>{});
    }
    std::set<Json> seen;
    Json nodes = Json::array();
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
      if (const int mesh = node.contains("mesh") ? copy_mesh(node.at("mesh")) : -1; mesh >= 0) {
        nodes.push_back({{"mesh", mesh}, {"translation", {nodes.size(), 0, 0}}});
        placements_.push_back(placement);
      }
    }
    return nodes;
  }

  /// Returns its index in the copy, or -1 if it has no triangles.
  int copy_mesh(const Json& index) {
    const Json& mesh = document_.item("meshes", index);
    const auto [known, is_new] = mesh_numbers_.try_emplace(index.get<std::size_t>(), -1);
    if (!is_new) {
      return known->second;
    }
    constexpr int first_triangle_mode = 4;
    Json primitives = Json::array();
    for (const Json& primitive : mesh.at("primitives")) {
      if (primitive.value("mode", first_triangle_mode) < first_triangle_mode) {
        model_.note("ignored lines and points");
      } else if (primitive.at("attributes").contains("POSITION")) {
        primitives.push_back(copy_primitive(primitive, fmt::format("mesh {}", index.dump())));
      }
    }
    if (!primitives.empty()) {
      known->second = static_cast<int>(meshes_.size());
      meshes_.push_back({{"primitives", primitives}});
    }
    return known->second;
  }

  Json copy_primitive(const Json& primitive, const std::string& place) {
    const Json& attributes = primitive.at("attributes");
    const std::size_t vertices =
        document_.size_in(document_.item("accessors", attributes.at("POSITION")), "count");
    const int mode = primitive.value("mode", 4);
    Json copy{{"mode", mode}};
    for (const auto& [name, types] : {std::pair<std::string, std::string>{"POSITION", "VEC3"},
                                      {"NORMAL", "VEC3"},
                                      {"TEXCOORD_0", "VEC2"},
                                      {"COLOR_0", "VEC3 VEC4"}}) {
      if (!attributes.contains(name)) {
        continue;
      }
      const Json& accessor = checked_accessor(attributes.at(name));
      const bool is_float = accessor.at("componentType") == float_type;
      if (document_.size_in(accessor, "count") != vertices ||
          types.find(accessor.at("type").get<std::string>()) == std::string::npos ||
          (name == "POSITION" && !is_float)) {
        document_.fail(fmt::format("{}: its {} has the wrong type or count", place, name));
      }
      if (is_float || name == "COLOR_0") {
        copy["attributes"][name] = attributes.at(name);
      } else {
        model_.note(fmt::format("ignored a {} that is stored in whole numbers", name));
      }
    }
    const std::size_t corners =
        primitive.contains("indices")
            ? check_indices(copy["indices"] = primitive.at("indices"), vertices, place)
            : vertices;
    if (corners < 3 || mode > 6 || (mode == 4 && corners % 3 != 0)) {
      document_.fail(fmt::format("{}: {} corners do not make triangles in mode {}", place, corners, mode));
    }
    if (primitive.contains("material")) {
      document_.item("materials", copy["material"] = primitive.at("material"));
    }
    if (GltfDocument::member(primitive, "extensions").contains(draco)) {
      Json& packed = copy["extensions"][draco] = primitive.at("extensions").at(draco);
      document_.buffer_view(packed.at("bufferView"));
      for (const auto& attribute : primitive.at("extensions").at(draco).at("attributes").items()) {
        if (!copy["attributes"].contains(attribute.key())) {
          packed["attributes"].erase(attribute.key());
        }
      }
      uses_draco_ = true;
    }
    if (primitive.contains("targets")) {
      model_.note("ignored its morph targets");
    }
    return copy;
  }

  std::size_t component_bytes(const Json& holder) const {
    static const std::map<int, std::size_t> sizes{{5120, 1}, {5121, 1}, {5122, 2},
                                                  {5123, 2}, {5125, 4}, {float_type, 4}};
    const auto found = sizes.find(holder.at("componentType").get<int>());
    if (found == sizes.end()) {
      document_.fail(fmt::format("{} is not a componentType", holder.at("componentType").dump()));
    }
    return found->second;
  }

  /// The bytes from the first of `count` items, and how far apart they are.
  std::pair<std::string_view, std::size_t> items_of(const Json& holder, std::size_t count,
                                                    std::size_t item_bytes,
                                                    const Json& accessor_index) const {
    const std::string_view view = document_.buffer_view(holder.at("bufferView"));
    const std::size_t stride = std::max(
        item_bytes, document_.size_in(document_.item("bufferViews", holder.at("bufferView")), "byteStride"));
    const std::size_t offset = document_.size_in(holder, "byteOffset");
    if (count == 0 || offset + (count - 1) * stride + item_bytes > view.size()) {
      document_.fail(
          fmt::format("accessor {} is empty, or runs past the end of its bufferView", accessor_index.dump()));
    }
    return {view.substr(offset), stride};
  }

  std::size_t highest_index(const Json& holder, std::size_t count, const Json& accessor_index) const {
    const std::size_t bytes = component_bytes(holder);
    const auto [data, stride] = items_of(holder, count, bytes, accessor_index);
    std::uint32_t highest = 0;
    for (std::size_t i = 0; i < count; ++i) {
      std::uint32_t index = 0;
      std::memcpy(&index, &data[i * stride], bytes);
      highest = std::max(highest, index);
    }
    return highest;
  }

  const Json& checked_accessor(const Json& index) const {
    constexpr std::size_t most_without_data = 100'000'000;
    const Json& accessor = document_.item("accessors", index);
    const std::string type = accessor.at("type");
    const std::size_t count = document_.size_in(accessor, "count");
    const std::size_t bytes = component_bytes(accessor) *
                              (type.starts_with("VEC") ? number_in<int>(type.substr(3)).value_or(1) : 1);
    if (accessor.contains("bufferView")) {
      items_of(accessor, count, bytes, index);
    } else if (count > most_without_data) {
      document_.fail(fmt::format("accessor {} has no data for its {} items", index.dump(), count));
    }
    if (accessor.contains("sparse")) {
      const Json& sparse = accessor.at("sparse");
      items_of(sparse.at("values"), document_.size_in(sparse, "count"), bytes, index);
      if (highest_index(sparse.at("indices"), document_.size_in(sparse, "count"), index) >= count) {
        document_.fail(fmt::format("accessor {} replaces an item that it does not have", index.dump()));
      }
    }
    return accessor;
  }

  /// Assimp leaves out a triangle whose vertex does not exist. Returns how many there are.
  std::size_t check_indices(const Json& index, std::size_t vertices, const std::string& place) const {
    const Json& accessor = checked_accessor(index);
    const std::size_t count = document_.size_in(accessor, "count");
    const std::size_t highest = accessor.contains("bufferView") ? highest_index(accessor, count, index) : 0;
    if (highest >= vertices || accessor.at("type") != "SCALAR") {
      document_.fail(
          fmt::format("{}: a triangle names vertex {}, and there are {}", place, highest, vertices));
    }
    return count;
  }

  const GltfDocument& document_;
  const Json& root_;
  Model& model_;
  Json meshes_ = Json::array();
  std::map<std::size_t, int> mesh_numbers_;
  std::vector<Affine<double>> placements_;
  bool uses_draco_ = false;
};

}  // namespace

Model read_gltf(const std::string& path) try {
  Model model;
  GltfDocument document(path, model);
  GltfGeometry geometry(document, model);
  const std::string text = geometry.copy().dump();
  AssimpInput input{
      .path = path, .main_file = "model.gltf", .files = {{"model.gltf", text}}, .colors_are_srgb = false};
  for (const std::string_view& buffer : document.buffers()) {
    input.files.emplace(fmt::format("{}.bin", &buffer - document.buffers().data()), buffer);
  }
  input.read_material = [&](const aiMaterial& material) {
    const auto index = number_in<std::size_t>(material.GetName().C_Str());
    return read_gltf_material(document, index ? document.item("materials", *index) : nlohmann::json::object(),
                              model);
  };
  import_with_assimp(input, model);
  for (ModelPart& part : model.parts) {
    part.placement = geometry.placements().at(static_cast<std::size_t>(part.placement.shift.x));
  }
  return model;
} catch (const nlohmann::json::exception& error) {
  const std::string_view cause = error.what();
  throw InputError(
      {path}, "",
      fmt::format("it is cut short, or is not valid glTF:{:.300}", cause.substr(cause.find(']') + 1)));
}

}  // namespace warpglass
