#include "compute/raytracer/checks.hpp"

#include "compute/raytracer/layout.hpp"
#include "compute/raytracer/options.hpp"

namespace warpglass::raytracer {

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
