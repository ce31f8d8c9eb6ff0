#pragma once

// A 3D model as its file describes it, in glTF's terms whatever the format.

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compute/core/graphics/frame.hpp"
#include "compute/core/math/affine.hpp"

namespace warpglass {

struct alignas(16) ModelVertex {
  Vec3 position;
  float u = 0;  ///< The texture coordinate from the left edge.
  Vec3 normal;  ///< Zero to use the triangle's geometric normal.
  float v = 0;  ///< The texture coordinate from the top edge.
};

/// Triangles of one material or, if there are none, points.
struct ModelMesh {
  std::vector<ModelVertex> vertices;
  std::vector<Vec3> colors;  ///< Linear vertex colours. May be empty.
  std::vector<Vec3i> triangles;
  int material = 0;
  Bounds<float> bounds;
};

enum class Wrap : std::uint8_t { repeat, clamp, mirror };

struct TextureUse {
  int image = -1;  ///< The image's index, or negative for none.
  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;
  bool is_blocky = false;
  Vec3 to_u{1, 0, 0};  ///< The texture transform: each row is dotted with (u, v, 1).
  Vec3 to_v{0, 1, 0};
};

struct ModelMaterial {
  Vec3 color{0.8F, 0.8F, 0.8F};
  Vec3 emission;
  bool is_matt = true;  ///< Whether it is purely diffuse.
  float metallic = 0;
  float roughness = 1;
  float ior = 1.5F;
  float transmission = 0;
  bool is_solid = false;  ///< Whether transmitted light is refracted.
  float opacity = 1;
  float opacity_cutoff = 0;  ///< If above 0, the threshold of an alpha mask.
  float normal_scale = 1;

  TextureUse color_map;
  TextureUse emission_map;
  TextureUse metal_rough_map;  ///< Roughness in green, and metalness in blue.
  TextureUse normal_map;
  TextureUse opacity_map;  ///< Opacity is in its alpha channel.
};

struct ModelPart {
  int mesh = 0;
  Affine<double> placement;
};

struct Model {
  std::vector<ModelMesh> meshes;
  std::vector<ModelPart> parts;
  std::vector<ModelMaterial> materials;
  std::vector<Image> images;
  std::vector<std::string> notes;  ///< What was missing or ignored.

  /// Adds a note unless it is already there.
  void note(const std::string& text);

  Bounds<double> bounds() const;
  std::size_t bytes() const;
};

enum class Normals : std::uint8_t {
  /// The file's normals. Where it has none, glTF is flat, as its standard says, and the rest are smoothed.
  file,
  smooth,  ///< Recomputed, with creases kept.
  flat,
};

struct ModelFormat {
  const char* label;
  const char* extension;
};

inline constexpr std::array model_formats{
    ModelFormat{"glTF models", ".gltf"}, ModelFormat{"Binary glTF models", ".glb"},
    ModelFormat{"OBJ models", ".obj"}, ModelFormat{"PLY models", ".ply"}, ModelFormat{"STL models", ".stl"}};

inline constexpr std::size_t largest_model_bytes = 4'000'000'000;

/// Reads a model of at least one part. Throws InputError if the file is truncated, inconsistent or empty.
std::shared_ptr<const Model> read_model_file(const std::string& path, Normals normals = Normals::file);

}  // namespace warpglass
