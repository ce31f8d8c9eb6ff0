#include "compute/io/model/animated_mesh.hpp"

#include <fmt/format.h>

#include "compute/core/text.hpp"
#include "compute/io/model/gltf_accessor.hpp"
#include "compute/io/model/gltf_clip.hpp"
#include "compute/io/model/gltf_primitive.hpp"

namespace warpglass {
namespace {

/// Vertices go straight between samples. At this rate a limb of 1 m that turns at 10 rad/s strays by 0.9 mm.
constexpr double samples_per_second = 120;

/// One node's instance of a primitive, which morph targets and then a skin deform.
class PosedPrimitive {
 public:
  using Json = nlohmann::json;

  PosedPrimitive(const GltfDocument& document, const std::vector<GltfNode>& nodes, std::size_t node,
                 const Json& primitive)
      : node_(node),
        name_("mesh " + nodes[node].json->at("mesh").dump()),
        given_(read_skinned_primitive(document, primitive, name_)) {
    const Json& json = *nodes[node].json;
    default_weights_ = document.item("meshes", json.at("mesh")).value("weights", std::vector<double>());
    for (const Json& target : GltfDocument::member(primitive, "targets")) {
      read_target(document, target);
    }
    if (json.contains("skin") && !given_.weights.empty()) {
      read_skin(document, nodes, document.item("skins", json.at("skin")));
    }
  }

  const Mesh& mesh() const { return given_.mesh; }

  std::vector<Vec3d> positions(const std::vector<GltfNode>& nodes,
                               const std::vector<Affine<double>>& transforms) const {
    std::vector<Vec3d> places = given_.mesh.vertices;
    const std::vector<double>& weights =
        nodes[node_].weights.empty() ? default_weights_ : nodes[node_].weights;
    for (std::size_t target = 0; target < std::min(targets_.size(), weights.size()); ++target) {
      const std::vector<double>& shifts = targets_[target];
      for (std::size_t i = 0; weights[target] != 0 && i < shifts.size(); i += 3) {
        places[i / 3] += weights[target] * Vec3d{shifts[i], shifts[i + 1], shifts[i + 2]};
      }
    }

    // Linear blend skinning. A skinned vertex ignores its own node's transform.
    std::vector<Affine<double>> skinning(joints_.size());
    for (std::size_t joint = 0; joint < joints_.size(); ++joint) {
      skinning[joint] = transforms[joints_[joint]] * inverse_binds_[joint];
    }
    std::vector<Vec3d> sums(places.size());
    std::vector<double> totals(places.size());
    for (std::size_t i = 0; !joints_.empty() && i < given_.weights.size(); ++i) {
      const auto [vertex, joint, weight] = given_.weights[i];
      sums[vertex] += weight * skinning[joint].point(places[vertex]);
      totals[vertex] += weight;
    }
    for (std::size_t i = 0; i < places.size(); ++i) {
      places[i] = totals[i] > 0 ? sums[i] / totals[i] : transforms[node_].point(places[i]);
    }
    return places;
  }

 private:
  void read_target(const GltfDocument& document, const Json& target) {
    std::vector<double>& shifts = targets_.emplace_back();
    if (!target.contains("POSITION")) {
      return;
    }
    shifts = read_accessor(document, target.at("POSITION"), 3);
    if (shifts.size() != 3 * given_.mesh.vertices.size()) {
      document.fail(name_ + ": a morph target has the wrong count");
    }
    if (const Json& accessor = document.item("accessors", target.at("POSITION"));
        accessor.value("normalized", false)) {
      normalize_components(document, accessor, shifts);
    }
  }

  void read_skin(const GltfDocument& document, const std::vector<GltfNode>& nodes, const Json& skin) {
    constexpr std::size_t matrix_numbers = 16;
    for (const Json& joint : skin.at("joints")) {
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

  std::size_t node_;
  std::string name_;
  SkinnedPrimitive given_;
  std::vector<double> default_weights_;
  std::vector<std::vector<double>> targets_;
  std::vector<std::size_t> joints_;
  std::vector<Affine<double>> inverse_binds_;
};

std::vector<PosedPrimitive> read_primitives(const GltfDocument& document,
                                            const std::vector<GltfNode>& nodes) {
  std::vector<PosedPrimitive> primitives;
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
  document.require_readable_geometry();
  std::vector<GltfNode> nodes = read_gltf_nodes(document);
  const std::vector<PosedPrimitive> primitives = read_primitives(document, nodes);
  const GltfClip keyframes(document, nodes, clip);

  AnimatedMesh result{.mesh = {.source = path}};
  for (const PosedPrimitive& primitive : primitives) {
    append_mesh(primitive.mesh(), result.mesh);
  }
  const auto positions_at = [&](double time) {
    keyframes.pose(time, nodes);
    const std::vector<Affine<double>> transforms = global_transforms(nodes);
    std::vector<Vec3d> all;
    for (const PosedPrimitive& primitive : primitives) {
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
