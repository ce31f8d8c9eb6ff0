// Builds a SurfaceInteraction from a Hit, and a BSDF from a SurfaceInteraction.

WG_HOST_DEVICE inline Triangle triangles_at(const SceneData& scene_data, Whole owner, Whole index,
                                            Mask active) {
  const Instance* instances = scene_data.instances;
  const auto vertex = [&](int Vec3i::* corner) {
    return read_lanes<ModelVertex>(
        active,
        [&](int one, int triangle) {
          return instances[one].vertices + instances[one].triangles[triangle].*corner;
        },
        owner, index);
  };
  return {read_lanes<Affine<Real>>(
              active, [&](int one) { return &instances[one].to_world; }, owner),
          vertex(&Vec3i::x), vertex(&Vec3i::y), vertex(&Vec3i::z)};
}

WG_HOST_DEVICE inline SurfaceInteraction interaction_on_triangle(const SceneData& scene_data, Vec3 direction,
                                                                 const Hit& hit, Mask active) {
  const Triangle triangle = triangles_at(scene_data, hit.owner, hit.index, active);
  const WorldTriangle facet(triangle);

  // Keep the point off the edges, or the ray offset would carry a ray through the neighbour in a sharp
  // concave corner.
  constexpr float margins_from_edges = 8;
  const Vec3 minimum =
      component_min((margins_from_edges * facet.margin / max(facet.area, 1e-36F)) * facet.sides(),
                    Vec3{0.25F, 0.25F, 0.25F});
  Vec3 weights = component_max({1 - hit.where.x - hit.where.y, hit.where.x, hit.where.y}, minimum);
  weights = weights / (weights.x + weights.y + weights.z);
  const Vec3 place = facet.point(weights);
  const Vec3 face = select(dot(facet.normal, direction) < 0, facet.normal, -facet.normal);

  const Vec3 smooth = triangle.to_world.cofactors(
      weights.x * triangle.a.normal + weights.y * triangle.b.normal + weights.z * triangle.c.normal);
  const Real size = max_component(absolute(smooth));
  const Real mirrored = select(triangle.to_world.determinant() < 0, -1.0F, 1);
  TexturedValues paint{
      read_lanes<MaterialValues>(
          active, [&](int owner) { return &scene_data.instances[owner].material_values; }, hit.owner),
      mirrored * select(size > 0, normalized(smooth / size), facet.normal)};
  const Real side = select(dot(paint.outward, face) > 0, 1.0F, -1);

  const Mask is_painted =
      !scene_data.has_paint
          ? false
          : each_lane<Whole>(
                active, [&](int owner) { return scene_data.instances[owner].is_painted; }, hit.owner) == 1;
  if (any_lane(is_painted)) {
    const Vec3 under = place - (16 * facet.margin) * facet.normal;
    paint = select(is_painted,
                   each_lane<TexturedValues>(
                       is_painted, [&](auto... which) { return paint_at(scene_data, which...); }, hit.owner,
                       hit.index, weights, under, paint.outward),
                   paint);
  }
  return {paint.material_values, place, facet.margin, face, no_shape, paint.outward, side};
}

WG_HOST_DEVICE inline SurfaceInteraction interaction_at(const SceneData& scene_data, const Ray& ray,
                                                        const Hit& hit) {
  const Mask is_triangle = hit.owner > -1;
  const Mask is_other = hit.found() && !is_triangle;
  return lazy_select(
      !is_other, [&] { return interaction_on_triangle(scene_data, ray.direction, hit, is_triangle); },
      [&] {
        return each_lane<SurfaceInteraction>(
            is_other,
            [&](const auto& lane_ray, const auto& end) {
              return end.owner == raytracer::Hit::shape ? interaction_on_shape(scene_data, lane_ray, end)
                                                        : interaction_on_field(scene_data, lane_ray, end);
            },
            ray, hit);
      });
}

/// A SurfaceInteraction's BSDF, with its shading frame in world space. A shading normal can send light to the
/// wrong side of the geometric surface. That light is mirrored back, so none is lost and none leaks.
class Shading {
 public:
  /// `layer_number` chooses between the transmissive and the opaque part of a material that has both.
  WG_HOST_DEVICE Shading(const Microfacets& microfacets, const SurfaceInteraction& interaction,
                         const Finish& finish, Vec3 to_viewer, Real layer_number)
      : normal_(visible_normal(interaction.normal(), to_viewer)), across_(normal_), face_(interaction.face) {
    MaterialValues material_values = interaction.material_values;
    if (const Real clear_share = material_values.transmission * (1 - material_values.metallic);
        any_lane(clear_share > 0)) {
      material_values.kind = select(layer_number < clear_share,
                                    Whole{static_cast<int>(Material::Kind::glass)}, material_values.kind);
      // Renormalize the metallic fraction within the opaque part.
      material_values.metallic = min(material_values.metallic / max(1 - clear_share, 1e-6F), 1.0F);
    }
    Vec3 view = local(to_viewer);
    view.z = max(view.z, 1e-6F);
    bsdf_ = Bsdf::of(material_values, finish, view, interaction.side > 0, microfacets);
  }

  WG_HOST_DEVICE const Bsdf& bsdf() const { return bsdf_; }

  WG_HOST_DEVICE Vec3 local(Vec3 direction) const {
    return {dot(direction, across_.first), dot(direction, across_.second), dot(direction, normal_)};
  }

  WG_HOST_DEVICE Mask passes(Vec3 direction) const { return dot(direction, face_) < 0; }
  WG_HOST_DEVICE Vec3 mirrored(Vec3 direction) const {
    return direction - (2 * dot(direction, face_)) * face_;
  }

  WG_HOST_DEVICE Vec3 world(Vec3 direction) const {
    const Vec3 unfolded = to_world(direction, across_, normal_);
    return select(passes(unfolded) == (direction.z < 0), unfolded, mirrored(unfolded));
  }

 private:
  WG_HOST_DEVICE static Vec3 visible_normal(Vec3 normal, Vec3 to_viewer) {
    const Real cosine = dot(normal, to_viewer);
    return lazy_select(
        cosine < 0,
        [&] { return normalized(normalized(normal - cosine * to_viewer) + bent_normal_cosine * to_viewer); },
        [&] { return normal; });
  }

  Vec3 normal_;
  Tangents<Real> across_;
  Vec3 face_;
  Bsdf bsdf_;
};
