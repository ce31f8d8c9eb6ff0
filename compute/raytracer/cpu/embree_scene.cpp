#include "compute/raytracer/cpu/embree_scene.hpp"

#include <algorithm>
#include <map>

#include "compute/raytracer/bvh/node.hpp"

namespace warpglass::raytracer {
namespace {

using GeometryOwner = Owner<RTCGeometryTy, rtcReleaseGeometry>;

/// The geometry IDs of the top-level Embree scene. Instances follow.
enum GeometryId : std::uint8_t { triangles_id, spheres_id, first_placement_id };

void check_embree(RTCDevice device) {
  if (const RTCError error = rtcGetDeviceError(device); error != RTC_ERROR_NONE) {
    throw RunError(error == RTC_ERROR_OUT_OF_MEMORY
                       ? "Embree ran out of memory while it built the BVH."
                       : "Embree could not build the BVH: error " + std::to_string(error));
  }
}

void attach(RTCScene scene, const GeometryOwner& geometry, unsigned id) {
  rtcCommitGeometry(geometry.get());
  rtcAttachGeometryByID(scene, geometry.get(), id);
}

RTCRay embree_ray(const Ray& ray, float limit) {
  const auto& [x, y, z] = ray.origin;
  return {x, y, z, 0, ray.direction.x, ray.direction.y, ray.direction.z, 0, limit, ~0U, 0, 0};
}

}  // namespace

/// The intersection context that Embree passes to each callback. Callbacks take one ray at a time.
struct EmbreeScene::Query {
  RTCIntersectContext context;
  const EmbreeScene* scene;
  const Ray* ray;

  Query(const EmbreeScene& owner, const Ray& traced) : context(), scene(&owner), ray(&traced) {
    rtcInitIntersectContext(&context);
    context.filter = owner.scene_data_.has_cutouts ? skip_cutouts : nullptr;
  }

  static const Query& of(const RTCIntersectContext* context) {
    return *reinterpret_cast<const Query*>(context);
  }

  float distance_to_sphere(unsigned primitive) const {
    const ShapeList& loose = scene->scene_data_.loose;
    const int index = loose.count + static_cast<int>(primitive);
    return intersect(loose.shapes[index], *ray, index == ray->from);
  }
};

EmbreeScene::EmbreeScene(const SceneLayout& layout, const SceneData& scene_data) : scene_data_(scene_data) {
  const bool are_loose = take_loose_triangles(layout);
  if (are_loose && layout.loose_shapes == std::ssize(layout.shapes)) {
    return;
  }
  has_callbacks_ = scene_data.has_cutouts || layout.loose_shapes < std::ssize(layout.shapes);
  device_.reset(rtcNewDevice(nullptr));
  check_embree(device_.get());
  top_ = new_scene();

  std::vector<const Part*> flattened;
  std::map<const ModelMesh*, SceneOwner> shared;
  int triangles = 0;
  for (int owner = 0; owner < std::ssize(layout.parts) && !are_loose; ++owner) {
    const Part& part = layout.parts[owner];
    if (!part.is_shared) {
      flattened.push_back(&part);
      runs_.push_back({triangles, owner});
      triangles += static_cast<int>(part.mesh->triangles.size());
      continue;
    }
    SceneOwner& mesh = shared[part.mesh];
    if (!mesh) {
      mesh = new_scene();
      add_triangles(mesh.get(), {&part}, false);
      rtcCommitScene(mesh.get());
    }
    add_placement(part, mesh.get(), first_placement_id + owner_of_placement_.size());
    owner_of_placement_.push_back(owner);
  }
  add_triangles(top_.get(), flattened, true);
  add_spheres(layout);
  rtcCommitScene(top_.get());
  check_embree(device_.get());
}

bool EmbreeScene::take_loose_triangles(const SceneLayout& layout) {
  std::size_t count = 0;
  for (const Part& part : layout.parts) {
    count += part.mesh->triangles.size();
  }
  if (count > LooseTriangles::maximum || scene_data_.has_cutouts) {
    return false;
  }
  for (int owner = 0; owner < std::ssize(layout.parts); ++owner) {
    const Part& part = layout.parts[owner];
    const auto number_of = [&](int vertex) {
      const Vec3 place = part.to_world.point(part.mesh->vertices[vertex].position);
      const auto number =
          std::find(loose_.vertices.begin(), loose_.vertices.end(), place) - loose_.vertices.begin();
      if (number == std::ssize(loose_.vertices)) {
        loose_.vertices.push_back(place);
      }
      return static_cast<int>(number);
    };
    for (int index = 0; index < std::ssize(part.mesh->triangles); ++index) {
      const auto [a, b, c] = part.mesh->triangles[index];
      loose_.triangles.push_back({{number_of(a), number_of(b), number_of(c)}, owner, index});
    }
  }
  return true;
}

EmbreeScene::SceneOwner EmbreeScene::new_scene() const {
  SceneOwner scene(rtcNewScene(device_.get()));
  rtcSetSceneFlags(scene.get(), scene_data_.has_cutouts
                                    ? RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION
                                    : RTC_SCENE_FLAG_ROBUST);
  return scene;
}

void EmbreeScene::add_triangles(RTCScene scene, const std::vector<const Part*>& parts, bool in_world) const {
  std::size_t vertex_count = 0;
  std::size_t triangle_count = 0;
  for (const Part* part : parts) {
    vertex_count += part->mesh->vertices.size();
    triangle_count += part->mesh->triangles.size();
  }
  if (triangle_count == 0) {
    return;
  }
  const GeometryOwner geometry(rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE));
  auto* vertices = static_cast<Vec3*>(rtcSetNewGeometryBuffer(geometry.get(), RTC_BUFFER_TYPE_VERTEX, 0,
                                                              RTC_FORMAT_FLOAT3, sizeof(Vec3), vertex_count));
  auto* triangles = static_cast<Vec3i*>(rtcSetNewGeometryBuffer(
      geometry.get(), RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, sizeof(Vec3i), triangle_count));
  check_embree(device_.get());
  int first = 0;
  for (const Part* part : parts) {
    for (const Vec3i corners : part->mesh->triangles) {
      *triangles++ = corners + Vec3i{first, first, first};
    }
    for (const ModelVertex& vertex : part->mesh->vertices) {
      vertices[first++] = in_world ? part->to_world.point(vertex.position) : vertex.position;
    }
  }
  attach(scene, geometry, triangles_id);
}

void EmbreeScene::add_spheres(const SceneLayout& layout) {
  if (layout.loose_shapes == std::ssize(layout.shapes)) {
    return;
  }
  const GeometryOwner geometry(rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_USER));
  rtcSetGeometryUserPrimitiveCount(geometry.get(), layout.shapes.size() - layout.loose_shapes);
  rtcSetGeometryUserData(geometry.get(), this);
  rtcSetGeometryBoundsFunction(geometry.get(), bound_sphere, nullptr);
  rtcSetGeometryIntersectFunction(geometry.get(), intersect_sphere);
  rtcSetGeometryOccludedFunction(geometry.get(), shade_by_sphere);
  attach(top_.get(), geometry, spheres_id);
}

void EmbreeScene::add_placement(const Part& part, RTCScene mesh, unsigned id) {
  const GeometryOwner geometry(rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE));
  rtcSetGeometryInstancedScene(geometry.get(), mesh);
  rtcSetGeometryTransform(geometry.get(), 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &part.to_world);
  attach(top_.get(), geometry, id);
}

std::pair<int, int> EmbreeScene::triangle_of(unsigned placement, unsigned primitive) const {
  if (placement != RTC_INVALID_GEOMETRY_ID) {
    return {owner_of_placement_[placement - first_placement_id], primitive};
  }
  const auto triangle = static_cast<int>(primitive);
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, triangle, {}, &Run::first_triangle));
  return {run.owner, triangle - run.first_triangle};
}

void EmbreeScene::bound_sphere(const RTCBoundsFunctionArguments* arguments) {
  const ShapeList& loose = static_cast<const EmbreeScene*>(arguments->geometryUserPtr)->scene_data_.loose;
  const Shape& sphere = loose.shapes[loose.count + arguments->primID];
  const auto [low, high] =
      Primitive{.a = sphere.point, .b = {sphere.radius}, .kind = Primitive::Kind::sphere}.bounds();
  *arguments->bounds_o = {low.x, low.y, low.z, 0, high.x, high.y, high.z, 0};
}

void EmbreeScene::intersect_sphere(const RTCIntersectFunctionNArguments* arguments) {
  RTCRayHit& found = *reinterpret_cast<RTCRayHit*>(arguments->rayhit);
  if (const float distance = Query::of(arguments->context).distance_to_sphere(arguments->primID);
      distance < found.ray.tfar) {
    found.ray.tfar = distance;
    found.hit = {.primID = arguments->primID, .geomID = spheres_id, .instID = {RTC_INVALID_GEOMETRY_ID}};
  }
}

void EmbreeScene::shade_by_sphere(const RTCOccludedFunctionNArguments* arguments) {
  RTCRay& rtc_ray = *reinterpret_cast<RTCRay*>(arguments->ray);
  if (Query::of(arguments->context).distance_to_sphere(arguments->primID) < rtc_ray.tfar) {
    rtc_ray.tfar = -no_hit;
  }
}

void EmbreeScene::skip_cutouts(const RTCFilterFunctionNArguments* arguments) {
  const Query& query = Query::of(arguments->context);
  const RTCHit& rtc_hit = *reinterpret_cast<const RTCHit*>(arguments->hit);
  const auto [owner, triangle] = query.scene->triangle_of(rtc_hit.instID[0], rtc_hit.primID);
  if (!query.scene->scene_data_.stops(query.ray->direction, owner, triangle, rtc_hit.u, rtc_hit.v)) {
    *arguments->valid = 0;
  }
}

void EmbreeScene::find_nearest(std::span<const Ray> rays, Hit* hits, bool are_coherent) const {
  find_nearest_loose(scene_data_, loose_, rays, hits);
  if (!top_) {
    return;
  }
  thread_local std::vector<RTCRayHit> all;
  all.resize(rays.size());
  for (std::size_t i = 0; i < rays.size(); ++i) {
    all[i] = {embree_ray(rays[i], hits[i].distance),
              {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
  }
  if (has_callbacks_) {
    for (std::size_t i = 0; i < rays.size(); ++i) {
      Query query(*this, rays[i]);
      rtcIntersect1(top_.get(), &query.context, &all[i]);
    }
  } else if (!rays.empty()) {
    Query query(*this, rays[0]);
    query.context.flags =
        are_coherent ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT;
    rtcIntersect1M(top_.get(), &query.context, all.data(), all.size(), sizeof(RTCRayHit));
  }
  for (const RTCRayHit& found : all) {
    Hit& hit = *hits++;
    if (found.hit.geomID == spheres_id) {
      hit = {{}, found.ray.tfar, Hit::shape, scene_data_.loose.count + static_cast<int>(found.hit.primID)};
    } else if (found.hit.geomID != RTC_INVALID_GEOMETRY_ID) {
      const auto [owner, triangle] = triangle_of(found.hit.instID[0], found.hit.primID);
      hit = {{found.hit.u, found.hit.v, 0}, found.ray.tfar, owner, triangle};
    }
  }
}

void EmbreeScene::close_pinholes(std::span<const Ray> rays, Hit* hits) const {
  for (std::size_t i = 0; i < rays.size() && top_; ++i) {
    Ray aside = rays[i];
    const Tangents across(aside.direction);
    aside.direction += 0x1.7p-20F * across.first + 0x1p-20F * across.second;
    aside.limit = 0.999F * hits[i].distance;
    Hit hit;
    find_nearest({&aside, 1}, &hit, false);
    hits[i] = hit.owner >= 0 ? hit : hits[i];
  }
}

void EmbreeScene::drop_blocked(std::vector<ShadowRay>& shadow_rays) const {
  drop_blocked_by_loose(scene_data_, loose_, shadow_rays);
  if (!top_) {
    return;
  }
  std::erase_if(shadow_rays, [this](const ShadowRay& shadow_ray) {
    Query query(*this, shadow_ray.ray);
    RTCRay rtc_ray = embree_ray(shadow_ray.ray, max(shadow_ray.ray.limit, 0.0F));
    rtcOccluded1(top_.get(), &query.context, &rtc_ray);
    return rtc_ray.tfar < 0;
  });
}

}  // namespace warpglass::raytracer
