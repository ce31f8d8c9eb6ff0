// Triangles and surface interactions, as shading uses them.

/// A mesh's triangle as it is stored.
struct Triangle {
  Affine<Real> to_world;
  ModelVertex a;
  ModelVertex b;
  ModelVertex c;
};

/// A triangle in world space.
struct WorldTriangle {
  Vec3 a;
  Vec3 b;
  Vec3 c;
  Vec3 normal;  ///< The geometric normal, by its winding in world space.
  Real area;
  /// The ray offset: a bound on the rounding error of a point on it, and of a ray's test against it.
  Real margin;

  WG_HOST_DEVICE WorldTriangle(const Affine<Real>& to_world, Vec3 first, Vec3 second, Vec3 third)
      : a(to_world.point(first)), b(to_world.point(second)), c(to_world.point(third)) {
    // Scale first, so that squaring a tiny or a huge area neither underflows nor overflows.
    const Vec3 twice = cross(b - a, c - a);
    const Real scale = max(max_component(absolute(twice)), 1e-36F);
    const Real size = length(twice / scale);
    normal = select(size > 0, twice / (scale * size), {0, 0, 1});
    area = 0.5F * scale * size;
    margin = 0x1p-21F * dot(absolute(normal), component_max(absolute(a), absolute(to_world.shift))) +
             0x1p-20F * max_component(sides());
  }

  WG_HOST_DEVICE explicit WorldTriangle(const Triangle& triangle)
      : WorldTriangle(triangle.to_world, triangle.a.position, triangle.b.position, triangle.c.position) {}

  WG_HOST_DEVICE Vec3 point(Vec3 weights) const { return a + weights.y * (b - a) + weights.z * (c - a); }

  /// The approximate length of the side opposite each corner.
  WG_HOST_DEVICE Vec3 sides() const {
    return {max_component(absolute(c - b)), max_component(absolute(c - a)), max_component(absolute(b - a))};
  }
};

/// The geometry and material at a ray's hit. Surfaces are two-sided.
struct SurfaceInteraction {
  using One = raytracer::SurfaceInteraction;

  MaterialValues material_values;
  Vec3 place;
  Real margin = 0;
  Vec3 face;  ///< The geometric normal, on the viewer's side.
  Whole shape = no_shape;
  Vec3 outward;   ///< The shading normal, pointing outward.
  Real side = 1;  ///< -1 if the viewer is inside.

  WG_HOST_DEVICE Vec3 normal() const { return side * outward; }

  WG_HOST_DEVICE Ray leaving(Vec3 direction, Mask passes) const {
    return {place + select(passes, -margin, margin) * face, infinite_distance, direction, shape};
  }
};

/// A triangle's material at one point, after its textures, vertex colours and checker pattern.
struct TexturedValues {
  MaterialValues material_values;
  Vec3 outward;
};

/// The layer of a material that scatters a path at one bounce.
struct ChosenLayer {
  MaterialValues material_values;
  Vec3 outward;
  Real weight = 1;
  Finish finish;
  Whole medium = 0;  ///< One more than the index of its material, if that absorbs light inside, or else 0.
};

/// Near a silhouette a shading normal can face away. It is then bent towards the viewer, to this cosine.
inline constexpr float bent_normal_cosine = 0.01F;

WG_HOST_DEVICE inline Real visible_cosine(Real cosine) {
  return select(cosine < 0, bent_normal_cosine, max(cosine, 1e-6F));
}
