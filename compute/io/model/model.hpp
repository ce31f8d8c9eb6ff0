#pragma once

// A 3D model as its file describes it, in glTF's terms whatever the format.

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compute/core/affine.hpp"
#include "compute/core/frame.hpp"

namespace warpglass {

struct alignas(16) ModelVertex {
  Vec3 position;
  float u = 0;  ///< From a texture's left edge.
  Vec3 normal;  ///< Zero where the triangle's own serves.
  float v = 0;  ///< From its top edge.
};

/// Triangles of one material or, if there are none, points.
struct ModelMesh {
  std::vector<ModelVertex> vertices;
  std::vector<Vec3> colors;  ///< Linear, for each vertex. May be empty.
  std::vector<Vec3i> triangles;
  int material = 0;
  Bounds<float> bounds;
};

enum class Wrap : std::uint8_t { repeat, clamp, mirror };

struct TextureUse {
  int image = -1;  ///< None if negative.
  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;
  bool is_blocky = false;
  Vec3 to_u{1, 0, 0};  ///< Times (u, v, 1).
  Vec3 to_v{0, 1, 0};
};

struct ModelMaterial {
  Vec3 color{0.8F, 0.8F, 0.8F};
  Vec3 emission;
  bool is_matt = true;  ///< No highlight at all.
  float metallic = 0;
  float roughness = 1;
  float ior = 1.5F;
  float transmission = 0;
  bool is_solid = false;  ///< Light that passes is bent.
  float opacity = 1;
  float opacity_cutoff = 0;  ///< If above 0, a place is wholly there or wholly not.
  float normal_scale = 1;

  TextureUse color_map;
  TextureUse emission_map;
  TextureUse metal_rough_map;  ///< Roughness in green, and metal in blue.
  TextureUse normal_map;
  TextureUse opacity_map;  ///< In alpha.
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

  /// Keeps one of each.
  void note(const std::string& text);

  Bounds<double> bounds() const;
  std::size_t bytes() const;
};

enum class Normals : std::uint8_t {
  file,    ///< Where it has none: flat for glTF, as its standard says, and otherwise as for `smooth`.
  smooth,  ///< Made anew, with creases kept.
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

/// It has at least one part. Throws InputError if the file is cut short, contradicts itself or shows nothing.
std::shared_ptr<const Model> read_model_file(const std::string& path, Normals normals = Normals::file);

}  // namespace warpglass
