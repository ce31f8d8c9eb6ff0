#include "compute/raytracer/loaded_scene.hpp"

#include <algorithm>

#include "compute/raytracer/lights.hpp"

namespace warpglass::raytracer {
namespace {

constexpr int byte_values = 256;

/// What each value of a byte means: first as it is, and then in sRGB.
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
  scenery_.coats = coats_.data();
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

bool LoadedScene::set_layout(Layout layout) {
  // The old one lives to the end, so that no new array can have the address of one of its own.
  const Layout old = std::exchange(layout_, std::move(layout));
  former_residents_ = std::exchange(residents_, {});

  std::vector<Instance> instances;
  instances.reserve(layout_.parts.size());
  scenery_.has_cutouts = false;
  for (const Part& part : layout_.parts) {
    const Material& material = layout_.materials[part.material];
    const Vec3* colors = part.has_own_look ? resident(part.mesh->colors) : nullptr;
    const bool is_painted = colors != nullptr || material.has_maps() || material.checker_size > 0;
    instances.push_back({part.to_world, finish_of(material), resident(part.mesh->vertices),
                         resident(part.mesh->triangles), colors, part.material, part.object,
                         is_painted ? 1 : 0});
    scenery_.has_cutouts = scenery_.has_cutouts || material.is_cutout();
  }
  std::vector<Texture> textures;
  textures.reserve(layout_.maps.size());
  for (const MapUse& map : layout_.maps) {
    textures.push_back({resident(map.image->pixels), map.image->width, map.image->height,
                        levels_.data() + (map.is_srgb ? byte_values : 0), map.use});
  }
  std::vector<FieldLook> looks(layout_.fields.size());
  std::transform(layout_.fields.begin(), layout_.fields.end(), looks.begin(),
                 [](const Field& field) { return field.look; });

  scenery_.loose = {resident(layout_.shapes), layout_.loose_shapes};
  scenery_.shape_objects = resident(layout_.shape_objects);
  scenery_.shape_colors = resident(layout_.shape_colors);
  scenery_.materials = resident(layout_.materials);
  scenery_.instances = (instances_ = Buffer<Instance>(queue_, instances)).data();
  scenery_.textures = (textures_ = Buffer<Texture>(queue_, textures)).data();
  scenery_.fields = (fields_ = Buffer<FieldLook>(queue_, looks)).data();
  former_residents_.clear();
  load_emitters();
  return !layout_.has_same_forest(old);
}

void LoadedScene::load_emitters() {
  std::vector<Emitter> emitters;
  std::vector<double> powers;
  for (int index = 0; index < std::ssize(layout_.shapes); ++index) {
    const Shape& shape = layout_.shapes[index];
    if (const double glow = brightness(layout_.materials[shape.material].emission);
        glow > 0 && shape.is_sphere()) {
      emitters.push_back({Contact::shape, index});
      powers.push_back(4 * pi * square(double{shape.radius}) * glow);
    }
  }
  for (int owner = 0; owner < std::ssize(layout_.parts); ++owner) {
    const Part& part = layout_.parts[owner];
    const double glow = brightness(layout_.materials[part.material].emission);
    for (int index = 0; index < std::ssize(part.mesh->triangles) && glow > 0; ++index) {
      emitters.push_back({owner, index});
      const auto corner = [&](int which) {
        return part.mesh->vertices[part.mesh->triangles[index][which]].position;
      };
      powers.push_back(Facet(part.to_world, corner(0), corner(1), corner(2)).area * glow);
    }
  }
  std::vector<std::uint32_t> starts;
  emitted_power_ = static_cast<float>(append_lottery(powers, starts));
  scenery_.lights.emitters = (emitters_ = Buffer<Emitter>(queue_, emitters)).data();
  emitter_starts_ = Buffer<std::uint32_t>(queue_, starts);
  scenery_.lights.emitter_lottery = {emitter_starts_.data(), emitted_power_ > 0 ? emitters_.count() : 0};
}

void LoadedScene::set_options(const Options& options) {
  Lights& lights = scenery_.lights;
  if (options.lamps != host_lamps_) {
    host_lamps_ = options.lamps;
    lamps_ = Buffer<Lamp>(queue_, host_lamps_);
  }
  lights.lamps = lamps_.data();
  lights.lamp_count = lamps_.count();
  lights.discs = static_cast<int>(
      std::count_if(host_lamps_.begin(), host_lamps_.end(), [](const Lamp& lamp) { return lamp.cap > 0; }));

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
      emitted_power_ > 0 ? (lights.sky.is_sampled() ? 1 - sky_chance(lights) : 1) / emitted_power_ : 0;

  scenery_.loose.march_steps = options.march_steps;
  scenery_.max_bounces = options.max_bounces;
  scenery_.ambient = options.ambient;
}

}  // namespace warpglass::raytracer
