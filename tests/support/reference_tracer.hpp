#pragma once

// A brute-force path tracer of spheres and planes, as an oracle. It shares none of the product's light
// sampling, multiple importance sampling or Sobol points.

#include <random>

#include "compute/raytracer/analytic/tracer.hpp"

namespace warpglass::raytracer::reference {

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  /// In [0, 1).
  float next() { return static_cast<float>(engine_() >> 8) * 0x1p-24F; }

 private:
  std::mt19937 engine_;
};

struct Bounce {
  Vec3 direction;
  float weight = 1;  ///< The sample's weight, apart from the surface's colour.
};

/// Cosine-weighted hemisphere sampling, by Malley's method.
inline Bounce sample_diffuse(Vec3 normal, Random& random) {
  const float area = random.next();
  return {to_world(on_circle(std::sqrt(area), random.next(), std::sqrt(1 - area)), Tangents(normal), normal)};
}

/// Samples GGX's visible normals, by the spherical caps of Dupuy and Benyoub (2023).
inline Bounce sample_rough_metal(float alpha, Vec3 normal, Vec3 to_viewer, Random& random) {
  const Tangents across(normal);
  const Vec3 stretch{alpha, alpha, 1};
  const Vec3 view = normalized(
      stretch * Vec3{dot(to_viewer, across.first), dot(to_viewer, across.second), dot(to_viewer, normal)});
  const float height = 1 - random.next() * (1 + view.z);
  const Vec3 facet =
      stretch * (view + on_circle(std::sqrt(max(1 - square(height), 0.0F)), random.next(), height));
  const Vec3 direction = reflect(to_viewer, to_world(facet, across, normal));
  const float cosine = dot(direction, normal);
  return {direction, cosine > 0 ? smith_g1(cosine, alpha) : 0};
}

inline Ray scatter(const AnalyticSurface& surface, Vec3& weight, Random& random) {
  const Material& material = surface.material;
  Bounce bounce{reflect(surface.to_viewer, surface.normal)};
  if (material.kind == Material::Kind::glass) {
    const Refraction refraction = refract(surface.to_viewer, surface.normal, surface.index_ratio());
    if (random.next() < refraction.reflectance) {
      return surface.leaving(bounce.direction);
    }
    weight = weight * surface.transmittance();
    return surface.leaving(refraction.direction);
  }
  if (material.kind == Material::Kind::diffuse) {
    bounce = sample_diffuse(surface.normal, random);
  } else if (material.is_rough_metal()) {
    bounce = sample_rough_metal(material.alpha, surface.normal, surface.to_viewer, random);
  }
  weight = bounce.weight * (weight * surface.color);
  return surface.leaving(bounce.direction);
}

/// An unbiased path tracer. Point lights are sampled at each vertex, and emitters are found only by BSDF
/// sampling.
inline Vec3 trace_path(const AnalyticScene& world, Ray ray, Random& random) {
  // Russian roulette starts only at this throughput, where the noise that it adds is too faint to see.
  constexpr float faint = 0.02F;
  AnalyticTracer tracer(world);
  Vec3 sum;
  Vec3 weight{1, 1, 1};
  for (int bounces = 0;; ++bounces) {
    const ShapeHit hit = tracer.cast(ray);
    if (hit.shape == no_shape) {
      return sum + weight * world.environment.radiance(ray.direction);
    }
    const AnalyticSurface surface = tracer.surface_at(ray, hit);
    sum += weight * surface.material.emission;
    if (bounces == world.max_bounces) {
      return sum;
    }
    sum += weight * tracer.direct_light(surface);
    ray = scatter(surface, weight, random);

    if (const float survival = max_component(weight) / faint; survival < 1) {
      if (random.next() >= survival) {
        return sum;
      }
      weight = weight / survival;
    }
  }
}

}  // namespace warpglass::raytracer::reference
