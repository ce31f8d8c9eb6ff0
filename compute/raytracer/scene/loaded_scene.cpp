#include "compute/raytracer/scene/loaded_scene.hpp"

#include <algorithm>

#include "compute/raytracer/shading/lights.hpp"

namespace warpglass::raytracer {
namespace {

constexpr int byte_values = 256;

/// A lookup table from a texture byte to a float: first linear, and then sRGB.
std::vector<float> levels_of_bytes() {
  std::vector<float> levels(std::size_t{2} * byte_values);
  for (int value = 0; value < byte_values; ++value) {
    levels[value] = static_cast<float>(value) / (byte_values - 1);
    levels[byte_values + value] = linear_from_srgb(levels[value]);
  }
  return levels;
}

}  // namespace

LoadedScene::LoadedScene(Queue& queue)
    : queue_(queue), levels_(queue, levels_of_bytes()), coats_(queue, coat_albedos()) {
  scene_data_.coats = coats_.data();
}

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

  std::vector<Instance> instances;
  instances.reserve(layout_.parts.size());
  scene_data_.has_cutouts = false;
  for (const Part& part : layout_.parts) {
    const Material& material = layout_.materials[part.material];
    const Vec3* colors = part.has_own_look ? resident(part.mesh->colors) : nullptr;
    const bool is_painted = colors != nullptr || material.has_maps() || material.checker_size > 0;
    instances.push_back({part.to_world, material_values_of(material), resident(part.mesh->vertices),
                         resident(part.mesh->triangles), colors, part.material, part.object,
                         is_painted ? 1 : 0});
    scene_data_.has_cutouts = scene_data_.has_cutouts || material.is_cutout();
  }
  std::vector<Texture> textures;
  textures.reserve(layout_.maps.size());
  for (const MapUse& map : layout_.maps) {
    textures.push_back({resident(map.image->pixels), map.image->width, map.image->height,
                        levels_.data() + (map.is_srgb ? byte_values : 0), map.use});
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
  load_emitters();
  return !layout_.has_same_bvh(old);
}

void LoadedScene::load_emitters() {
  std::vector<Emitter> emitters;
  std::vector<double> powers;
  for (int index = 0; index < std::ssize(layout_.shapes); ++index) {
    const Shape& shape = layout_.shapes[index];
    if (const double emission = brightness(layout_.materials[shape.material].emission);
        emission > 0 && shape.is_sphere()) {
      emitters.push_back({Hit::shape, index});
      powers.push_back(4 * pi * square(double{shape.radius}) * emission);
    }
  }
  for (int owner = 0; owner < std::ssize(layout_.parts); ++owner) {
    const Part& part = layout_.parts[owner];
    const double emission = brightness(layout_.materials[part.material].emission);
    for (int index = 0; index < std::ssize(part.mesh->triangles) && emission > 0; ++index) {
      emitters.push_back({owner, index});
      const auto corner = [&](int which) {
        return part.mesh->vertices[part.mesh->triangles[index][which]].position;
      };
      powers.push_back(WorldTriangle(part.to_world, corner(0), corner(1), corner(2)).area * emission);
    }
  }
  std::vector<std::uint32_t> starts;
  emitted_power_ = static_cast<float>(append_distribution(powers, starts));
  scene_data_.lights.emitters = (emitters_ = Buffer<Emitter>(queue_, emitters)).data();
  emitter_starts_ = Buffer<std::uint32_t>(queue_, starts);
  scene_data_.lights.emitter_distribution = {emitter_starts_.data(),
                                             emitted_power_ > 0 ? emitters_.count() : 0};
}

void LoadedScene::set_options(const Options& options) {
  Lights& lights = scene_data_.lights;
  if (options.punctual_lights != host_punctual_lights_) {
    host_punctual_lights_ = options.punctual_lights;
    punctual_lights_ = Buffer<PunctualLight>(queue_, host_punctual_lights_);
  }
  lights.punctual_lights = punctual_lights_.data();
  lights.punctual_count = punctual_lights_.count();
  lights.discs = static_cast<int>(
      std::count_if(host_punctual_lights_.begin(), host_punctual_lights_.end(),
                    [](const PunctualLight& punctual_light) { return punctual_light.cap > 0; }));

  if (std::exchange(panorama_, options.panorama) != options.panorama) {
    const bool copies = panorama_ && queue_.on_gpu();
    sky_pixels_ = copies ? Buffer<Vec3>(queue_, panorama_->picture.pixels) : Buffer<Vec3>();
    sky_starts_ = copies ? Buffer<std::uint32_t>(queue_, panorama_->starts) : Buffer<std::uint32_t>();
  }
  lights.sky = options.sky;
  if (panorama_ && queue_.on_gpu()) {
    lights.sky.pixels = sky_pixels_.data();
    lights.sky.starts = sky_starts_.data();
  }
  lights.per_emitted_power =
      emitted_power_ > 0 ? (lights.sky.is_sampled() ? 1 - sky_probability(lights) : 1) / emitted_power_ : 0;

  scene_data_.loose.march_steps = options.march_steps;
  scene_data_.max_bounces = options.max_bounces;
  scene_data_.ambient = options.ambient;
}

}  // namespace warpglass::raytracer
