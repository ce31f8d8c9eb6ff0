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

/// The vertex attributes that most meshes lack.
struct alignas(16) VertexExtras {
  Vec3 tangent;
  float handedness = 0;  ///< The bitangent is this times normal × tangent. It is 0 without a tangent.
  float second_u = 0;
  float second_v = 0;
  float alpha = 1;
};

/// Triangles of one material or, if there are none, points.
struct ModelMesh {
  std::vector<ModelVertex> vertices;
  std::vector<Vec3> colors;  ///< Linear vertex colours. May be empty.
  std::vector<Vec3i> triangles;
  int material = 0;
  Bounds<float> bounds;
  std::vector<VertexExtras> extras;  ///< May be empty.
};

enum class Wrap : std::uint8_t { repeat, clamp, mirror };

struct TextureUse {
  int image = -1;  ///< The image's index, or negative for none.
  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;
  bool is_blocky = false;
  Vec3 to_u{1, 0, 0};  ///< The texture transform: each row is dotted with (u, v, 1).
  Vec3 to_v{0, 1, 0};
  bool uses_second_set = false;  ///< Whether its coordinates are those of VertexExtras.
};

/// What glTF's extensions add to the metallic-roughness model. The defaults change nothing.
struct MaterialLayers {
  /// The textures that multiply these values.
  enum Map : std::uint8_t {
    transmission_map,
    specular_map,
    specular_color_map,
    clearcoat_map,
    clearcoat_roughness_map,
    clearcoat_normal_map,
    sheen_color_map,
    sheen_roughness_map,
    maps
  };

  float specular = 1;
  Vec3 specular_color{1, 1, 1};
  float clearcoat = 0;
  float clearcoat_roughness = 0;
  float clearcoat_normal_scale = 1;
  Vec3 sheen_color;
  float sheen_roughness = 0;
  Vec3 absorption;  ///< Beer's coefficient inside a solid, for each unit of length.

  bool operator==(const MaterialLayers&) const = default;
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
  bool blends = false;  ///< Whether alpha counts at all.
  MaterialLayers layers;

  TextureUse color_map;
  TextureUse emission_map;
  TextureUse metal_rough_map;  ///< Roughness in green, and metalness in blue.
  TextureUse normal_map;
  TextureUse opacity_map;  ///< Opacity is in its alpha channel.
  std::array<TextureUse, MaterialLayers::maps> layer_maps;
};

struct ModelPart {
  int mesh = 0;
  Affine<double> placement;
};

/// A camera that looks along its own −z, with y up.
struct ModelCamera {
  std::string name;
  Affine<double> placement;
  double fov_degrees = 0;  ///< From top to bottom, or 0 if it is orthographic.
  double half_height = 0;  ///< Of an orthographic camera's view.
  double aspect = 0;       ///< Width over height, or 0 if any will do.
};

/// A punctual light. A spot or a sun shines along its own −z.
struct ModelLight {
  enum class Kind : std::uint8_t { point, sun, spot };

  Kind kind = Kind::point;
  Affine<double> placement;
  Vec3d intensity;   ///< For a sun, the irradiance.
  double range = 0;  ///< The distance at which it has faded out, or 0 if it never does.
  double inner_angle = 0;
  double outer_angle = 0;  ///< From a spot's axis to the edge of its cone, in radians.
};

struct Model {
  std::vector<ModelMesh> meshes;
  std::vector<ModelPart> parts;
  std::vector<ModelMaterial> materials;
  std::vector<std::shared_ptr<const Image>> images;
  std::vector<ModelCamera> cameras;
  std::vector<ModelLight> lights;
  bool is_animated = false;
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

/// A moment in one of a glTF file's animations.
struct ModelPose {
  std::string animation = "none";  ///< A name, a number from 0, "none", or empty for the first.
  double time = 0;
};

/// Reads a model of at least one part. Throws InputError if the file is truncated, inconsistent or empty.
std::shared_ptr<const Model> read_model_file(const std::string& path, Normals normals = Normals::file,
                                             const ModelPose& pose = {});

}  // namespace warpglass
