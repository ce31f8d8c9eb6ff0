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

/// The watertight test of bvh/traversal.hpp, with each vertex projected once. `take` is given each triangle's
/// number, the lanes that cross it, its edge functions, their sum, and the distance times that sum.
template <class Take>
void test_loose_triangles(const LooseTriangles& loose, const Ray& ray, const Take& take) {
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
  for (int number = 0; number < std::ssize(loose.triangles); ++number) {
    const Vec3i corners = loose.triangles[number].corners;
    const Vec3 a = corner(corners.x);
    const Vec3 b = corner(corners.y);
    const Vec3 c = corner(corners.z);
    const Vec3 areas{difference_of_products(b.x, c.y, b.y, c.x), difference_of_products(c.x, a.y, c.y, a.x),
                     difference_of_products(a.x, b.y, a.y, b.x)};
    const auto zero = Real().all;
    take(number, hn::Or(max_component(areas).all <= zero, min(areas.x, min(areas.y, areas.z)).all >= zero),
         areas, areas.x + areas.y + areas.z, dot(areas, {a.z, b.z, c.z}));
  }
}

// A degenerate triangle's distance is NaN, which compares as false.

inline Hit nearest_loose(const SceneData& scene_data, const LooseTriangles& loose, const Ray& ray,
                         Mask active) {
  Hit hit = nearest_shape(scene_data, ray, active);
  Real nearest = -1;
  Real scale = 1;
  test_loose_triangles(loose, ray, [&](int number, auto is_inside, const Vec3& areas, Real sum, Real scaled) {
    const auto distance = (scaled / sum).all;
    const auto is_nearer = hn::And(is_inside, hn::And(distance > Real().all, distance < hit.distance.all));
    const auto keep = [&](Real& kept, Real value) {
      kept.all = hn::IfThenElse(is_nearer, value.all, kept.all);
    };
    keep(hit.distance, Real(distance));
    keep(hit.where.x, areas.y);
    keep(hit.where.y, areas.z);
    keep(scale, sum);
    keep(nearest, static_cast<float>(number));
  });
  if (const Mask found = nearest >= 0; any_lane(found)) {
    const Whole number = to_whole(max(nearest, 0.0F));
    const auto member = [&](const int& of_first) {
      constexpr int words = sizeof(LooseTriangles::Triangle) / sizeof(int);
      return Whole(hn::GatherIndex(Tag<int>{}, &of_first, (number * words).all));
    };
    hit.where = hit.where / scale;
    hit.owner = select(found, member(loose.triangles[0].owner), hit.owner);
    hit.index = select(found, member(loose.triangles[0].index), hit.index);
  }
  return hit;
}

inline Mask is_blocked_by_loose(const SceneData& scene_data, const LooseTriangles& loose, const Ray& ray,
                                Mask active) {
  auto is_blocked = hn::MaskFromVec(nearest_shape(scene_data, ray, active).found().all);
  test_loose_triangles(
      loose, ray, [&](int /*number*/, auto is_inside, const Vec3& /*areas*/, Real sum, Real scaled) {
        const auto distance = (scaled / sum).all;
        is_blocked =
            hn::Or(is_blocked, hn::And(is_inside, hn::And(distance > Real().all, distance < ray.limit.all)));
      });
  return mask_of<float>(is_blocked);
}
