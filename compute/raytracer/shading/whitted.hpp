#pragma once

// The deterministic integrators, Whitted's and normals, one vertex at a time as in paths.inl.

#include "compute/raytracer/shading/paths.hpp"

namespace warpglass::raytracer {

/// A stack entry for the fainter branch at a glass surface. That has at most half of the light, so the stack
/// stays short.
struct WaitingBranch {
  static constexpr int maximum = 12;

  Ray ray;
  Vec3 weight;
  int bounces = 0;
};

/// Shades a branch at its hit, and returns whether it continues.
template <class Connect>
WG_HOST_DEVICE bool extend_branch(const SceneData& scene_data, Path& path, Ray& ray, const Hit& hit,
                                  WaitingBranch* waiting, Vec3& radiance, const Connect& connect) {
  constexpr float invisible = 2e-4F;
  if (!hit.found()) {
    radiance += path.weight * environment_light(scene_data.lights, ray.direction, 0, true);
    return false;
  }
  const SurfaceInteraction interaction = interaction_at(scene_data, ray, hit);
  const Shading shading({scene_data.microfacets.albedos, true}, interaction, {}, -ray.direction, 0.5F);
  const Bsdf& bsdf = shading.bsdf();
  radiance += path.weight * interaction.material_values.emission;
  for (int slot = 0; slot < scene_data.lights.punctual_count && bsdf.has_non_specular(); ++slot) {
    SelectedLight sharp = selected_light(scene_data.lights.punctual_lights[slot], interaction.place, 1, 0);
    sharp.cap = 0;
    connect_light(interaction, shading,
                  sample_punctual_light(sharp, interaction.leaving({}, false).origin, 0), path.weight, slot,
                  connect, true);
  }
  if (!bsdf.is_transmissive && scene_data.ambient > 0) {
    radiance += scene_data.ambient *
                (path.weight * bsdf.color * sky_along(scene_data.lights.sky, interaction.normal()).radiance);
  }
  if (path.bounces++ == scene_data.max_bounces) {
    return false;
  }

  ray = interaction.leaving(shading.world({-bsdf.view.x, -bsdf.view.y, bsdf.view.z}), false);
  if (!bsdf.is_transmissive) {
    path.weight = path.weight * bsdf.reflectance;
    return max_component(path.weight) > invisible;
  }
  const Refraction refraction = refract(bsdf.view, {0, 0, 1}, bsdf.ratio);
  const WaitingBranch back{ray, refraction.reflectance * path.weight, path.bounces};
  const WaitingBranch through{
      interaction.leaving(shading.world(bsdf.refracts ? refraction.direction : -bsdf.view), true),
      (1 - refraction.reflectance) * (path.weight * bsdf.transmittance()), path.bounces};
  const WaitingBranch& fainter = refraction.reflectance < 0.5F ? back : through;
  const WaitingBranch& brighter = refraction.reflectance < 0.5F ? through : back;
  if (max_component(fainter.weight) > invisible && path.state < WaitingBranch::maximum) {
    waiting[path.state++] = fainter;
  }
  ray = brighter.ray;
  path.weight = brighter.weight;
  return max_component(path.weight) > invisible;
}

/// Whitted (1980) ray tracing: direct light with shadows, mirror reflection, and both branches at glass.
template <class Connect>
WG_HOST_DEVICE bool extend_whitted(const SceneData& scene_data, Path& path, Ray& ray, const Hit& hit,
                                   WaitingBranch* waiting, Vec3& radiance, const Connect& connect) {
  if (extend_branch(scene_data, path, ray, hit, waiting, radiance, connect)) {
    return true;
  }
  if (path.state == 0) {
    return false;
  }
  const WaitingBranch& next = waiting[--path.state];
  ray = next.ray;
  path.weight = next.weight;
  path.bounces = next.bounces;
  return true;
}

WG_HOST_DEVICE inline Vec3 color_of_normal(const SceneData& scene_data, const Ray& ray, const Hit& hit) {
  return hit.found() ? 0.5F * (interaction_at(scene_data, ray, hit).outward + Vec3{1, 1, 1})
                     : sky_along(scene_data.lights.sky, ray.direction).radiance;
}

}  // namespace warpglass::raytracer
