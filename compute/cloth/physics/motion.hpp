#pragma once

#include "compute/core/math/vec.hpp"

namespace warpglass::cloth {

struct Keyframe {
  double time = 0;
  Vec3d value;
};

/// Keyframes with linear interpolation, constant beyond the ends. With none, the value is 0.
struct KeyframeTrack {
  int first = 0;
  int count = 0;

  WG_HOST_DEVICE Vec3d at(const Keyframe* keyframes, double time) const {
    if (count == 0) {
      return {};
    }
    int low = first;
    int high = first + count - 1;
    while (high - low > 1) {
      const int middle = (low + high) / 2;
      (keyframes[middle].time <= time ? low : high) = middle;
    }
    const Keyframe before = keyframes[low];
    const Keyframe after = keyframes[high];
    return mix(before.value, after.value,
               clamped((time - before.time) / (after.time - before.time), 0.0, 1.0));
  }
};

/// Rotates `arm` by a rotation vector, by Rodrigues' formula.
WG_HOST_DEVICE inline Vec3d rotated(Vec3d arm, Vec3d turn) {
  const double angle = length(turn);
  const Vec3d axis = normalized(turn);
  const Vec3d side = cross(axis, arm);
  return arm + std::sin(angle) * side + (1 - std::cos(angle)) * cross(axis, side);
}

/// A rigid motion: a rotation about a pivot, and then a translation.
struct Motion {
  KeyframeTrack shift;
  KeyframeTrack turn;
  Vec3d pivot;

  WG_HOST_DEVICE Vec3d carry(const Keyframe* keyframes, Vec3d start, double time) const {
    const Vec3d place = turn.count > 0 ? pivot + rotated(start - pivot, turn.at(keyframes, time)) : start;
    return place + shift.at(keyframes, time);
  }
};

}  // namespace warpglass::cloth
