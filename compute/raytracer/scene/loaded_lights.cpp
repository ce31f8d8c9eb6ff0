#include "compute/raytracer/scene/loaded_lights.hpp"

#include <algorithm>

#include "compute/raytracer/shading/lights.hpp"

namespace warpglass::raytracer {
namespace {

/// The mean brightness of an emission map over a triangle, from a few points. It is never 0, since they may
/// miss a bright spot.
float share_emitted(const SceneLayout& layout, const Part& part, int triangle) {
  constexpr float least = 0.01F;
  constexpr std::array<Vec3, 7> points{
      {{4, 4, 4}, {10, 1, 1}, {1, 10, 1}, {1, 1, 10}, {5.5, 5.5, 1}, {5.5, 1, 5.5}, {1, 5.5, 5.5}}};
  const int map = layout.materials[part.material].emission_map;
  if (map < 0) {
    return 1;
  }
  const Texture texture =
      layout.maps[map].texture(layout.maps[map].image->pixels.data(), texture_levels().data());
  const Instance instance{.vertices = part.mesh->vertices.data(),
                          .extras = part.mesh->extras.empty() ? nullptr : part.mesh->extras.data()};
  float sum = 0;
  for (const Vec3 weights : points) {
    sum += max_component(instance.texel(texture, part.mesh->triangles[triangle], weights / 12.0F).color);
  }
  return least + sum / points.size();
}

/// The emitters in the order of `Lights::emitter_leaves`, and the bounds of those that give light.
struct EmitterList {
  std::vector<Emitter> emitters;
  std::vector<LightBounds> bounds;

  void add(const Emitter& emitter, const Bounds<float>& box, double area) {
    if (const double power = area * brightness(emitter.emission); power > 0) {
      bounds.push_back({box, emitter.normal, power, static_cast<int>(emitters.size())});
    }
    emitters.push_back(emitter);
  }

  void add_sphere(const Emitter& sphere, double area) {
    add(sphere, Bounds<float>{sphere.point, sphere.point}.grown(sphere.radius), area);
  }

  void add_triangles(const SceneLayout& layout, int owner) {
    const Part& part = layout.parts[owner];
    const Material& material = layout.materials[part.material];
    for (int index = 0; brightness(material.emission) > 0 && index < std::ssize(part.mesh->triangles);
         ++index) {
      const auto corner = [&](int which) {
        return part.mesh->vertices[part.mesh->triangles[index][which]].position;
      };
      const WorldTriangle facet(part.to_world, corner(0), corner(1), corner(2));
      // It shines from both sides, where a sphere shines from one.
      add({facet.a, 0, material.emission, owner, facet.b - facet.a, index, facet.c - facet.a, facet.area,
           facet.normal, facet.margin, material.emission_map >= 0 || material.is_cutout() ? 1 : 0},
          Bounds<float>{facet.a, facet.a}.with(facet.b).with(facet.c),
          2.0 * facet.area * share_emitted(layout, part, index));
    }
  }
};

}  // namespace

std::vector<int> LoadedLights::set_layout(const SceneLayout& layout) {
  const auto emission = [&](const auto& object) { return layout.materials[object.material].emission; };
  const auto emits = [&](const Shape& shape) { return brightness(emission(shape)) > 0; };
  EmitterList list;
  std::vector<ProxySphere> proxies;
  for (const auto& [sphere, area] : layout.proxies) {
    list.add_sphere(
        {sphere.point, sphere.radius, emission(sphere), Hit::field, {}, static_cast<int>(proxies.size())},
        area);
    proxies.push_back(sphere);
  }
  std::vector<int> planes;
  const bool shapes_emit = std::ranges::any_of(layout.shapes, emits);
  for (int index = 0; shapes_emit && index < std::ssize(layout.shapes); ++index) {
    const Shape& shape = layout.shapes[index];
    list.add_sphere({shape.point, shape.radius, emission(shape), Hit::shape, {}, index},
                    4 * pi * square(double{shape.radius}));
    if (!shape.is_sphere() && emits(shape)) {
      planes.push_back(index);
    }
  }
  std::vector<int> firsts;
  for (int owner = 0; owner < std::ssize(layout.parts); ++owner) {
    firsts.push_back(static_cast<int>(list.emitters.size()));
    list.add_triangles(layout, owner);
  }

  const BuiltLightTree tree = build_light_tree(list.bounds);
  std::vector<Emitter> leaves;
  std::vector<int> leaf_numbers(list.emitters.size(), -1);
  for (const LightBounds& light : list.bounds) {
    leaf_numbers[light.id] = static_cast<int>(leaves.size());
    leaves.push_back(list.emitters[light.id]);
  }
  lights_.emitters = (emitters_ = Buffer<Emitter>(queue_, leaves)).data();
  lights_.emitter_tree = {(emitter_nodes_ = Buffer<LightNode>(queue_, tree.nodes)).data(), tree.root,
                          emitters_.count()};
  lights_.emitter_leaves = (emitter_leaves_ = Buffer<int>(queue_, leaf_numbers)).data();
  lights_.proxies = (proxies_ = Buffer<ProxySphere>(queue_, proxies)).data();
  lights_.first_shape_emitter = proxies_.count();
  lights_.planes = (planes_ = Buffer<int>(queue_, planes)).data();
  lights_.plane_count = planes_.count();
  return firsts;
}

/// A few lights each get a slot. Of more, the suns take turns, and the points go into a tree.
void LoadedLights::load_punctual_lights() {
  std::vector<PunctualLight> ordered;
  std::vector<LightBounds> points;
  for (int id = 0; id < std::ssize(given_punctual_lights_); ++id) {
    const PunctualLight& light = given_punctual_lights_[id];
    if (light.is_sun || given_punctual_lights_.size() <= punctual_slots) {
      ordered.push_back(light);
    } else if (brightness(light.power) > 0) {
      points.push_back({{light.place, light.place}, {}, brightness(light.power), id});
    }
  }
  lights_.discs = static_cast<int>(
      std::ranges::stable_partition(ordered, [](const PunctualLight& light) { return light.cap > 0; })
          .begin() -
      ordered.begin());
  lights_.listed_slots =
      min(static_cast<int>(ordered.size()), points.empty() ? punctual_slots : punctual_slots / 2);
  lights_.tree_slots = min(static_cast<int>(points.size()), punctual_slots - lights_.listed_slots);

  const BuiltLightTree tree = build_light_tree(points);
  for (const LightBounds& point : points) {
    ordered.push_back(given_punctual_lights_[point.id]);
  }
  lights_.point_tree = {(point_nodes_ = Buffer<LightNode>(queue_, tree.nodes)).data(), tree.root,
                        static_cast<int>(points.size())};
  lights_.punctual_lights = (punctual_lights_ = Buffer<PunctualLight>(queue_, ordered)).data();
  lights_.punctual_count = punctual_lights_.count();
}

void LoadedLights::set_options(const Options& options) {
  if (options.punctual_lights != given_punctual_lights_) {
    given_punctual_lights_ = options.punctual_lights;
    load_punctual_lights();
  }
  if (std::exchange(panorama_, options.panorama) != options.panorama) {
    const bool copies = panorama_ && queue_.on_gpu();
    sky_pixels_ = copies ? Buffer<Vec3>(queue_, panorama_->picture.pixels) : Buffer<Vec3>();
    sky_starts_ = copies ? Buffer<std::uint32_t>(queue_, panorama_->starts) : Buffer<std::uint32_t>();
  }
  lights_.sky = options.sky;
  if (panorama_ && queue_.on_gpu()) {
    lights_.sky.pixels = sky_pixels_.data();
    lights_.sky.starts = sky_starts_.data();
  }
}

}  // namespace warpglass::raytracer
