#include "compute/raytracer/scene/options.hpp"

#include "compute/raytracer/scene/entries.hpp"
#include "compute/raytracer/scene/model_fixtures.hpp"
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
  if (!scene.entry("camera").text("from_model").empty()) {
    Scene placed = scene;
    adopt_model_camera(placed);
    return read_options(placed);
  }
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
                  .scatters_once = render.text("scattering") == "single",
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

  options.punctual_lights = read_punctual_lights(scene, options.origin);
  read_sky(scene.entry("environment"), options);
  return options;
}

}  // namespace warpglass::raytracer
