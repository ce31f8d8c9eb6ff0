#pragma once

// The integrators that use no random numbers, in the form of laws/paths.inl.

#include "compute/raytracer/paths.hpp"

namespace warpglass::raytracer {

/// The fainter branch at each glass surface waits. It has at most half of the light, so few can pile up.
struct WaitingBranch {
  static constexpr int most = 12;

  Segment segment;
  Vec3 weight;
  int bounces = 0;
};

/// Takes a path to its next surface, and returns whether it goes on from there.
template <class Connect>
WG_HOST_DEVICE bool extend_branch(const Scenery& scenery, Path& path, Segment& segment,
                                  const Contact& contact, WaitingBranch* waiting, Vec3& radiance,
                                  const Connect& connect) {
  constexpr float invisible = 2e-4F;
  if (!contact.found()) {
    radiance += path.weight * light_from_afar(scenery.lights, segment.direction, 0, true);
    return false;
  }
  const Spot spot = spot_at(scenery, segment, contact);
  const Shading shading(scenery, spot, -segment.direction, 0.5F);
  const Bsdf& bsdf = shading.bsdf();
  radiance += path.weight * spot.finish.emission;
  for (int slot = 0; slot < scenery.lights.lamp_count && bsdf.spreads(); ++slot) {
    const Lamp& lamp = scenery.lights.lamps[slot];
    const LampTurn sharp{lamp.place, 0, lamp.power, lamp.is_sun ? 1 : 0};
    connect_light(spot, shading, sample_lamp(sharp, spot.leaving({}, false).origin, 0), path.weight, slot,
                  connect, true);
  }
  if (!bsdf.is_clear && scenery.ambient > 0) {
    radiance +=
        scenery.ambient * (path.weight * bsdf.color * sky_along(scenery.lights.sky, spot.normal()).radiance);
  }
  if (path.bounces++ == scenery.max_bounces) {
    return false;
  }

  segment = spot.leaving(shading.world({-bsdf.view.x, -bsdf.view.y, bsdf.view.z}), false);
  if (!bsdf.is_clear) {
    path.weight = path.weight * bsdf.reflectance;
    return largest(path.weight) > invisible;
  }
  const Refraction refraction = refract(bsdf.view, {0, 0, 1}, bsdf.ratio);
  const WaitingBranch back{segment, refraction.reflectance * path.weight, path.bounces};
  const WaitingBranch through{
      spot.leaving(shading.world(bsdf.bends ? refraction.direction : -bsdf.view), true),
      (1 - refraction.reflectance) * (path.weight * bsdf.transmittance()), path.bounces};
  const WaitingBranch& fainter = refraction.reflectance < 0.5F ? back : through;
  const WaitingBranch& brighter = refraction.reflectance < 0.5F ? through : back;
  if (largest(fainter.weight) > invisible && path.waiting < WaitingBranch::most) {
    waiting[path.waiting++] = fainter;
  }
  segment = brighter.segment;
  path.weight = brighter.weight;
  return largest(path.weight) > invisible;
}

/// Direct light with shadows, mirrors, and both branches at glass.
template <class Connect>
WG_HOST_DEVICE bool extend_whitted(const Scenery& scenery, Path& path, Segment& segment,
                                   const Contact& contact, WaitingBranch* waiting, Vec3& radiance,
                                   const Connect& connect) {
  if (extend_branch(scenery, path, segment, contact, waiting, radiance, connect)) {
    return true;
  }
  if (path.waiting == 0) {
    return false;
  }
  const WaitingBranch& next = waiting[--path.waiting];
  segment = next.segment;
  path.weight = next.weight;
  path.bounces = next.bounces;
  return true;
}

WG_HOST_DEVICE inline Vec3 color_of_normal(const Scenery& scenery, const Segment& segment,
                                           const Contact& contact) {
  return contact.found() ? 0.5F * (spot_at(scenery, segment, contact).outward + Vec3{1, 1, 1})
                         : sky_along(scenery.lights.sky, segment.direction).radiance;
}

}  // namespace warpglass::raytracer
