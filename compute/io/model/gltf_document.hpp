#pragma once

#include <deque>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "compute/core/errors.hpp"
#include "compute/io/model/side_files.hpp"

namespace warpglass {

/// A glTF or GLB file's JSON, and the buffers that it names. Its methods throw InputError.
class GltfDocument {
 public:
  using Json = nlohmann::json;

  GltfDocument(const std::string& path, Model& model);

  const Json& root() const { return root_; }
  [[noreturn]] void fail(const std::string& cause) const;

  /// A member, or an empty object if there is none.
  static const Json& member(const Json& object, const char* key);

  /// One of an object's extensions, or an empty object.
  static const Json& extension(const Json& object, const char* name);

  /// The item of one of the root's lists that an index names.
  const Json& item(const char* list, const Json& index) const;

  /// A count of bytes or items.
  std::size_t size_in(const Json& object, const char* key, std::size_t default_value = 0) const;

  /// A bufferView's bytes, decompressed if need be.
  std::string_view buffer_view(const Json& index) const;

  /// Decodes a glTF image. Returns its index among the model's images, or -1.
  int image(const Json& index);

 private:
  std::string_view split_binary(std::string_view file);
  std::string_view load_buffer(const Json& buffer);
  std::string_view stored_bytes(const Json& range, const Json& view_index) const;
  std::string decode_data_uri(std::string_view uri) const;

  std::string path_;
  SideFiles files_;
  Json root_;
  std::deque<std::string> contents_;
  std::optional<std::string_view> binary_chunk_;
  std::vector<std::string_view> buffers_;
  mutable std::map<std::size_t, std::string> decompressed_views_;
  std::map<std::size_t, int> images_;
};

/// The error for JSON that is malformed, or lacks what glTF requires.
InputError invalid_gltf(const std::string& path, const nlohmann::json::exception& error);

/// One of the root's materials. The extensions that it follows are in `gltf_extensions`.
ModelMaterial read_gltf_material(GltfDocument& document, const nlohmann::json& material, Model& model);

inline constexpr std::array gltf_extensions{"EXT_mesh_gpu_instancing",
                                            "EXT_meshopt_compression",
                                            "EXT_texture_webp",
                                            "KHR_draco_mesh_compression",
                                            "KHR_lights_punctual",
                                            "KHR_materials_clearcoat",
                                            "KHR_materials_emissive_strength",
                                            "KHR_materials_ior",
                                            "KHR_materials_pbrSpecularGlossiness",
                                            "KHR_materials_sheen",
                                            "KHR_materials_specular",
                                            "KHR_materials_transmission",
                                            "KHR_materials_unlit",
                                            "KHR_materials_volume",
                                            "KHR_mesh_quantization",
                                            "KHR_meshopt_compression",
                                            "KHR_texture_transform"};

}  // namespace warpglass
