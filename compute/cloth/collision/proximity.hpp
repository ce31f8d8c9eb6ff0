#pragma once

// Closest points and continuous collision detection (CCD) for vertex-triangle and edge-edge pairs. Either
// pair is four points.

#include <array>
#include <cstdint>

#include "compute/core/math/vec.hpp"

namespace warpglass::cloth {

enum class PairKind : std::uint8_t { vertex_triangle, edge_edge };

template <class T>
using PairPoints = std::array<Vector3<T>, 4>;

/// A pair's closest points as barycentric weights: Σ weight · point leads from the second feature to the
/// first.
template <class T>
struct ClosestPoints {
  std::array<T, 4> weights{};
  Vector3<T> offset;
};

template <class T>
WG_HOST_DEVICE Vector3<T> weighted(const std::array<T, 4>& weights, const PairPoints<T>& p) {
  return weights[1] * (p[1] - p[0]) + weights[2] * (p[2] - p[0]) + weights[3] * (p[3] - p[0]);
}

template <class T>
WG_HOST_DEVICE T parameter_on_edge(Vector3<T> edge, Vector3<T> to_point) {
  return clamped(dot(edge, to_point) / dot(edge, edge), T{0}, T{1});
}

template <class T>
WG_HOST_DEVICE std::array<T, 4> closest_on_triangle(const PairPoints<T>& p) {
  const Vector3<T> b = p[2] - p[1];
  const Vector3<T> c = p[3] - p[1];
  const Vector3<T> point = p[0] - p[1];
  const Vector3<T> normal = cross(b, c);
  const Vector3<T> turned = cross(normal, point) / dot(normal, normal);
  const T u = dot(turned, c);
  const T v = -dot(turned, b);
  if (u >= 0 && v >= 0 && u + v <= 1) {
    return {1, u + v - 1, -u, -v};
  }
  const T on_b = parameter_on_edge(b, point);
  const T on_c = parameter_on_edge(c, point);
  const T across = parameter_on_edge(c - b, point - b);
  const auto squared = [](Vector3<T> a) { return dot(a, a); };
  const T from_b = squared(point - on_b * b);
  const T from_c = squared(point - on_c * c);
  if (squared(point - mix(b, c, across)) < min(from_b, from_c)) {
    return {1, 0, across - 1, -across};
  }
  return from_b < from_c ? std::array<T, 4>{1, on_b - 1, -on_b, 0} : std::array<T, 4>{1, on_c - 1, 0, -on_c};
}

template <class T>
WG_HOST_DEVICE std::array<T, 4> closest_on_edges(const PairPoints<T>& p) {
  const Vector3<T> a = p[1] - p[0];
  const Vector3<T> b = p[3] - p[2];
  const Vector3<T> apart = p[2] - p[0];
  const Vector3<T> normal = cross(a, b);
  const T skew = dot(normal, normal);
  const bool parallel = !(skew > T{1e-12F} * dot(a, a) * dot(b, b));
  const T first_guess = parallel ? T{0.5} : clamped(dot(cross(apart, b), normal) / skew, T{0}, T{1});
  const T on_b = parameter_on_edge(b, first_guess * a - apart);
  const T on_a = parameter_on_edge(a, apart + on_b * b);
  return {1 - on_a, on_a, on_b - 1, -on_b};
}

template <class T>
WG_HOST_DEVICE ClosestPoints<T> closest_points(PairKind kind, const PairPoints<T>& points) {
  const auto weights = kind == PairKind::edge_edge ? closest_on_edges(points) : closest_on_triangle(points);
  return {weights, weighted(weights, points)};
}

/// The gap between the features along a unit normal. It is positive if a plane separates them.
template <class T>
WG_HOST_DEVICE T separation_along(PairKind kind, const PairPoints<T>& p, Vector3<T> normal) {
  const T second = dot(normal, p[1] - p[0]);
  const T last = max(dot(normal, p[2] - p[0]), dot(normal, p[3] - p[0]));
  return kind == PairKind::edge_edge ? min(second, T{0}) - last : -max(second, last);
}

/// The result of CCD: a safe time along linear trajectories, and the pair's closest points then.
template <class T>
struct CcdResult {
  T time = 0;  ///< 1 if the whole motion is free of collision.
  ClosestPoints<T> nearest;
};

/// For how long, from `now`, a separating plane with this normal keeps the features `room` apart.
template <class T>
WG_HOST_DEVICE T separation_time(PairKind kind, const PairPoints<T>& now, const PairPoints<T>& travel,
                                 Vector3<T> normal, T room) {
  T time = 2;
  const auto watch = [&](int a, int b) {
    const T spare = dot(normal, now[a] - now[b]) - room;
    const T closing = dot(normal, travel[b] - travel[a]);
    if (!(spare > 0)) {
      time = 0;
    } else if (closing * time > spare) {
      time = spare / closing;
    }
  };
  watch(0, 2);
  watch(0, 3);
  if (kind == PairKind::edge_edge) {
    watch(1, 2);
    watch(1, 3);
  } else {
    watch(0, 1);
  }
  return time;
}

/// CCD by conservative advancement with separating planes. The features provably stay more than `room` apart
/// until the returned time, whatever the error in their closest points. It stops once they are within `near`.
/// `nearest` is the closest points at the start.
template <class T>
WG_HOST_DEVICE CcdResult<T> conservative_advancement(PairKind kind, const PairPoints<T>& start,
                                                     const PairPoints<T>& travel,
                                                     const ClosestPoints<T>& nearest, T room, T near,
                                                     int max_planes) {
  CcdResult<T> reached{0, nearest};
  PairPoints<T> now = start;
  for (int plane = 0; plane < max_planes; ++plane) {
    const T distance = length(reached.nearest.offset);
    const T step =
        distance > near ? separation_time(kind, now, travel, reached.nearest.offset / distance, room) : 0;
    if (!(step > 0)) {
      break;
    }
    reached.time = min(reached.time + step, T{1});
    if (reached.time == 1) {
      break;
    }
    WG_UNROLL
    for (int k = 0; k < 4; ++k) {
      now[k] = start[k] + reached.time * travel[k];
    }
    reached.nearest = closest_points(kind, now);
  }
  return reached;
}

}  // namespace warpglass::cloth
