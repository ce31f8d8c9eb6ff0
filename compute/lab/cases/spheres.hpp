#pragma once

// A plain Whitted tracer of matt and mirror surfaces under one light.

#include "compute/core/graphics/frame.hpp"
#include "compute/lab/measure/comparison.hpp"
#include "compute/raytracer/analytic/tracer.hpp"
#include "compute/raytracer/film/film.hpp"

namespace warpglass::lab::spheres {

using raytracer::AnalyticScene;
using raytracer::Film;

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

/// Extends a path to its next surface, and returns whether it continues. `on_cast` is called for each ray.
template <class Probe>
WG_HOST_DEVICE bool bounce(const AnalyticScene& world, Path& path, const Probe& on_cast) {
  using namespace raytracer;
  on_cast(path);
  const ShapeHit hit = world.geometry.nearest(path.ray);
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
    path.ray = {.origin = place, .direction = reflect(-path.ray.direction, normal), .from = hit.shape};
    return true;
  }

  path.sum += world.ambient * (path.weight * world.environment.radiance(normal));
  const Vec3 offset = world.lights->position - place;
  const float distance = length(offset);
  if (const float cosine = dot(normal, offset) / distance; cosine > 0) {
    on_cast(path);
    const Ray shadow{.origin = place, .direction = offset / distance, .from = hit.shape};
    if (world.geometry.nearest(shadow).distance >= distance) {
      path.sum += (cosine / (pi_f * square(distance))) * (path.weight * world.lights->intensity);
    }
  }
  return false;
}

/// For one pixel: its rays, and its share of the casts that its warp executed.
struct LaneCount {
  float rays = 0;
  float warp_casts = 0;
};

enum class Launch : std::uint8_t { rows, tiles, each_bounce };

struct Job {
  AnalyticScene world;
  Film film;
  PictureTarget target;
  /// Two pictures' worth of paths, for the variant with a kernel for each bounce.
  Path* paths = nullptr;
  int* survivors = nullptr;    ///< The count of surviving paths at each bounce, for the same variant.
  LaneCount* lanes = nullptr;  ///< If given, an instrumented kernel runs, and adds to these.
};

void trace_on_gpu(Queue& queue, const Job& job, Launch launch);

void measure(Workbench& bench, Case& into);

}  // namespace warpglass::lab::spheres
