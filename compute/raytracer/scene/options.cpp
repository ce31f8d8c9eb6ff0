#include "compute/raytracer/scene/options.hpp"

#include <algorithm>

#include "compute/raytracer/scene/entries.hpp"
#include "compute/raytracer/scene/objects.hpp"

namespace warpglass::raytracer {
namespace {

/// The rendering origin: the point that the camera looks at, snapped to a grid so coarse that navigation
/// seldom changes it.
Vec3d origin_for(const Entry& camera) {
  constexpr double min_cell_over_distance = 16;
  const Vec3d target = camera.vector("look_at");
  const double cell = std::exp2(
      3 * std::ceil(std::log2(min_cell_over_distance * length(target - camera.vector("position"))) / 3));
  return cell * Vec3d{std::round(target.x / cell), std::round(target.y / cell), std::round(target.z / cell)};
}

PunctualLight read_punctual_light(const Entry& light, Vec3d origin) {
  if (light.text("kind") == "point") {
    return {(light.vector("position") - origin).as<float>(), light.vector("intensity").as<float>()};
  }
  // A narrower sun disc is below the resolution of a float direction.
  constexpr double min_degrees = 0.01;
  const double degrees = light.number("angle_degrees");
  return {light.direction("toward").as<float>(), light.vector("irradiance").as<float>(), true,
          degrees < min_degrees ? 0 : static_cast<float>(1 - std::cos(degrees * pi / 360))};
}

void read_sky(const Entry& entry, Options& options) {
  Sky& sky = options.sky;
  if (entry.text("kind") != "image") {
    sky.gradient = read_gradient(entry);
    return;
  }
  options.panorama = reading_file_of(entry, read_panorama);
  const Panorama& panorama = *options.panorama;
  const double turns = entry.number("rotate") / 360;
  sky = {.pixels = panorama.picture.pixels.data(),
         .width = panorama.picture.width,
         .height = panorama.picture.height,
         .strength = entry.real("strength"),
         .turn = static_cast<float>(turns - std::round(turns)),
         .starts = panorama.starts.data(),
         .columns = entry.real("strength") > 0 ? panorama.columns : 0,
         .rows = panorama.rows};
}

}  // namespace

Options read_options(const Scene& scene) {
  const Entry render = scene.entry("render");
  const Entry camera = scene.entry("camera");
  Options options{.width = scene.entry("image").integer("width"),
                  .height = scene.entry("image").integer("height"),
                  .camera = read_camera(camera),
                  .integrator = render.choice<Integrator>("integrator"),
                  .schedule = render.choice<Schedule>("schedule"),
                  .samples = render.integer("samples"),
                  .seed = static_cast<std::uint32_t>(render.number("seed")),
                  .max_bounces = render.integer("max_bounces"),
                  .march_steps = render.text("geometry") == "marched" ? render.integer("march_steps") : 0,
                  .ambient = render.real("ambient"),
                  .gain = std::exp2(render.real("exposure")),
                  .tone_map = render.choice<ToneMap>("tone_map"),
                  .view = render.choice<View>("view"),
                  .denoise = render.choice<Denoise>("denoise")};
  options.origin = origin_for(camera);
  options.camera.position = (camera.vector("position") - options.origin).as<float>();
  const double focus = camera.number("focus_distance");
  options.lens = {
      0.5F * camera.real("aperture"),
      static_cast<float>(focus > 0 ? focus : length(camera.vector("look_at") - camera.vector("position")))};

  for (const Entry& light : scene.entries("light")) {
    options.punctual_lights.push_back(read_punctual_light(light, options.origin));
  }
  std::stable_partition(options.punctual_lights.begin(), options.punctual_lights.end(),
                        [](const PunctualLight& punctual_light) { return punctual_light.cap > 0; });
  read_sky(scene.entry("environment"), options);
  return options;
}

}  // namespace warpglass::raytracer
