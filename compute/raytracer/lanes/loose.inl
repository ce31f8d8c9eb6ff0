// Shapes and triangles that are in no BVH, against a vector of rays.

inline Contact nearest_shape(const Scenery& scenery, const Segment& segment, Mask active) {
  const Geometry& loose = scenery.loose;
  if (loose.march_steps > 0) {
    return each_lane<Contact>(active, [&](const auto& one) { return scenery.nearest_loose(one); }, segment);
  }
  Contact contact{.distance = segment.limit, .owner = raytracer::Contact::nothing, .steps = loose.count};
  for (int i = 0; i < loose.count; ++i) {
    const Shape& shape = loose.shapes[i];
    const Vec3 offset = shape.point - segment.origin;
    const Real distance = shape.is_sphere()
                              ? meet_sphere(offset, shape.radius, segment.direction, segment.from == i)
                              : meet_plane(offset, shape.plane_normal, segment.direction, segment.from == i);
    const Mask is_nearer = distance < contact.distance;
    contact.distance = choose(is_nearer, distance, contact.distance);
    contact.owner = choose(is_nearer, Whole{raytracer::Contact::shape}, contact.owner);
    contact.index = choose(is_nearer, Whole{i}, contact.index);
  }
  return contact;
}

/// The watertight test of bvh/walker.hpp, with each vertex projected once.
inline Contact nearest_loose(const Scenery& scenery, const LooseTriangles& loose, const Segment& segment,
                             Mask active) {
  Contact contact = nearest_shape(scenery, segment, active);
  const Tangents<Real> across(segment.direction);
  // Bare vectors, which are not cleared first.
  std::array<std::array<hn::Vec<Tag<float>>, 3>, std::size_t{3} * LooseTriangles::most> projected;
  const auto corner = [&](int i) {
    return Vec3{Real(projected[i][0]), Real(projected[i][1]), Real(projected[i][2])};
  };
  for (std::size_t i = 0; i < loose.vertices.size(); ++i) {
    const Vec3 offset = loose.vertices[i] - segment.origin;
    projected[i] = {dot(offset, across.first).all, dot(offset, across.second).all,
                    dot(offset, segment.direction).all};
  }
  for (const auto& [corners, owner, index] : loose.triangles) {
    const Vec3 a = corner(corners.x);
    const Vec3 b = corner(corners.y);
    const Vec3 c = corner(corners.z);
    const Vec3 areas{difference_of_products(b.x, c.y, b.y, c.x), difference_of_products(c.x, a.y, c.y, a.x),
                     difference_of_products(a.x, b.y, a.y, b.x)};
    // Without area the weights are no numbers, and compare as false.
    const Mask is_inside = largest(areas) <= 0 || lesser(areas.x, lesser(areas.y, areas.z)) >= 0;
    const Vec3 weights = areas / (areas.x + areas.y + areas.z);
    const Real distance = dot(weights, {a.z, b.z, c.z});
    const Mask is_nearer = is_inside && distance > 0 && distance < contact.distance;
    contact.where.x = choose(is_nearer, weights.y, contact.where.x);
    contact.where.y = choose(is_nearer, weights.z, contact.where.y);
    contact.distance = choose(is_nearer, distance, contact.distance);
    contact.owner = choose(is_nearer, Whole{owner}, contact.owner);
    contact.index = choose(is_nearer, Whole{index}, contact.index);
  }
  return contact;
}
