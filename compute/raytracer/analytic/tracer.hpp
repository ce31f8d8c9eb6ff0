#pragma once

#include "compute/raytracer/shading/environment.hpp"
#include "compute/raytracer/shading/scattering.hpp"

namespace warpglass::raytracer {

struct PointLight {
  Vec3 position;
  Vec3 intensity;

  bool operator==(const PointLight&) const = default;
};

struct AnalyticScene {
  ShapeList geometry;
  const Material* materials = nullptr;
  const PointLight* lights = nullptr;
  int light_count = 0;
  Environment environment;
  int max_bounces = 0;
  float ambient = 0;
};

/// A ray's interaction with a sphere or a plane. Surfaces are two-sided.
struct AnalyticSurface {
  Vec3 place;
  Vec3 normal;  ///< The normal on the viewer's side.
  Vec3 to_viewer;
  Vec3 color;
  const Material& material;
  int shape;
  bool from_outside;

  WG_HOST_DEVICE Ray leaving(Vec3 direction) const {
    return {.origin = place, .direction = direction, .from = shape};
  }
  WG_HOST_DEVICE float index_ratio() const { return from_outside ? 1 / material.ior : material.ior; }

  /// Radiance scales by η² on refraction. Glass is tinted on entry.
  WG_HOST_DEVICE Vec3 transmittance() const {
    return square(index_ratio()) * (from_outside ? color : Vec3{1, 1, 1});
  }
};

/// Whitted (1980) ray tracing of a few spheres and planes, in one thread and with no BVH. It counts its rays.
class AnalyticTracer {
 public:
  WG_HOST_DEVICE explicit AnalyticTracer(const AnalyticScene& world) : world_(world) {}

  WG_HOST_DEVICE int rays() const { return rays_; }

  WG_HOST_DEVICE Vec3 normals(const Ray& ray) {
    const ShapeHit hit = cast(ray);
    if (hit.shape == no_shape) {
      return world_.environment.radiance(ray.direction);
    }
    return 0.5F * (world_.geometry.shapes[hit.shape].normal(ray.at(hit.distance)) + Vec3{1, 1, 1});
  }

  /// Direct light with shadows, mirror reflection, and both branches at glass.
  WG_HOST_DEVICE Vec3 whitted(const Ray& primary) {
    Branches waiting;
    Branch branch{primary, {1, 1, 1}, 0};
    Vec3 sum;
    do {
      while (extend(branch, waiting, sum)) {
      }
    } while (waiting.pop(branch));
    return sum;
  }

  WG_HOST_DEVICE ShapeHit cast(const Ray& ray) {
    ++rays_;
    return world_.geometry.nearest(ray);
  }

  WG_HOST_DEVICE AnalyticSurface surface_at(const Ray& ray, ShapeHit hit) const {
    const Shape shape = world_.geometry.shapes[hit.shape];
    const Vec3 outward = shape.normal(ray.at(hit.distance));
    const Vec3 place = ray.at(hit.distance) - shape.signed_distance(ray.at(hit.distance)) * outward;
    const bool from_outside = dot(outward, ray.direction) < 0;
    const Material& material = world_.materials[shape.material];
    return {place,          from_outside ? outward : -outward,
            -ray.direction, color_at(material, shape, place),
            material,       hit.shape,
            from_outside};
  }

  WG_HOST_DEVICE Vec3 direct_light(const AnalyticSurface& surface) {
    Vec3 sum;
    if (surface.material.kind != Material::Kind::diffuse && !surface.material.is_rough_metal()) {
      return sum;
    }
    for (int i = 0; i < world_.light_count; ++i) {
      const Vec3 offset = world_.lights[i].position - surface.place;
      const float distance = length(offset);
      const Vec3 to_light = offset / distance;
      const float share = brdf_times_cosine(surface.material, surface.normal, surface.to_viewer, to_light);
      if (share > 0 && cast(surface.leaving(to_light)).distance >= distance) {
        sum += (share / square(distance)) * world_.lights[i].intensity;
      }
    }
    return surface.color * sum;
  }

 private:
  struct Branch {
    Ray ray;
    Vec3 weight;
    int bounces;
  };

  /// A stack for the fainter branch at each glass surface. That has at most half of the light, so the stack
  /// stays short.
  class Branches {
   public:
    WG_HOST_DEVICE Branches() {}  // NOLINT(modernize-use-equals-default): leaves the slots unwritten

    WG_HOST_DEVICE void push(const Branch& branch) {
      if (size_ < capacity) {
        slots_[size_++].branch = branch;
      }
    }

    WG_HOST_DEVICE bool pop(Branch& branch) {
      if (size_ == 0) {
        return false;
      }
      branch = slots_[--size_].branch;
      return true;
    }

   private:
    static constexpr int capacity = 12;

    union Slot {
      WG_HOST_DEVICE Slot() {}
      Branch branch;
    };

    Slot slots_[capacity];  // NOLINT(modernize-avoid-c-arrays): std::array's constructor is not device code
    int size_ = 0;
  };

  /// Extends a Whitted branch to its next surface. Returns whether it continues.
  WG_HOST_DEVICE bool extend(Branch& branch, Branches& waiting, Vec3& sum) {
    constexpr float invisible = 2e-4F;
    const ShapeHit hit = cast(branch.ray);
    if (hit.shape == no_shape) {
      sum += branch.weight * world_.environment.radiance(branch.ray.direction);
      return false;
    }
    const AnalyticSurface surface = surface_at(branch.ray, hit);
    sum += branch.weight * (surface.material.emission + direct_light(surface));
    if (surface.material.kind == Material::Kind::diffuse) {
      sum += world_.ambient * (branch.weight * surface.color * world_.environment.radiance(surface.normal));
      return false;
    }
    if (branch.bounces++ == world_.max_bounces) {
      return false;
    }

    branch.ray = surface.leaving(reflect(surface.to_viewer, surface.normal));
    if (surface.material.kind == Material::Kind::metal) {
      branch.weight = branch.weight * surface.color;
    } else {
      const Refraction refraction = refract(surface.to_viewer, surface.normal, surface.index_ratio());
      const Branch through{surface.leaving(refraction.direction),
                           (1 - refraction.reflectance) * (branch.weight * surface.transmittance()),
                           branch.bounces};
      branch.weight = refraction.reflectance * branch.weight;
      const Branch fainter = refraction.reflectance < 0.5F ? branch : through;
      branch = refraction.reflectance < 0.5F ? through : branch;
      if (max_component(fainter.weight) > invisible) {
        waiting.push(fainter);
      }
    }
    return max_component(branch.weight) > invisible;
  }

  const AnalyticScene& world_;
  int rays_ = 0;
};

}  // namespace warpglass::raytracer
