#include "compute/raytracer/scene/checks.hpp"

#include "compute/raytracer/scene/layout.hpp"
#include "compute/raytracer/scene/options.hpp"

namespace warpglass::raytracer {

std::vector<Diagnostic> check(const Scene& scene) {
  const Options options = read_options(scene);
  SceneStats stats = collect_stats(scene);
  const Entry environment = scene.entry("environment");
  const Environment& gradient = options.sky.gradient;
  if (options.integrator != Integrator::normals && !stats.is_emissive && options.punctual_lights.empty() &&
      !options.panorama && max_component(gradient.zenith + gradient.horizon) == 0) {
    stats.notes.push_back(
        environment.diagnostic("radiance", "nothing gives off light, so the picture is black"));
  }
  if (options.panorama && options.panorama->had_bad_pixels) {
    stats.notes.push_back(
        environment.diagnostic("file", "some of its pixels are infinite or not numbers, and were replaced"));
  }
  if (options.panorama && std::abs(options.sky.width - 2 * options.sky.height) > 2) {
    stats.notes.push_back(environment.diagnostic(
        "file", "it is not twice as wide as it is high; it was stretched over longitude and latitude"));
  }
  return std::move(stats.notes);
}

}  // namespace warpglass::raytracer
