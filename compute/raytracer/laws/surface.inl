// From a contact to a spot, and from a spot to its BSDF.

WG_HOST_DEVICE inline Triangle triangles_at(const Scenery& scenery, Whole owner, Whole index, Mask active) {
  const Instance* instances = scenery.instances;
  const auto corners = each_lane<Corners>(
      active, [&](int one, int triangle) { return corners_at(instances[one], triangle); }, owner, index);
  const auto vertex = [&](Whole corner) {
    return read_lanes<ModelVertex>(
        active, [&](int one, int number) { return instances[one].vertices + number; }, owner, corner);
  };
  return {read_lanes<Affine<Real>>(
              active, [&](int one) { return &instances[one].to_world; }, owner),
          vertex(corners.a), vertex(corners.b), vertex(corners.c), corners.is_painted};
}

WG_HOST_DEVICE inline Spot spot_on_triangle(const Scenery& scenery, Vec3 direction, const Contact& contact,
                                            Mask active) {
  const Triangle triangle = triangles_at(scenery, contact.owner, contact.index, active);
  const Facet facet(triangle);

  // Kept off the edges, or the margin would carry a ray through the neighbour in a sharp inner corner.
  constexpr float margins_from_edges = 8;
  const Vec3 least = lowest((margins_from_edges * facet.margin / greater(facet.area, 1e-36F)) * facet.sides(),
                            Vec3{0.25F, 0.25F, 0.25F});
  Vec3 weights = highest({1 - contact.where.x - contact.where.y, contact.where.x, contact.where.y}, least);
  weights = weights / (weights.x + weights.y + weights.z);
  const Vec3 place = facet.point(weights);
  const Vec3 face = choose(dot(facet.normal, direction) < 0, facet.normal, -facet.normal);

  const Vec3 smooth = triangle.to_world.cofactors(
      weights.x * triangle.a.normal + weights.y * triangle.b.normal + weights.z * triangle.c.normal);
  const Real size = largest(absolute(smooth));
  const Real mirrored = choose(triangle.to_world.determinant() < 0, -1.0F, 1);
  Paint paint{read_lanes<Finish>(
                  active, [&](int owner) { return &scenery.instances[owner].finish; }, contact.owner),
              mirrored * choose(size > 0, normalized(smooth / size), facet.normal)};
  const Real side = choose(dot(paint.outward, face) > 0, 1.0F, -1);

  if (const Mask is_painted = triangle.is_painted == 1; any_lane(is_painted)) {
    const Vec3 under = place - (16 * facet.margin) * facet.normal;
    paint = choose(is_painted,
                   each_lane<Paint>(
                       is_painted, [&](auto... which) { return paint_at(scenery, which...); }, contact.owner,
                       contact.index, weights, under, paint.outward),
                   paint);
  }
  return {paint.finish, place, facet.margin, face, no_shape, paint.outward, side};
}

WG_HOST_DEVICE inline Spot spot_at(const Scenery& scenery, const Segment& segment, const Contact& contact) {
  const Mask is_triangle = contact.owner > -1;
  const Mask is_other = contact.found() && !is_triangle;
  return either(
      !is_other, [&] { return spot_on_triangle(scenery, segment.direction, contact, is_triangle); },
      [&] {
        return each_lane<Spot>(
            is_other,
            [&](const auto& ray, const auto& end) {
              return end.owner == raytracer::Contact::shape ? spot_on_shape(scenery, ray, end)
                                                            : spot_on_field(scenery, ray, end);
            },
            segment, contact);
      });
}

/// A spot's BSDF, in the world's directions.
class Shading {
 public:
  /// `layer_number` chooses between the clear and the opaque share of a material that has both.
  WG_HOST_DEVICE Shading(const Scenery& scenery, const Spot& spot, Vec3 to_viewer, Real layer_number)
      : normal_(visible_normal(spot.normal(), to_viewer)), across_(normal_) {
    Finish finish = spot.finish;
    if (const Real clear_share = finish.transmission * (1 - finish.metallic); any_lane(clear_share > 0)) {
      finish.kind =
          choose(layer_number < clear_share, Whole{static_cast<int>(Material::Kind::glass)}, finish.kind);
      // Of what is left when the clear share is gone, more is metal.
      finish.metallic = lesser(finish.metallic / greater(1 - clear_share, 1e-6F), 1.0F);
    }
    Vec3 view = local(to_viewer);
    view.z = greater(view.z, 1e-6F);
    bsdf_ = Bsdf::of(finish, view, spot.side > 0, scenery.coats);
  }

  WG_HOST_DEVICE const Bsdf& bsdf() const { return bsdf_; }

  WG_HOST_DEVICE Vec3 local(Vec3 direction) const {
    return {dot(direction, across_.first), dot(direction, across_.second), dot(direction, normal_)};
  }

  WG_HOST_DEVICE Vec3 world(Vec3 direction) const { return to_world(direction, across_, normal_); }

 private:
  /// Near a silhouette a smoothed normal can face away. It is then tipped towards the viewer.
  WG_HOST_DEVICE static Vec3 visible_normal(Vec3 normal, Vec3 to_viewer) {
    constexpr float least_cosine = 0.01F;
    const Real cosine = dot(normal, to_viewer);
    return either(
        cosine < 0, [&] { return normalized(normal + (least_cosine - cosine) * to_viewer); },
        [&] { return normal; });
  }

  Vec3 normal_;
  Tangents<Real> across_;
  Bsdf bsdf_;
};
