#include "compute/lab/cases/sphere_scene.hpp"

#include "compute/raytracer/scene/entries.hpp"

namespace warpglass::lab {
namespace {

/// Reads a sphere or a plane. The default material comes after the scene's own.
raytracer::Shape read_sphere_or_plane(const Entry& entry, std::size_t default_material) {
  const auto named = entry.referent("material");
  const auto material = static_cast<int>(named ? named->index() : default_material);
  if (entry.text("shape") == "sphere") {
    return {entry.vector("center").as<float>(), entry.real("radius"), {}, material};
  }
  return {entry.vector("point").as<float>(), 0, entry.direction("normal").as<float>(), material};
}

}  // namespace

SphereScene read_sphere_scene(const Scene& scene) {
  const Entry render = scene.entry("render");

  SphereScene spheres{.width = scene.entry("image").integer("width"),
                      .height = scene.entry("image").integer("height"),
                      .camera = raytracer::read_camera(scene.entry("camera"))};
  spheres.world = {
      .geometry = {.march_steps = render.text("geometry") == "marched" ? render.integer("march_steps") : 0},
      .environment = raytracer::read_gradient(scene.entry("environment")),
      .max_bounces = render.integer("max_bounces"),
      .ambient = render.real("ambient")};

  for (const Entry& entry : scene.entries("material")) {
    spheres.materials.push_back(raytracer::read_material(entry));
  }
  for (const Entry& entry : scene.entries("object")) {
    if (entry.text("shape") == "sphere" || entry.text("shape") == "plane") {
      spheres.shapes.push_back(read_sphere_or_plane(entry, spheres.materials.size()));
    }
  }
  spheres.materials.emplace_back();
  for (const Entry& entry : scene.entries("light")) {
    if (entry.text("kind") == "point") {
      spheres.lights.push_back({entry.vector("position").as<float>(), entry.vector("intensity").as<float>()});
    }
  }
  return spheres;
}

}  // namespace warpglass::lab
