// The distance to where a ray first meets a shape, or `no_hit`. `offset` goes from the ray's origin to the
// shape's point.

WG_HOST_DEVICE inline Real meet_plane(Vec3 offset, Vec3 normal, Vec3 direction, Mask starts_on_it) {
  const Real distance = dot(offset, normal) / dot(direction, normal);
  return choose(distance > 0 && !starts_on_it, distance, no_hit);
}

/// The form of Haines and others (2019), which keeps its precision when the sphere is small and far.
WG_HOST_DEVICE inline Real meet_sphere(Vec3 offset, Real radius, Vec3 direction, Mask starts_on_it) {
  const Real middle = dot(offset, direction);
  const Vec3 miss = offset - middle * direction;
  const Real squared = square(radius) - dot(miss, miss);
  const Mask crosses = squared >= 0 || starts_on_it;
  if (!any_lane(crosses)) {
    return no_hit;
  }
  const Real half_chord = choose(starts_on_it, middle, sqrt(greater(squared, 0.0F)));
  const Real distance = choose(middle > half_chord, middle - half_chord, middle + half_chord);
  return choose(crosses && distance > 0, distance, no_hit);
}
