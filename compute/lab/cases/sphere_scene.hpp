#pragma once

#include <vector>

#include "compute/core/graphics/camera.hpp"
#include "compute/core/scene/scene.hpp"
#include "compute/raytracer/analytic/tracer.hpp"

namespace warpglass::lab {

/// The single spheres, planes and point lights of a ray tracer's scene, in host memory.
struct SphereScene {
  int width = 0;
  int height = 0;
  Camera camera;
  raytracer::AnalyticScene world;  ///< Its array pointers are left null.
  std::vector<raytracer::Shape> shapes;
  std::vector<raytracer::Material> materials;
  std::vector<raytracer::PointLight> lights;
};

SphereScene read_sphere_scene(const Scene& scene);

}  // namespace warpglass::lab
