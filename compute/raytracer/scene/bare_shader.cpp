#include "compute/raytracer/scene/bare_shader.hpp"

#include <algorithm>

#include "compute/raytracer/scene/fields.hpp"
#include "compute/raytracer/scene/navigation.hpp"
#include "compute/raytracer/scene/studio.hpp"
#include "compute/raytracer/sdf/interpreter.hpp"

namespace warpglass::raytracer {
namespace {

constexpr int probes = FieldInterpreter::lanes;
using Probes = std::array<float, probes>;

template <class Place>
Probes distances_at(const FieldInterpreter& field, const Place& place_of) {
  std::array<Probes, 3> places{};
  for (int i = 0; i < 3 * probes; ++i) {
    places.at(i % 3).at(i / 3) = place_of(i / 3)[i % 3];
  }
  Probes distances{};
  field.evaluate(places[0].data(), places[1].data(), places[2].data(), probes, distances.data());
  std::ranges::replace_if(distances, [](float distance) { return !std::isfinite(distance); }, 0.0F);
  return distances;
}

/// Points scattered within ±1. The first is the origin.
Vec3 scattered(int index) {
  const auto turns = static_cast<float>(index);
  return {std::sin(2.4F * turns), std::sin(3.7F * turns), std::sin(5.3F * turns)};
}

/// Whether the surface is still near, high above the origin, as a lattice's or a cave's is.
bool hides_the_sky(const FieldInterpreter& field) {
  constexpr float height = 100;
  const Probes distances =
      distances_at(field, [](int i) { return height * (0.5F * scattered(i) + Vec3{0, 1, 0}); });
  return std::ranges::count_if(distances, [](float distance) { return distance < 0.1F * height; }) >
         probes / 2;
}

/// Puts the camera in the open, and lights a field that no sky can reach.
void suit_to_field(Scene& scene) {
  const FieldInterpreter field(field_of(scene, scene.entry("object")));
  const bool is_enclosed = hides_the_sky(field);
  const Vec3 usual = scene.entry("camera").vector("position").as<float>();
  // A tunnel runs along z, through the origin.
  const auto viewpoint = [&](int i) {
    return (is_enclosed ? Vec3{0, 0, usual.z} : usual) +
           (4.0F * static_cast<float>(i) / probes) * scattered(i);
  };
  const Probes room = distances_at(field, viewpoint);
  const float enough = std::min(0.5F, 0.8F * std::ranges::max(room));
  const auto best =
      std::ranges::find_if(room, [&](float distance) { return distance >= enough; }) - room.begin();
  const Vec3d place = viewpoint(static_cast<int>(best % probes)).as<double>();
  set_point(scene, "camera.position", place, length(place));
  if (is_enclosed) {
    scene.set("camera.fov_degrees", 70.0);
    scene.set("render.integrator", "whitted");
    scene.set("render.ambient", 0.5);
    scene.set("render.samples", 16.0);
    scene.set("render.denoise", "off");
    const std::string lamp = scene.append("light");
    scene.set(lamp + ".position", scene.get("camera.position"));
    scene.set(lamp + ".intensity", Numbers(3, 3));
  }
  is_enclosed ? add_studio_sky(scene, false, 1) : add_studio_lights(scene, false);
}

}  // namespace

Scene scene_around_shader(const std::string& path) {
  Scene scene = scene_with_file(path, "sdf");
  scene.set("object.0.distance", "// The file below is used.");
  scene.set("object.0.detail", 2e-4);
  scene.set("camera.position", Numbers{1.7, 1.2, 3.1});
  scene.set("render.max_bounces", 3.0);
  try {
    suit_to_field(scene);
  } catch (const std::runtime_error&) {
    // The scene opens all the same, and reports the fault where its keys can mend it.
    add_studio_lights(scene, false);
  }
  return scene;
}

}  // namespace warpglass::raytracer
