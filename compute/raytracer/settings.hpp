#pragma once

#include <vector>

#include "compute/core/camera.hpp"
#include "compute/core/scene.hpp"
#include "compute/raytracer/integrators.hpp"

namespace warpglass::raytracer {

/// As much of a scene as `Tracer` knows: single spheres, planes and point lights.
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

// These throw InputError if values conflict.
Camera read_camera(const Entry& entry);
Material read_material(const Entry& entry);
Environment read_gradient(const Entry& environment);
Settings read_settings(const Scene& scene);
std::vector<Problem> check(const Scene& scene);

}  // namespace warpglass::raytracer
