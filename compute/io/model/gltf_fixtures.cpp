#include "compute/io/model/gltf_fixtures.hpp"

#include <fmt/format.h>

#include "compute/io/model/gltf_accessor.hpp"

namespace warpglass {
namespace {

using Json = nlohmann::json;

ModelCamera read_camera(const Json& camera, const Json& node, const Affine<double>& placement) {
  ModelCamera result{node.value("name", camera.value("name", "")), placement};
  if (camera.value("type", "") == "orthographic") {
    const Json& view = GltfDocument::member(camera, "orthographic");
    result.half_height = std::abs(view.value("ymag", 1.0));
    result.aspect = result.half_height > 0 ? std::abs(view.value("xmag", 0.0)) / result.half_height : 0;
  } else {
    const Json& view = GltfDocument::member(camera, "perspective");
    result.fov_degrees = clamped(view.value("yfov", 0.7) * 180 / pi, 0.001, 179.0);
    result.aspect = view.value("aspectRatio", 0.0);
  }
  return result;
}

ModelLight read_light(const Json& light, const Affine<double>& placement) {
  using Kind = ModelLight::Kind;
  const std::string type = light.value("type", "point");
  const auto color = light.value("color", std::array{1.0, 1.0, 1.0});
  const Json& spot = GltfDocument::member(light, "spot");
  return {type == "directional" ? Kind::sun : (type == "spot" ? Kind::spot : Kind::point),
          placement,
          clamped(light.value("intensity", 1.0), 0.0, 1e12) *
              component_min(component_max({color[0], color[1], color[2]}, Vec3d{}), {1, 1, 1}),
          std::max(light.value("range", 0.0), 0.0),
          clamped(spot.value("innerConeAngle", 0.0), 0.0, pi),
          clamped(spot.value("outerConeAngle", pi / 4), 0.0, pi)};
}

}  // namespace

void read_gltf_fixtures(const GltfDocument& document, const Json& node, const Affine<double>& placement,
                        Model& model) {
  if (!std::isnormal(placement.determinant()) || !std::isfinite(length(placement.shift))) {
    return;
  }
  if (node.contains("camera")) {
    model.cameras.push_back(read_camera(document.item("cameras", node.at("camera")), node, placement));
  }
  if (const Json& holder = GltfDocument::extension(node, "KHR_lights_punctual"); holder.contains("light")) {
    const Json& lights =
        GltfDocument::member(GltfDocument::extension(document.root(), "KHR_lights_punctual"), "lights");
    if (!holder.at("light").is_number_unsigned() || holder.at("light").get<std::size_t>() >= lights.size()) {
      document.fail(
          fmt::format("it refers to light {:.20}, and has {}", holder.at("light").dump(), lights.size()));
    }
    model.lights.push_back(read_light(lights.at(holder.at("light").get<std::size_t>()), placement));
  }
}

std::vector<Affine<double>> read_gltf_instances(const GltfDocument& document, const Json& node) {
  const Json& attributes =
      GltfDocument::member(GltfDocument::extension(node, "EXT_mesh_gpu_instancing"), "attributes");
  GltfNode instance{.translation = {0, 0, 0}, .rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
  std::vector<std::pair<std::vector<double>*, std::vector<double>>> columns;
  std::size_t count = 1;
  for (const auto& [name, property] : {std::pair{"TRANSLATION", &instance.translation},
                                       {"ROTATION", &instance.rotation},
                                       {"SCALE", &instance.scale}}) {
    if (attributes.contains(name)) {
      std::vector<double> numbers = read_scaled_accessor(document, attributes.at(name), property->size());
      if (!columns.empty() && numbers.size() != count * property->size()) {
        document.fail(fmt::format("a node's instances have the wrong count in their {}", name));
      }
      count = numbers.size() / property->size();
      columns.emplace_back(property, std::move(numbers));
    }
  }
  std::vector<Affine<double>> transforms(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (const auto& [property, numbers] : columns) {
      std::copy_n(&numbers[i * property->size()], property->size(), property->begin());
    }
    transforms[i] = local_transform(instance);
  }
  return transforms;
}

}  // namespace warpglass
