#pragma once

// A plain Whitted tracer of matt and mirror surfaces under one light.

#include "compute/core/frame.hpp"
#include "compute/lab/ladder.hpp"
#include "compute/raytracer/kernels.hpp"

namespace warpglass::lab::spheres {

using raytracer::Film;
using raytracer::World;

struct Path {
  raytracer::Ray ray;
  Vec3 weight{1, 1, 1};
  Vec3 sum;
  int column = 0;
  int row = 0;
};

WG_HOST_DEVICE inline Path first_ray(const Film& film, int column, int row) {
  return {.ray = film.ray(static_cast<float>(column) + 0.5F, static_cast<float>(row) + 0.5F),
          .column = column,
          .row = row};
}

/// Takes a path to its next surface, and returns whether it goes on. `on_cast` is called for each ray.
template <class Probe>
WG_HOST_DEVICE bool bounce(const World& world, Path& path, const Probe& on_cast) {
  using namespace raytracer;
  on_cast(path);
  const Hit hit = world.geometry.nearest(path.ray);
  if (hit.shape == no_shape) {
    path.sum += path.weight * world.environment.radiance(path.ray.direction);
    return false;
  }
  const Shape shape = world.geometry.shapes[hit.shape];
  const Material& material = world.materials[shape.material];
  const Vec3 place = path.ray.at(hit.distance);
  const Vec3 normal = shape.normal(place);
  path.weight = path.weight * material.color;
  if (material.kind == Material::Kind::metal) {
    path.ray = {place, reflect(-path.ray.direction, normal), hit.shape};
    return true;
  }

  path.sum += world.ambient * (path.weight * world.environment.radiance(normal));
  const Vec3 offset = world.lights->position - place;
  const float distance = length(offset);
  if (const float cosine = dot(normal, offset) / distance; cosine > 0) {
    on_cast(path);
    if (world.geometry.nearest({place, offset / distance, hit.shape}).distance >= distance) {
      path.sum += (cosine / (pi_f * square(distance))) * (path.weight * world.lights->intensity);
    }
  }
  return false;
}

/// For one pixel: its rays, and its share of the times that its warp cast any.
struct LaneCount {
  float rays = 0;
  float warp_casts = 0;
};

enum class Launch : std::uint8_t { rows, tiles, each_bounce };

struct Job {
  World world;
  Film film;
  PictureTarget target;
  Path* paths = nullptr;       ///< Two pictures' worth, for a kernel for each bounce.
  int* survivors = nullptr;    ///< Likewise: one for each bounce.
  LaneCount* lanes = nullptr;  ///< If given, an instrumented kernel runs, and adds to these.
};

void trace_on_gpu(Queue& queue, const Job& job, Launch launch);

void measure(Workbench& bench, Case& into);

}  // namespace warpglass::lab::spheres
