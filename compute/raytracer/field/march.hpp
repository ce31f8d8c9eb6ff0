#pragma once

// Sphere tracing (Hart, 1996), turned inside out: it names a point and is told the distance there. So the CPU
// can evaluate many rays' points at once, and the GPU's kernel holds one copy of the field. NVRTC compiles
// this too.

#include "compute/raytracer/segment.hpp"

namespace warpglass::raytracer {

/// Where a field is, and how it is marched.
struct FieldFrame {
  Affine<float> placement;  ///< A rotation and a shift.
  float scale = 1;
  float bounds = 0;  ///< The radius around its origin that holds it, or 0.
  float detail = 0;  ///< How near counts as on it, for each unit of distance from the eye.
  float step_share = 1;
  int most_steps = 0;
  int index = 0;
  Vec3 eye;  ///< In the world.

  WG_HOST_DEVICE Vec3 turned_back(Vec3 vector) const {
    return {dot(vector, placement.x), dot(vector, placement.y), dot(vector, placement.z)};
  }

  WG_HOST_DEVICE Vec3 local(Vec3 point) const { return turned_back(point - placement.shift) / scale; }
};

/// All in the field's own coordinates.
class March {
 public:
  /// Returns whether the ray comes near the field. Without `needs_normal`, it ends at the first touch.
  WG_HOST_DEVICE bool begin(const FieldFrame& field, const Segment& segment, float limit, bool needs_normal) {
    origin_ = field.local(segment.origin);
    direction_ = field.turned_back(segment.direction);
    eye_ = field.local(field.eye);
    travelled_ = 0;
    end_ = lesser(limit / field.scale, endless);
    beyond_ = endless;
    steps_ = 0;
    probe_ = marching;
    needs_normal_ = needs_normal;
    if (field.bounds > 0) {
      // A little room, so that a surface that touches its bounds is not started on.
      const float middle = -dot(origin_, direction_);
      const Vec3 miss = origin_ + middle * direction_;
      const float half_chord = std::sqrt(greater(square(1.01F * field.bounds) - dot(miss, miss), 0.0F));
      travelled_ = greater(middle - half_chord, 0.0F);
      end_ = lesser(end_, middle + half_chord);
    }
    return travelled_ < end_;
  }

  WG_HOST_DEVICE Vec3 point() const {
    const Vec3 on_ray = origin_ + travelled_ * direction_;
    return probe_ < 0
               ? on_ray
               : on_ray + (probe_ % 2 == 0 ? probe_reach() : -probe_reach()) * unit_vector<float>(probe_ / 2);
  }

  /// Returns whether it wants another distance.
  WG_HOST_DEVICE bool take(const FieldFrame& field, float distance) {
    ++steps_;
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

  WG_HOST_DEVICE void report(const FieldFrame& field, Contact& contact) const {
    contact.steps += steps_;
    if (!has_arrived()) {
      return;
    }
    const float slope = length(gradient_);
    const bool has_slope = slope > 1e-12F && slope < 1e12F;
    const Vec3 outward = has_slope ? gradient_ / slope : -side_ * direction_;
    const float farthest = 32 * tolerance_;
    const float margin = 2 * tolerance_ + (has_slope ? lesser(touch_ / slope, farthest) : 0);
    contact = {
        field.placement.vector(outward), field.scale * travelled_, Contact::field, field.index, contact.steps,
        side_ * field.scale * margin};
  }

 private:
  // `probe_` counts up through the steps of polishing, which are negative, and then the probes for the
  // normal.
  static constexpr int polishing = -3;
  static constexpr int marching = polishing - 1;
  static constexpr int probes = 6;  ///< Central differences.

  WG_HOST_DEVICE float probe_reach() const { return 10 * tolerance_; }

  /// The secant method, from within the tolerance to the surface itself.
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

  /// A step that comes no nearer is taken back.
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
        field.detail * length(place - eye_) + 1e-6F * (largest(absolute(place)) + travelled_) + 1e-30F;
    distance = std::abs(distance) <= endless ? distance : 4 * tolerance_;
    if (steps_ == 1) {
      // A ray that is leaving the surface must not land on it, so it has to be closing in first.
      side_ = distance < 0 ? -1.0F : 1.0F;
      last_ = -1;
      last_travelled_ = travelled_;
      end_ = lesser(end_, farthest_in_sizes * (length(origin_) + length(eye_) + std::abs(distance) + 1));
    }
    distance *= side_;

    const bool is_through = distance < 0;
    beyond_ = is_through ? travelled_ : beyond_;
    const float gap = beyond_ - (is_through ? last_travelled_ : travelled_);
    // A ray that skims a surface until its steps run out stops there, unless it is on its way to the sky.
    const bool gives_up = steps_ >= field.most_steps;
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
      // The field promised more room than there was. The surface lies between this point and the last.
      travelled_ = last_travelled_ + gap * clamped(last_ / (last_ - distance), 0.1F, 0.9F);
    } else {
      last_ = distance;
      last_travelled_ = travelled_;
      travelled_ += lesser(greater(field.step_share * distance, 0.5F * tolerance_), 0.9F * gap);
    }
    return travelled_ < end_;
  }

  Vec3 origin_;
  Vec3 direction_;
  Vec3 eye_;
  Vec3 gradient_;
  float travelled_ = 0;
  float end_ = 0;
  float beyond_ = 0;  ///< The nearest place that is known to be on the other side.
  float last_ = 0;
  float last_travelled_ = 0;
  float touch_ = 0;  ///< The distance at which it first counted as there.
  float side_ = 1;
  float tolerance_ = 0;
  int steps_ = 0;
  int probe_ = marching;
  bool needs_normal_ = false;
};

/// Rays to march: those that want the nearest surface, or else shadow rays, which lose their limit if
/// blocked.
struct MarchJob {
  FieldFrame field;
  const Segment* segments = nullptr;
  Contact* contacts = nullptr;
  Connection* connections = nullptr;
  int count = 0;

  WG_HOST_DEVICE bool begin(March& march, int ray) const {
    const Segment segment = connections != nullptr ? connections[ray].segment : segments[ray];
    return march.begin(field, segment, connections != nullptr ? segment.limit : contacts[ray].distance,
                       connections == nullptr);
  }

  WG_HOST_DEVICE void finish(const March& march, int ray) const {
    if (connections == nullptr) {
      march.report(field, contacts[ray]);
    } else if (march.has_arrived()) {
      connections[ray].segment.limit = 0;
      connections[ray].light = {};
    }
  }
};

}  // namespace warpglass::raytracer
