// Environment map lookups. An equirectangular map's top is +y, its left edge -z, and its first quarter ends
// at +x.

struct SkyLight {
  Vec3 direction;
  Vec3 radiance;
  Real pdf = 0;  ///< The pdf of `sample_sky`, in solid angle.
};

/// atan2, over 2π. Hastings' polynomial for the arctangent is accurate to 2 × 10⁻⁸ radians, and has no
/// branch.
WG_HOST_DEVICE inline Real angle_in_turns(Real y, Real x) {
  const Real ratio = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-30F);
  const Real s = square(ratio);
  const Real high_terms =
      0.1065626393F + s * (-0.0752896400F + s * (0.0429096138F + s * (-0.0161657367F + s * 0.0028662257F)));
  Real turns = ratio *
               (1 + s * (-0.3333314528F + s * (0.1999355085F + s * (-0.1420889944F + s * high_terms)))) *
               (0.5F / pi_f);
  turns = select(abs(y) > abs(x), 0.25F - turns, turns);
  return copysign(select(x < 0, 0.5F - turns, turns), y);
}

WG_HOST_DEVICE inline SkyLight sky_light(const Sky& sky, Vec3 direction, Real sine, const SkyPoint& point) {
  return {
      direction, point.radiance,
      point.probability * static_cast<float>(sky.rows * sky.columns) / (2 * pi_f * pi_f * max(sine, 1e-7F))};
}

WG_HOST_DEVICE inline SkyLight sky_along(const Sky& sky, Vec3 direction, Mask active = true) {
  if (sky.pixels == nullptr) {
    return {direction, mix(sky.gradient.horizon, sky.gradient.zenith, sqrt(max(direction.y, 0.0F)))};
  }
  const Real sine = sqrt(square(direction.x) + square(direction.z));
  const Real turns = angle_in_turns(direction.x, -direction.z) + sky.turn;
  return sky_light(sky, direction, sine,
                   each_lane<SkyPoint>(
                       active, [&](float u, float v) { return sky.at(u, v); }, turns - floor(turns),
                       2 * angle_in_turns(sine, direction.y)));
}

WG_HOST_DEVICE inline SkyLight sample_sky(const Sky& sky, Uniforms numbers, Mask active = true) {
  const DiscreteSample row = sample_discrete(sky.row_distribution(), numbers.first);
  const DiscreteSample column = sample_discrete(sky.column_distributions(), numbers.second,
                                                row.outcome * sky.column_distributions().words());
  const Real u = (to_real(column.outcome) + column.rest) / static_cast<float>(sky.columns);
  const Real v = (to_real(row.outcome) + row.rest) / static_cast<float>(sky.rows);
  const auto radiance =
      each_lane<Vec3>(active, [&](auto... place) { return sky.radiance_at(place...); }, u, v);
  const Vec3 meridian = on_circle(1, 0.5F * v, 0);
  const Vec3 around = on_circle(meridian.y, u - sky.turn, meridian.x);
  return sky_light(sky, {around.y, around.z, -around.x}, meridian.y,
                   {radiance, row.probability * column.probability});
}
