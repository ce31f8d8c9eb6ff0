// What is known of a surface at one place.

struct Corners {
  Whole a = 0;
  Whole b = 0;
  Whole c = 0;
  Whole is_painted = 0;
};

/// A mesh's triangle as it is stored.
struct Triangle {
  Affine<Real> to_world;
  ModelVertex a;
  ModelVertex b;
  ModelVertex c;
  Whole is_painted = 0;  ///< Whether its finish changes from place to place.
};

/// A triangle in the world.
struct Facet {
  Vec3 a;
  Vec3 b;
  Vec3 c;
  Vec3 normal;  ///< By its winding in the world.
  Real area;
  Real margin;  ///< More than rounding can move a point off it, or a ray's test of it.

  WG_HOST_DEVICE Facet(const Affine<Real>& to_world, Vec3 first, Vec3 second, Vec3 third)
      : a(to_world.point(first)), b(to_world.point(second)), c(to_world.point(third)) {
    // Scaled first, so that the square of a tiny or a vast area stays a float.
    const Vec3 twice = cross(b - a, c - a);
    const Real scale = greater(largest(absolute(twice)), 1e-36F);
    const Real size = length(twice / scale);
    normal = choose(size > 0, twice / (scale * size), {0, 0, 1});
    area = 0.5F * scale * size;
    margin = 0x1p-21F * dot(absolute(normal), highest(absolute(a), absolute(to_world.shift))) +
             0x1p-20F * largest(sides());
  }

  WG_HOST_DEVICE explicit Facet(const Triangle& triangle)
      : Facet(triangle.to_world, triangle.a.position, triangle.b.position, triangle.c.position) {}

  WG_HOST_DEVICE Vec3 point(Vec3 weights) const { return a + weights.y * (b - a) + weights.z * (c - a); }

  /// Opposite each corner, roughly.
  WG_HOST_DEVICE Vec3 sides() const {
    return {largest(absolute(c - b)), largest(absolute(c - a)), largest(absolute(b - a))};
  }
};

/// Where a ray met something. Surfaces are two-sided.
struct Spot {
  Finish finish;
  Vec3 place;
  Real margin = 0;
  Vec3 face;  ///< The true normal, on the viewer's side.
  Whole shape = no_shape;
  Vec3 outward;   ///< The normal for shading.
  Real side = 1;  ///< -1 if the viewer is inside.

  WG_HOST_DEVICE Vec3 normal() const { return side * outward; }

  /// A direction that the shading normal sends under the true surface meets it again, so no light leaks.
  WG_HOST_DEVICE Segment leaving(Vec3 direction, Mask passes) const {
    return {place + choose(passes, -margin, margin) * face, endless, direction, shape};
  }
};

/// What a triangle's textures, vertex colours and checks make of it at one place.
struct Paint {
  Finish finish;
  Vec3 outward;
};
