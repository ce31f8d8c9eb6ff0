#pragma once

// Sphere tracing (Hart, 1996), t ← t + f(o + t d), as a state machine: it asks for a point and is given the
// distance there. So the CPU can evaluate many rays' points at once, and the GPU's kernel inlines the field
// only once. NVRTC compiles this too.

#include "compute/raytracer/ray.hpp"

namespace warpglass::raytracer {

/// A distance field's placement and marching parameters.
struct FieldFrame {
  Affine<float> placement;  ///< A rigid transform.
  float scale = 1;
  float bounds = 0;  ///< The radius of its bounding sphere, or 0 if it is unbounded.
  float detail = 0;  ///< The hit tolerance, for each unit of distance from the eye.
  float step_share = 1;
  int max_steps = 0;
  int index = 0;
  Vec3 eye;  ///< The eye's position in world space.

  WG_HOST_DEVICE Vec3 turned_back(Vec3 vector) const {
    return {dot(vector, placement.x), dot(vector, placement.y), dot(vector, placement.z)};
  }

  WG_HOST_DEVICE Vec3 local(Vec3 point) const { return turned_back(point - placement.shift) / scale; }
};

/// One ray's sphere tracing, in the field's object space.
class March {
 public:
  /// Starts a ray, and returns false if it misses the bounds. Without `needs_normal`, it ends at the first
  /// hit.
  WG_HOST_DEVICE bool begin(const FieldFrame& field, const Ray& ray, float limit, bool needs_normal) {
    origin_ = field.local(ray.origin);
    direction_ = field.turned_back(ray.direction);
    eye_ = field.local(field.eye);
    travelled_ = 0;
    end_ = min(limit / field.scale, infinite_distance);
    beyond_ = infinite_distance;
    steps_ = 0;
    far_until_ = 0;
    first_tolerance_ =
        field.detail * length(origin_ - eye_) + 1e-6F * max_component(absolute(origin_)) + 1e-30F;
    probe_ = marching;
    needs_normal_ = needs_normal;
    if (field.bounds > 0) {
      // The bounds get a margin, so that a ray does not start on a surface that touches them.
      const float middle = -dot(origin_, direction_);
      const Vec3 miss = origin_ + middle * direction_;
      const float half_chord = std::sqrt(max(square(1.01F * field.bounds) - dot(miss, miss), 0.0F));
      travelled_ = max(middle - half_chord, 0.0F);
      end_ = min(end_, middle + half_chord);
    }
    return travelled_ < end_;
  }

  WG_HOST_DEVICE Vec3 point() const {
    const Vec3 on_ray = origin_ + travelled_ * direction_;
    return probe_ < 0
               ? on_ray
               : on_ray + (probe_ % 2 == 0 ? probe_reach() : -probe_reach()) * unit_vector<float>(probe_ / 2);
  }

  /// Takes the distance at the requested point. Returns whether it needs another.
  WG_HOST_DEVICE bool take(const FieldFrame& field, float distance) {
    ++steps_;
    if (is_far(field, side_ * distance)) {
      last_ = side_ * distance;
      last_travelled_ = travelled_;
      travelled_ += field.step_share * last_;
      return travelled_ < end_;
    }
    far_until_ = 0;
    if (probe_ == marching) {
      return advance(field, distance);
    }
    if (probe_ < 0) {
      polish(side_ * distance);
      return true;
    }
    gradient_ +=
        ((probe_ % 2 == 0 ? distance : -distance) / (2 * probe_reach())) * unit_vector<float>(probe_ / 2);
    return ++probe_ < probes;
  }

  WG_HOST_DEVICE bool has_arrived() const { return probe_ != marching; }

  /// The t at which it came within the tolerance, in object space, if it had no need of a normal.
  WG_HOST_DEVICE float arrival() const { return last_travelled_; }

  WG_HOST_DEVICE void report(const FieldFrame& field, Hit& hit) const {
    hit.steps += steps_;
    if (!has_arrived()) {
      return;
    }
    const float slope = length(gradient_);
    const bool has_slope = slope > 1e-12F && slope < 1e12F;
    const Vec3 outward = has_slope ? gradient_ / slope : -side_ * direction_;
    const float farthest = 32 * tolerance_;
    const float margin = 2 * tolerance_ + (has_slope ? min(touch_ / slope, farthest) : 0);
    hit = {field.placement.vector(outward), field.scale * travelled_, Hit::field, field.index, hit.steps,
           side_ * field.scale * margin};
  }

 private:
  // `probe_` counts up through the refinement steps, which are negative, and then the normal's probes.
  static constexpr int polishing = -3;
  static constexpr int marching = polishing - 1;
  static constexpr int probes = 6;  ///< The normal is by central differences.

  WG_HOST_DEVICE float probe_reach() const { return 10 * tolerance_; }

  /// Whether a plain step will do, as it does for most. This needs only a bound on the tolerance.
  WG_HOST_DEVICE bool is_far(const FieldFrame& field, float distance) const {
    return steps_ < far_until_ && distance < infinite_distance &&
           field.step_share * distance > first_tolerance_ + (field.detail + 2e-6F) * travelled_;
  }

  /// A secant step, from within the tolerance to the surface itself.
  WG_HOST_DEVICE void aim_at_zero(float distance) {
    const float reach = 256 * tolerance_;
    const float step =
        distance != last_
            ? clamped(distance * (travelled_ - last_travelled_) / (last_ - distance), -reach, reach)
            : 0;
    last_ = distance;
    last_travelled_ = travelled_;
    travelled_ = clamped(travelled_ + step, 0.0F, end_);
  }

  /// Refines the hit. A step that comes no nearer is undone.
  WG_HOST_DEVICE void polish(float distance) {
    if (!(std::abs(distance) < std::abs(last_))) {
      travelled_ = last_travelled_;
      probe_ = 0;
    } else if (++probe_ < 0) {
      aim_at_zero(distance);
    }
  }

  WG_HOST_DEVICE bool advance(const FieldFrame& field, float distance) {
    constexpr float farthest_in_sizes = 1e5F;
    const Vec3 place = point();
    tolerance_ =
        field.detail * length(place - eye_) + 1e-6F * (max_component(absolute(place)) + travelled_) + 1e-30F;
    distance = std::abs(distance) <= infinite_distance ? distance : 4 * tolerance_;
    if (steps_ == 1) {
      // A ray that is leaving the surface must not hit it, so the distance has to be falling first.
      side_ = distance < 0 ? -1.0F : 1.0F;
      last_ = -1;
      last_travelled_ = travelled_;
      end_ = min(end_, farthest_in_sizes * (length(origin_) + length(eye_) + std::abs(distance) + 1));
    }
    distance *= side_;

    const bool is_through = distance < 0;
    beyond_ = is_through ? travelled_ : beyond_;
    const float gap = beyond_ - (is_through ? last_travelled_ : travelled_);
    // A grazing ray that runs out of steps counts as a hit, unless it is moving away from the surface.
    const bool gives_up = steps_ >= field.max_steps;
    if (gives_up && distance > last_ && travelled_ > 4 * (length(origin_) + length(eye_))) {
      return false;
    }
    if ((std::abs(distance) < tolerance_ && distance < last_) || gap < tolerance_ || gives_up) {
      touch_ = std::abs(distance);
      gradient_ = {};
      probe_ = polishing;
      aim_at_zero(distance);
      return needs_normal_;
    }
    if (is_through) {
      // The field overestimated the distance, and the sign has changed. The surface lies between this point
      // and the last.
      travelled_ = last_travelled_ + gap * clamped(last_ / (last_ - distance), 0.1F, 0.9F);
    } else {
      last_ = distance;
      last_travelled_ = travelled_;
      travelled_ += min(max(field.step_share * distance, 0.5F * tolerance_), 0.9F * gap);
      far_until_ = beyond_ < infinite_distance ? 0 : field.max_steps;
    }
    return travelled_ < end_;
  }

  Vec3 origin_;
  Vec3 direction_;
  Vec3 eye_;
  Vec3 gradient_;
  float travelled_ = 0;
  float end_ = 0;
  float beyond_ = 0;  ///< The nearest t that is known to be on the other side.
  float last_ = 0;
  float last_travelled_ = 0;
  float touch_ = 0;  ///< The t at which it first came within the tolerance.
  float side_ = 1;
  float tolerance_ = 0;
  float first_tolerance_ = 0;  ///< The tolerance at the ray's origin.
  int steps_ = 0;
  int far_until_ = 0;  ///< The step from which none is plain.
  int probe_ = marching;
  bool needs_normal_ = false;
};

/// Rays to march: closest-hit rays, or else shadow rays, whose limit is cleared if they are occluded.
struct MarchJob {
  FieldFrame field;
  const Ray* rays = nullptr;
  Hit* hits = nullptr;
  ShadowRay* shadow_rays = nullptr;
  int count = 0;
  bool is_coherent = false;  ///< Whether neighbouring rays take much the same steps.

  /// If given, the job takes only the shadow rays that are aimed at these proxies, and ends them at the
  /// field.
  const ProxySphere* proxies = nullptr;
  ProxyRange own_proxies;

  WG_HOST_DEVICE bool begin(March& march, int ray_index) const {
    if (shadow_rays == nullptr) {
      return march.begin(field, rays[ray_index], hits[ray_index].distance, true);
    }
    const Ray ray = shadow_rays[ray_index].ray;
    if (proxies == nullptr) {
      return march.begin(field, ray, ray.limit, false);
    }
    const int proxy = proxy_of(ray);
    if (proxy < own_proxies.first || proxy >= own_proxies.first + own_proxies.count) {
      return false;
    }
    const bool starts =
        march.begin(field, ray, length(proxies[proxy].point - ray.origin) + proxies[proxy].radius, false);
    if (!starts) {
      block(ray_index);
    }
    return starts;
  }

  WG_HOST_DEVICE void finish(const March& march, int ray_index) const {
    if (shadow_rays == nullptr) {
      march.report(field, hits[ray_index]);
      return;
    }
    Ray& ray = shadow_rays[ray_index].ray;
    if (proxies != nullptr && march.has_arrived() &&
        own_proxies.around(proxies, ray.at(field.scale * march.arrival())) == proxy_of(ray)) {
      ray.limit = 0.9999F * field.scale * march.arrival();
    } else if (proxies != nullptr || march.has_arrived()) {
      block(ray_index);
    }
  }

 private:
  WG_HOST_DEVICE static int proxy_of(const Ray& ray) {
    return static_cast<int>(rintf(max(ray.limit / limit_a_proxy, 0.0F))) - 1;
  }

  WG_HOST_DEVICE void block(int ray_index) const {
    shadow_rays[ray_index].ray.limit = 0;
    shadow_rays[ray_index].light = {};
  }
};

}  // namespace warpglass::raytracer
