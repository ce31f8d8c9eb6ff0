#include "compute/raytracer/settings.hpp"

#include <algorithm>

namespace warpglass::raytracer {
namespace {

Vec3 vector(const Entry& entry, const char* key) {
  return entry.vector(key).as<float>();
}

Camera read_camera(const Entry& entry) {
  const Vec3d forward = entry.vector("look_at") - entry.vector("position");
  if (!(length(forward) > 0)) {
    entry.fail("look_at", "this is the camera's own position");
  }
  if (length(cross(normalized(forward), entry.direction("up"))) < 1e-9) {
    entry.fail("up", "the camera looks along this direction; choose another");
  }
  return Camera::looking(entry.vector("position"), entry.vector("look_at"), entry.direction("up"),
                         entry.number("fov_degrees"));
}

Material read_material(const Entry& entry) {
  const auto kind = entry.choice<Material::Kind>("kind");
  return {kind,
          vector(entry, "color"),
          vector(entry, "emission"),
          square(entry.real("roughness")),
          entry.real("ior"),
          kind == Material::Kind::diffuse ? entry.real("checker_size") : 0,
          vector(entry, "checker_color")};
}

/// The default material follows the scene's own.
Shape read_shape(const Entry& entry, std::size_t default_material) {
  const auto named = entry.referent("material");
  const auto material = static_cast<int>(named ? named->index() : default_material);
  if (entry.text("shape") == "sphere") {
    return {vector(entry, "center"), entry.real("radius"), {}, material};
  }
  return {vector(entry, "point"), 0, entry.direction("normal").as<float>(), material};
}

}  // namespace

Settings read_settings(const Scene& scene) {
  const Entry render = scene.entry("render");
  const Entry sky = scene.entry("environment");
  Settings settings{.width = scene.entry("image").integer("width"),
                    .height = scene.entry("image").integer("height"),
                    .camera = read_camera(scene.entry("camera")),
                    .integrator = render.choice<Integrator>("integrator"),
                    .samples = render.integer("samples"),
                    .seed = static_cast<std::uint32_t>(render.number("seed")),
                    .gain = std::exp2(render.real("exposure"))};
  settings.world = {
      .geometry = {.march_steps = render.text("geometry") == "marched" ? render.integer("march_steps") : 0},
      .environment = {vector(sky, "radiance"),
                      vector(sky, sky.text("kind") == "sky" ? "horizon" : "radiance")},
      .max_bounces = render.integer("max_bounces"),
      .ambient = render.real("ambient")};

  for (const Entry& entry : scene.entries("material")) {
    settings.materials.push_back(read_material(entry));
  }
  for (const Entry& entry : scene.entries("object")) {
    settings.shapes.push_back(read_shape(entry, settings.materials.size()));
  }
  settings.materials.emplace_back();
  for (const Entry& entry : scene.entries("light")) {
    settings.lights.push_back({vector(entry, "position"), vector(entry, "intensity")});
  }
  return settings;
}

std::vector<Problem> check(const Scene& scene) {
  const Settings settings = read_settings(scene);
  const Environment& sky = settings.world.environment;
  const bool glows = std::any_of(settings.materials.begin(), settings.materials.end(),
                                 [](const Material& material) { return largest(material.emission) > 0; });
  if (settings.integrator != Integrator::normals && !glows && settings.lights.empty() &&
      largest(sky.zenith + sky.horizon) == 0) {
    return {
        scene.entry("environment").problem("radiance", "nothing gives off light, so the picture is black")};
  }
  return {};
}

}  // namespace warpglass::raytracer
