#include "compute/raytracer/settings.hpp"

#include "compute/raytracer/layout.hpp"
#include "compute/raytracer/options.hpp"

namespace warpglass::raytracer {
namespace {

Vec3 vector(const Entry& entry, const char* key) {
  return entry.vector(key).as<float>();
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
          vector(entry, "checker_color"),
          entry.real("metallic"),
          kind == Material::Kind::pbr ? entry.real("transmission") : 0};
}

Environment read_gradient(const Entry& environment) {
  return {vector(environment, "radiance"),
          vector(environment, environment.text("kind") == "sky" ? "horizon" : "radiance")};
}

Settings read_settings(const Scene& scene) {
  const Entry render = scene.entry("render");

  Settings settings{.width = scene.entry("image").integer("width"),
                    .height = scene.entry("image").integer("height"),
                    .camera = read_camera(scene.entry("camera")),
                    .integrator = render.choice<Integrator>("integrator"),
                    .samples = render.integer("samples"),
                    .seed = static_cast<std::uint32_t>(render.number("seed")),
                    .gain = std::exp2(render.real("exposure"))};
  settings.world = {
      .geometry = {.march_steps = render.text("geometry") == "marched" ? render.integer("march_steps") : 0},
      .environment = read_gradient(scene.entry("environment")),
      .max_bounces = render.integer("max_bounces"),
      .ambient = render.real("ambient")};

  for (const Entry& entry : scene.entries("material")) {
    settings.materials.push_back(read_material(entry));
  }
  for (const Entry& entry : scene.entries("object")) {
    if (entry.text("shape") == "sphere" || entry.text("shape") == "plane") {
      settings.shapes.push_back(read_shape(entry, settings.materials.size()));
    }
  }
  settings.materials.emplace_back();
  for (const Entry& entry : scene.entries("light")) {
    if (entry.text("kind") == "point") {
      settings.lights.push_back({vector(entry, "position"), vector(entry, "intensity")});
    }
  }
  return settings;
}

std::vector<Problem> check(const Scene& scene) {
  const Options options = read_options(scene);
  Census census = take_census(scene);
  const Entry environment = scene.entry("environment");
  const Environment& gradient = options.sky.gradient;
  if (options.integrator != Integrator::normals && !census.glows && options.lamps.empty() &&
      !options.panorama && largest(gradient.zenith + gradient.horizon) == 0) {
    census.notes.push_back(
        environment.problem("radiance", "nothing gives off light, so the picture is black"));
  }
  if (options.panorama && options.panorama->had_bad_pixels) {
    census.notes.push_back(
        environment.problem("file", "some of its pixels are infinite or not numbers, and were replaced"));
  }
  if (options.panorama && std::abs(options.sky.width - 2 * options.sky.height) > 2) {
    census.notes.push_back(environment.problem(
        "file", "it is not twice as wide as it is high; it was stretched over longitude and latitude"));
  }
  return std::move(census.notes);
}

}  // namespace warpglass::raytracer
