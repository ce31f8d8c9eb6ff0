#include "compute/raytracer/scene/loaded_scene.hpp"

#include <algorithm>

namespace warpglass::raytracer {

LoadedScene::LoadedScene(Queue& queue) : queue_(queue), levels_(queue, texture_levels()) {}

template <class T>
const T* LoadedScene::resident(const std::vector<T>& values) {
  if (values.empty() || !queue_.on_gpu()) {
    return values.empty() ? nullptr : values.data();
  }
  residents_.insert(former_residents_.extract(values.data()));
  const auto [copy, is_new] = residents_.try_emplace(values.data());
  if (is_new) {
    copy->second = Buffer<std::byte>(queue_, values.size() * sizeof(T));
    queue_.upload(copy->second.data(), values.data(), copy->second.size());
  }
  return reinterpret_cast<const T*>(copy->second.data());
}

bool LoadedScene::set_layout(SceneLayout layout) {
  // The old layout lives to the end, so that no new array can reuse an address that identifies a cached one.
  const SceneLayout old = std::exchange(layout_, std::move(layout));
  former_residents_ = std::exchange(residents_, {});

  const std::vector<int> first_emitters = lights_.set_layout(layout_);
  std::vector<Instance> instances;
  instances.reserve(layout_.parts.size());
  scene_data_.has_cutouts = false;
  for (const Part& part : layout_.parts) {
    const Material& material = layout_.materials[part.material];
    const Vec3* colors = part.has_own_look ? resident(part.mesh->colors) : nullptr;
    const bool is_painted = colors != nullptr || material.has_maps() || material.checker_size > 0;
    instances.push_back({part.to_world, material_values_of(material), resident(part.mesh->vertices),
                         resident(part.mesh->triangles), colors, resident(part.mesh->extras), part.material,
                         part.object, is_painted ? 1 : 0, first_emitters[instances.size()]});
    scene_data_.has_cutouts = scene_data_.has_cutouts || material.is_cutout();
  }
  scene_data_.has_paint = std::ranges::any_of(instances, &Instance::is_painted);
  std::vector<Texture> textures;
  textures.reserve(layout_.maps.size());
  for (const MapUse& map : layout_.maps) {
    textures.push_back(map.texture(resident(map.image->pixels), levels_.data()));
  }
  std::vector<FieldLook> looks(layout_.fields.size());
  std::transform(layout_.fields.begin(), layout_.fields.end(), looks.begin(),
                 [](const DistanceField& field) { return field.look; });

  scene_data_.loose = {resident(layout_.shapes), layout_.loose_shapes};
  scene_data_.shape_objects = resident(layout_.shape_objects);
  scene_data_.shape_colors = resident(layout_.shape_colors);
  scene_data_.materials = resident(layout_.materials);
  scene_data_.instances = (instances_ = Buffer<Instance>(queue_, instances)).data();
  scene_data_.textures = (textures_ = Buffer<Texture>(queue_, textures)).data();
  scene_data_.fields = (fields_ = Buffer<FieldLook>(queue_, looks)).data();
  former_residents_.clear();
  scene_data_.has_layers = std::ranges::any_of(layout_.materials, &Material::has_layers);
  load_albedos();
  return !layout_.has_same_bvh(old);
}

/// A table takes some milliseconds to compute, so those that no material needs stay blank.
void LoadedScene::load_albedos() {
  const auto is_rough = [](const Material& material) {
    return (material.kind != Material::Kind::diffuse && material.alpha > narrowest_alpha) ||
           material.has_layers;
  };
  const auto has_sheen = [](const Material& material) {
    return max_component(material.layers.sheen_color) > 0;
  };
  AlbedoTable tables;
  const AlbedoTable blank(albedo_table_cells);
  const auto add = [&](const AlbedoTable& table) { tables.insert(tables.end(), table.begin(), table.end()); };
  add(std::ranges::any_of(layout_.materials, is_rough) ? ggx_albedos() : blank);
  add(std::ranges::any_of(layout_.materials, has_sheen) ? sheen_albedos() : blank);
  for (const float ior : layout_.glass_iors) {
    add(glass_albedos(ior));
  }
  albedos_.assign(queue_, tables);
  scene_data_.microfacets.albedos = albedos_.data();
}

void LoadedScene::set_options(const Options& options) {
  lights_.set_options(options);
  scene_data_.microfacets.scatter_once = options.scatters_once;
  scene_data_.loose.march_steps = options.march_steps;
  scene_data_.max_bounces = options.max_bounces;
  scene_data_.ambient = options.ambient;
}

}  // namespace warpglass::raytracer
