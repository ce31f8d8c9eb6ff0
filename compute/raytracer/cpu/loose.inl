// Brute-force intersection of a vector of rays with the loose shapes and triangles, which are in no BVH.

inline Hit nearest_shape(const SceneData& scene_data, const Ray& ray, Mask active) {
  const ShapeList& loose = scene_data.loose;
  if (loose.march_steps > 0) {
    return each_lane<Hit>(active, [&](const auto& one) { return scene_data.nearest_loose(one); }, ray);
  }
  Hit hit{.distance = ray.limit, .owner = raytracer::Hit::nothing, .steps = loose.count};
  for (int i = 0; i < loose.count; ++i) {
    const Shape& shape = loose.shapes[i];
    const Vec3 offset = shape.point - ray.origin;
    const Real distance = shape.is_sphere()
                              ? intersect_sphere(offset, shape.radius, ray.direction, ray.from == i)
                              : intersect_plane(offset, shape.plane_normal, ray.direction, ray.from == i);
    const Mask is_nearer = distance < hit.distance;
    hit.distance = select(is_nearer, distance, hit.distance);
    hit.owner = select(is_nearer, Whole{raytracer::Hit::shape}, hit.owner);
    hit.index = select(is_nearer, Whole{i}, hit.index);
  }
  return hit;
}

/// The watertight test of bvh/traversal.hpp, with each vertex projected once.
inline Hit nearest_loose(const SceneData& scene_data, const LooseTriangles& loose, const Ray& ray,
                         Mask active) {
  Hit hit = nearest_shape(scene_data, ray, active);
  const Tangents<Real> across(ray.direction);
  // Raw Highway vectors, which are not zeroed first.
  std::array<std::array<hn::Vec<Tag<float>>, 3>, std::size_t{3} * LooseTriangles::maximum> projected;
  const auto corner = [&](int i) {
    return Vec3{Real(projected[i][0]), Real(projected[i][1]), Real(projected[i][2])};
  };
  for (std::size_t i = 0; i < loose.vertices.size(); ++i) {
    const Vec3 offset = loose.vertices[i] - ray.origin;
    projected[i] = {dot(offset, across.first).all, dot(offset, across.second).all,
                    dot(offset, ray.direction).all};
  }
  for (const auto& [corners, owner, index] : loose.triangles) {
    const Vec3 a = corner(corners.x);
    const Vec3 b = corner(corners.y);
    const Vec3 c = corner(corners.z);
    const Vec3 areas{difference_of_products(b.x, c.y, b.y, c.x), difference_of_products(c.x, a.y, c.y, a.x),
                     difference_of_products(a.x, b.y, a.y, b.x)};
    // A degenerate triangle's barycentrics are NaN, and compare as false.
    const Mask is_inside = max_component(areas) <= 0 || min(areas.x, min(areas.y, areas.z)) >= 0;
    const Vec3 weights = areas / (areas.x + areas.y + areas.z);
    const Real distance = dot(weights, {a.z, b.z, c.z});
    const Mask is_nearer = is_inside && distance > 0 && distance < hit.distance;
    hit.where.x = select(is_nearer, weights.y, hit.where.x);
    hit.where.y = select(is_nearer, weights.z, hit.where.y);
    hit.distance = select(is_nearer, distance, hit.distance);
    hit.owner = select(is_nearer, Whole{owner}, hit.owner);
    hit.index = select(is_nearer, Whole{index}, hit.index);
  }
  return hit;
}
