// Ray-sphere and ray-plane intersection. Each returns the distance, or `no_hit`. `offset` goes from the ray's
// origin to the shape's point.

WG_HOST_DEVICE inline Real intersect_plane(Vec3 offset, Vec3 normal, Vec3 direction, Mask starts_on_it) {
  const Real distance = dot(offset, normal) / dot(direction, normal);
  return select(distance > 0 && !starts_on_it, distance, no_hit);
}

/// The form of Haines and others (2019), which keeps its precision when the sphere is small and far.
WG_HOST_DEVICE inline Real intersect_sphere(Vec3 offset, Real radius, Vec3 direction, Mask starts_on_it) {
  const Real middle = dot(offset, direction);
  const Vec3 miss = offset - middle * direction;
  const Real squared = square(radius) - dot(miss, miss);
  const Mask crosses = squared >= 0 || starts_on_it;
  if (!any_lane(crosses)) {
    return no_hit;
  }
  const Real half_chord = select(starts_on_it, middle, sqrt(max(squared, 0.0F)));
  const Real distance = select(middle > half_chord, middle - half_chord, middle + half_chord);
  return select(crosses && distance > 0, distance, no_hit);
}
