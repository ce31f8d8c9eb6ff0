// In these functions `normal` faces the viewer, and `to_viewer` points away from the surface.

WG_HOST_DEVICE inline Vec3 reflect(Vec3 to_viewer, Vec3 normal) {
  return normalized(2 * dot(to_viewer, normal) * normal - to_viewer);
}

struct Refraction {
  Real reflectance;
  Vec3 direction;
};

/// Snell's law, and the Fresnel equations for unpolarized light. `ratio` is the viewer's index over the other
/// side's.
WG_HOST_DEVICE inline Refraction refract(Vec3 to_viewer, Vec3 normal, Real ratio) {
  const Real cosine = dot(to_viewer, normal);
  const Real squared = 1 - square(ratio) * (1 - square(cosine));
  const Real beyond = sqrt(max(squared, 0.0F));
  const Real perpendicular = (ratio * cosine - beyond) / (ratio * cosine + beyond);
  const Real parallel = (cosine - ratio * beyond) / (cosine + ratio * beyond);
  return select(squared <= 0, Refraction{1, {}},
                {0.5F * (square(perpendicular) + square(parallel)),
                 normalized((ratio * cosine - beyond) * normal - ratio * to_viewer)});
}

/// Smith's masking function G₁ for GGX.
WG_HOST_DEVICE inline Real smith_g1(Real cosine, Real alpha) {
  return 2 * cosine / (cosine + sqrt(square(alpha) + (1 - square(alpha)) * square(cosine)));
}

WG_HOST_DEVICE inline Real schlick_weight(Real cosine) {
  return square(square(1 - cosine)) * (1 - cosine);
}

WG_HOST_DEVICE inline Vec3 on_circle(Real radius, Real turn, Real height) {
#ifdef __CUDA_ARCH__
  return {radius * __cosf(2 * pi_f * turn), radius * __sinf(2 * pi_f * turn), height};
#else
  // A Taylor series of the half angle, reduced to within a quarter turn, is accurate to a float's rounding.
  const Real half = pi_f * (turn - truncated(turn + copysign(0.5F, turn)));
  const Real s = square(half);
  const Real sine =
      half * ((1 - s * (1.0F / 6)) + square(s) * ((1.0F / 120 - s * (1.0F / 5040)) +
                                                  square(s) * (1.0F / 362880 - s * (1.0F / 39916800))));
  const Real cosine =
      (1 - 0.5F * s) +
      square(s) * ((1.0F / 24 - s * (1.0F / 720)) +
                   square(s) * (1.0F / 40320 - s * (1.0F / 3628800 - s * (1.0F / 479001600))));
  return {radius * (cosine - sine) * (cosine + sine), 2 * radius * sine * cosine, height};
#endif
}

WG_HOST_DEVICE inline Vec3 to_world(Vec3 local, const Tangents<Real>& across, Vec3 normal) {
  return normalized(local.x * across.first + local.y * across.second + local.z * normal);
}
