#include "compute/io/model/animated_mesh.hpp"

#include <fmt/format.h>

#include "compute/core/text.hpp"
#include "compute/io/model/gltf_clip.hpp"
#include "compute/io/model/gltf_deformer.hpp"

namespace warpglass {
namespace {

/// Vertices go straight between samples. At this rate a limb of 1 m that turns at 10 rad/s strays by 0.9 mm.
constexpr double samples_per_second = 120;

std::vector<GltfDeformer> read_primitives(const GltfDocument& document, const std::vector<GltfNode>& nodes) {
  std::vector<GltfDeformer> primitives;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (!nodes[node].json->contains("mesh")) {
      continue;
    }
    for (const auto& primitive : document.item("meshes", nodes[node].json->at("mesh")).at("primitives")) {
      if (has_triangles(primitive) && primitive.at("attributes").contains("POSITION")) {
        primitives.emplace_back(document, nodes, node, primitive);
      }
    }
  }
  if (primitives.empty()) {
    document.fail("its scene has no triangles");
  }
  return primitives;
}

void append_mesh(const Mesh& more, Mesh& all) {
  const auto first = static_cast<int>(all.vertices.size());
  const auto first_uv = static_cast<int>(all.uvs.size());
  all.vertices.insert(all.vertices.end(), more.vertices.begin(), more.vertices.end());
  all.uvs.insert(all.uvs.end(), more.uvs.begin(), more.uvs.end());
  for (const Vec3i triangle : more.triangles) {
    all.triangles.push_back(triangle + Vec3i{first, first, first});
    all.triangle_uvs.push_back(more.uvs.empty() ? Vec3i{-1, -1, -1}
                                                : triangle + Vec3i{first_uv, first_uv, first_uv});
  }
}

}  // namespace

bool is_gltf_file(const std::string& path) {
  const std::string name = lower_case(path);
  return name.ends_with(".gltf") || name.ends_with(".glb");
}

AnimatedMesh read_gltf_mesh(const std::string& path, const std::string& clip) try {
  Model unused;
  const GltfDocument document(path, unused);
  std::vector<GltfNode> nodes = read_gltf_nodes(document);
  const std::vector<GltfDeformer> primitives = read_primitives(document, nodes);
  const GltfClip keyframes(document, nodes, clip);

  AnimatedMesh result{.mesh = {.source = path}};
  for (const GltfDeformer& primitive : primitives) {
    append_mesh(primitive.mesh(), result.mesh);
  }
  const auto positions_at = [&](double time) {
    keyframes.pose(time, nodes);
    const std::vector<Affine<double>> transforms = global_transforms(nodes);
    std::vector<Vec3d> all;
    for (const GltfDeformer& primitive : primitives) {
      std::ranges::copy(primitive.positions(nodes, transforms), std::back_inserter(all));
    }
    if (!std::ranges::all_of(all, [](Vec3d place) { return length(place) < 1e30; })) {
      document.fail(fmt::format("a vertex is not finite at t = {:g} s", time));
    }
    return all;
  };
  result.mesh.vertices = positions_at(0);

  if (const double intervals = std::ceil(keyframes.duration() * samples_per_second - 1e-3); intervals > 0) {
    require_room_for_animation(path, intervals + 1, result.mesh.vertices.size());
    result.animation = {result.mesh.vertices.size(), {}, keyframes.duration() / intervals, true};
    for (int sample = 0; sample <= intervals; ++sample) {
      for (const Vec3d place : positions_at(sample * result.animation.interval)) {
        result.animation.positions.push_back(place.as<float>());
      }
    }
  }
  return result;
} catch (const nlohmann::json::exception& error) {
  throw invalid_gltf(path, error);
}

}  // namespace warpglass
