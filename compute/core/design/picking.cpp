#include "compute/core/design/picking.hpp"

#include <algorithm>
#include <map>

namespace warpglass {
namespace {

double distance_from(const PickRay& ray, Vec3d point) {
  return length(cross(point - ray.origin, ray.direction));
}

bool is_seen(const PickRay& ray, Vec3d point) {
  return !ray.cut || !ray.cut->hides(point);
}

/// Möller and Trumbore's test.
std::optional<Vec3d> intersect_triangle(const PickRay& ray, Vec3d a, Vec3d b, Vec3d c) {
  const Vec3d across = cross(ray.direction, c - a);
  const double determinant = dot(b - a, across);
  const double u = dot(ray.origin - a, across) / determinant;
  const double v = dot(ray.direction, cross(ray.origin - a, b - a)) / determinant;
  return u >= 0 && v >= 0 && u + v <= 1 ? std::optional(a + u * (b - a) + v * (c - a)) : std::nullopt;
}

std::optional<Vec3d> pass_segment(const PickRay& ray, Vec3d a, Vec3d b) {
  const Vec3d span = cross(b - a, ray.direction);
  const double share =
      dot(span, span) > 0 ? dot(cross(ray.origin - a, ray.direction), span) / dot(span, span) : 0;
  const Vec3d nearest = mix(a, b, clamped(share, 0.0, 1.0));
  return distance_from(ray, nearest) <= ray.tolerance ? std::optional(nearest) : std::nullopt;
}

bool passes_near(const PickRay& ray, const SceneShape& shape) {
  const Bounds<double> box = shape.mesh->bounds.moved(shape.placement);
  return distance_from(ray, box.center()) <= 0.5 * length(box.size()) + ray.tolerance;
}

/// The nearest point of a shape on the ray. Lines count only for a shape with no faces, and a thin rod's
/// axis.
std::optional<Vec3d> first_hit(const PickRay& ray, const SceneShape& shape) {
  const ShapeMesh& mesh = *shape.mesh;
  const auto vertex = [&](std::uint32_t index) {
    return shape.placement.point(mesh.vertices[index].position.as<double>());
  };
  std::optional<Vec3d> nearest;
  const auto consider = [&](std::optional<Vec3d> point) {
    if (point && is_seen(ray, *point) && (!nearest || dot(*point - *nearest, ray.direction) < 0)) {
      nearest = point;
    }
  };
  for (std::size_t i = 0; i < mesh.triangles.size(); i += 3) {
    consider(intersect_triangle(ray, vertex(mesh.triangles[i]), vertex(mesh.triangles[i + 1]),
                                vertex(mesh.triangles[i + 2])));
  }
  for (std::size_t i = 0; mesh.triangles.empty() && i < mesh.lines.size(); i += 2) {
    consider(pass_segment(ray, vertex(mesh.lines[i]), vertex(mesh.lines[i + 1])));
  }
  if (shape.mesh == unit_cylinder(false) || shape.mesh == unit_cylinder(true)) {
    consider(pass_segment(ray, shape.placement.shift, shape.placement.point({0, 0, 1})));
  }
  return nearest;
}

std::vector<Vec3d> landmarks_of(const SceneShape& shape) {
  constexpr std::size_t max_corners = 8;
  if (shape.role == SceneShape::Role::marker) {
    return {shape.bounds.low, shape.bounds.high};
  }
  if (shape.mesh == unit_cylinder(false) || shape.mesh == unit_cylinder(true)) {
    return {shape.placement.shift, shape.placement.point({0, 0, 1})};
  }
  std::vector<Vec3d> points{shape.bounds.center()};
  for (std::size_t i = 0; shape.mesh->vertices.size() <= max_corners && i < shape.mesh->vertices.size();
       ++i) {
    points.push_back(shape.placement.point(shape.mesh->vertices[i].position.as<double>()));
  }
  return points;
}

}  // namespace

std::vector<PickHit> pick_items(const SceneGeometry& geometry, const PickRay& ray) {
  std::multimap<std::pair<SceneShape::Role, double>, PickHit> ranked;
  for (const SceneShape& shape : geometry.shapes) {
    if (const auto point =
            !shape.item.empty() && passes_near(ray, shape) ? first_hit(ray, shape) : std::nullopt) {
      // Of two faces in one plane, the opaque one is seen.
      const double depth =
          dot(*point - ray.origin, ray.direction) + (shape.color.a < 255 ? 1e-3 * ray.tolerance : 0);
      ranked.insert({{shape.role, depth}, {shape.item, *point}});
    }
  }
  std::vector<PickHit> hits;
  for (const auto& [rank, hit] : ranked) {
    if (std::ranges::count(hits, hit.item, &PickHit::item) == 0) {
      hits.push_back(hit);
    }
  }
  return hits;
}

std::optional<Vec3d> snap_point(const SceneGeometry& geometry, const PickRay& ray) {
  // Of landmarks that are seen in the same place, the one nearest the viewer wins.
  const auto score = [&](Vec3d point) {
    return distance_from(ray, point) + 1e-6 * dot(point - ray.origin, ray.direction);
  };
  std::optional<Vec3d> best;
  for (const SceneShape& shape : geometry.shapes) {
    for (const Vec3d point : passes_near(ray, shape) ? landmarks_of(shape) : std::vector<Vec3d>()) {
      if (distance_from(ray, point) <= ray.tolerance && is_seen(ray, point) &&
          (!best || score(point) < score(*best))) {
        best = point;
      }
    }
  }
  if (best) {
    return best;
  }
  const std::vector<PickHit> hits = pick_items(geometry, ray);
  return hits.empty() ? std::nullopt : std::optional(hits.front().point);
}

}  // namespace warpglass
