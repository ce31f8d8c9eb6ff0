#pragma once

// Choosing a point of a light, and how likely a given one was.

#include "compute/raytracer/surface.hpp"

namespace warpglass::raytracer {

/// So many lamps are each sampled at every bounce. More take turns.
inline constexpr int lamps_at_once = 4;

struct LightSample {
  Vec3 direction;
  float distance = endless;  ///< To just short of the light.
  Vec3 weight;               ///< Its radiance over `density`.
  float density = 0;         ///< Per steradian. 0 for a light that scattering cannot find.
};

WG_HOST_DEVICE inline float brightness(Vec3 emission) {
  return emission.x + emission.y + emission.z;
}

/// Veach's power heuristic: the share of a light that belongs to the first of two ways of finding it.
WG_HOST_DEVICE inline float share_of(float density, float other_density) {
  return density > 0 ? 1 / (1 + square(other_density / density)) : 1;
}

/// Evenly over the directions whose cosine from an axis is over 1 − `cap`.
WG_HOST_DEVICE inline Vec3 in_cone(Vec3 axis, float cap, float u, float v) {
  const float drop = u * cap;
  return to_world(on_circle(std::sqrt(drop * (2 - drop)), v, 1 - drop), Tangents(axis), axis);
}

WG_HOST_DEVICE inline float cone_density(float cap) {
  return 1 / (2 * pi_f * cap);
}

/// The radiance that gives a sun's irradiance on a surface that faces it.
WG_HOST_DEVICE inline Vec3 sun_radiance(const Lamp& sun) {
  return sun.power / (pi_f * sun.cap * (2 - sun.cap));
}

WG_HOST_DEVICE inline LightSample sample_lamp(const Lamp& lamp, Vec3 from, Uniforms numbers) {
  if (lamp.cap > 0) {
    return {in_cone(lamp.place, lamp.cap, unit_float(numbers.first), unit_float(numbers.second)), endless,
            sun_radiance(lamp) / cone_density(lamp.cap), cone_density(lamp.cap)};
  }
  if (lamp.is_sun) {
    return {lamp.place, endless, lamp.power};
  }
  const float distance = length(lamp.place - from);
  return {(lamp.place - from) / distance, distance, lamp.power / square(distance)};
}

/// The cap that a sphere fills, or 0 from on or inside it, where scattering finds it as well as anything can.
WG_HOST_DEVICE inline float cap_of_sphere(const Shape& sphere, Vec3 from, bool starts_on_it) {
  const float sine_squared = square(sphere.radius) / dot(sphere.point - from, sphere.point - from);
  return sine_squared < 1 && !starts_on_it ? sine_squared / (1 + std::sqrt(1 - sine_squared)) : 0;
}

WG_HOST_DEVICE inline float sphere_density(const Scenery& scenery, const Shape& sphere, float cap) {
  const float power =
      4 * pi_f * square(sphere.radius) * brightness(scenery.materials[sphere.material].emission);
  return cap > 0 ? scenery.lights.per_emitted_power * power * cone_density(cap) : 0;
}

WG_HOST_DEVICE inline float triangle_density(const Scenery& scenery, const Material& material, float distance,
                                             float cosine) {
  return scenery.lights.per_emitted_power * brightness(material.emission) * square(distance) /
         greater(cosine, 1e-9F);
}

WG_HOST_DEVICE inline LightSample sample_sphere(const Scenery& scenery, int index, const Segment& from,
                                                float u, float v) {
  const Shape sphere = scenery.loose.shapes[index];
  const float cap = cap_of_sphere(sphere, from.origin, from.from == index);
  const float density = sphere_density(scenery, sphere, cap);
  if (!(density > 0)) {
    return {};
  }
  const Vec3 offset = sphere.point - from.origin;
  const Vec3 direction = in_cone(normalized(offset), cap, u, v);
  // The shadow ray stops at a slightly larger sphere, which rounding cannot put behind the real one.
  const Shape shell{sphere.point, sphere.radius + 0x1p-20F * length(offset)};
  const bool clear_of_it = length(offset) > shell.radius;
  return {direction,
          clear_of_it ? lesser(intersect(shell, {from.origin, direction}, false), length(offset)) : 0,
          scenery.materials[sphere.material].emission / density, density};
}

WG_HOST_DEVICE inline LightSample sample_triangle(const Scenery& scenery, Emitter emitter, Vec3 from, float u,
                                                  float v) {
  const Instance& instance = scenery.instances[emitter.owner];
  const Material& material = scenery.materials[instance.material];
  const Vec3i corners = instance.triangles[emitter.index];
  const Facet facet(instance, corners);
  // Heitz's (2019) map from the square, which keeps evenly spread points so.
  const float second = v > u ? 0.5F * u : u - 0.5F * v;
  const float third = v > u ? v - 0.5F * u : 0.5F * v;
  const Vec3 weights{1 - second - third, second, third};
  const Vec3 offset = facet.point(weights) - from;
  const float distance = length(offset);
  const Vec3 direction = offset / distance;
  const float cosine = std::abs(dot(direction, facet.normal));
  const float density = triangle_density(scenery, material, distance, cosine);
  if (!(density > 0 && cosine > 1e-6F) ||
      (scenery.has_cutouts && !scenery.stops(direction, emitter.owner, emitter.index, second, third))) {
    return {};
  }
  Vec3 emission = material.emission;
  if (material.emission_map >= 0) {
    const ModelVertex* at = instance.vertices;
    emission = emission * scenery.textures[material.emission_map]
                              .at(dot(weights, {at[corners.x].u, at[corners.y].u, at[corners.z].u}),
                                  dot(weights, {at[corners.x].v, at[corners.y].v, at[corners.z].v}))
                              .color;
  }
  return {direction, distance - (2 * facet.margin(instance) + 0x1p-20F * distance) / cosine,
          emission / density, density};
}

/// The sky and the emitters share one sample evenly.
WG_HOST_DEVICE inline float sky_chance(const Lights& lights) {
  return lights.emitter_lottery.outcomes > 0 ? 0.5F : 1;
}

WG_HOST_DEVICE inline bool has_wide_lights(const Lights& lights) {
  return lights.sky.is_sampled() || lights.emitter_lottery.outcomes > 0;
}

WG_HOST_DEVICE inline LightSample sample_wide_light(const Scenery& scenery, const Segment& from,
                                                    Uniforms numbers) {
  const Lights& lights = scenery.lights;
  bool takes_sky = lights.sky.is_sampled();
  if (takes_sky && lights.emitter_lottery.outcomes > 0) {
    takes_sky = numbers.first >> 31 == 0;
    numbers.first <<= 1;
  }
  if (takes_sky) {
    const Sky::Light light = lights.sky.sample(numbers);
    const float density = sky_chance(lights) * light.density;
    return density > 0 ? LightSample{light.direction, endless, light.radiance / density, density}
                       : LightSample{};
  }
  const Lottery::Draw draw = lights.emitter_lottery.draw(numbers.first);
  const Emitter emitter = lights.emitters[draw.outcome];
  const float v = unit_float(numbers.second);
  return emitter.owner == Contact::shape ? sample_sphere(scenery, emitter.index, from, draw.rest, v)
                                         : sample_triangle(scenery, emitter, from.origin, draw.rest, v);
}

/// How likely `sample_wide_light` was to choose a spot that a segment has met. Planes and fields are never
/// chosen.
WG_HOST_DEVICE inline float density_of_emitter(const Scenery& scenery, const Segment& segment,
                                               const Contact& contact, const Spot& spot) {
  if (contact.owner >= 0) {
    return triangle_density(scenery, *spot.material, contact.distance, -dot(segment.direction, spot.face));
  }
  if (contact.owner == Contact::shape) {
    const Shape shape = scenery.loose.shapes[contact.index];
    return sphere_density(scenery, shape,
                          cap_of_sphere(shape, segment.origin, segment.from == contact.index));
  }
  return 0;
}

/// What a ray that misses sees, less the share that light sampling has taken. `density` is the ray's own.
WG_HOST_DEVICE inline Vec3 light_from_afar(const Lights& lights, Vec3 direction, float density) {
  const Sky::Light sky = lights.sky.along(direction);
  Vec3 sum = share_of(density, sky_chance(lights) * sky.density) * sky.radiance;
  for (int i = 0; i < lights.discs; ++i) {
    const Lamp& sun = lights.lamps[i];
    if (0.5F * dot(direction - sun.place, direction - sun.place) < sun.cap) {
      sum += share_of(density, cone_density(sun.cap)) * sun_radiance(sun);
    }
  }
  return sum;
}

}  // namespace warpglass::raytracer
