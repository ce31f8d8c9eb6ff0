#pragma once

#include <vector>

#include "compute/core/camera.hpp"
#include "compute/core/scene.hpp"
#include "compute/raytracer/integrators.hpp"

namespace warpglass::raytracer {

struct Settings {
  int width = 0;
  int height = 0;
  Camera camera;
  Integrator integrator = Integrator::path;
  int samples = 1;
  std::uint32_t seed = 0;
  float gain = 1;
  World world;  ///< Without its arrays.
  std::vector<Shape> shapes;
  std::vector<Material> materials;
  std::vector<PointLight> lights;
};

/// Throws InputError if values conflict.
Settings read_settings(const Scene& scene);
std::vector<Problem> check(const Scene& scene);

}  // namespace warpglass::raytracer
