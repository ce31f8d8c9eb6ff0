#include "compute/core/design/shapes.hpp"

#include <map>
#include <mutex>

namespace warpglass {
namespace {

/// A point of a profile, with its normal, in the plane of the radius and z.
struct ProfilePoint {
  double radius;
  double z;
  double normal_radius;
  double normal_z;
};

SharedMesh revolved(const std::vector<ProfilePoint>& profile, int sectors) {
  auto mesh = std::make_shared<ShapeMesh>();
  for (const ProfilePoint& point : profile) {
    for (int sector = 0; sector <= sectors; ++sector) {
      const Vec3d out{std::cos(2 * pi * sector / sectors), std::sin(2 * pi * sector / sectors), 0};
      mesh->add_vertex(point.radius * out + Vec3d{0, 0, point.z},
                       point.normal_radius * out + Vec3d{0, 0, point.normal_z});
    }
  }
  mesh->connect_grid(static_cast<int>(profile.size()), sectors + 1);
  return mesh;
}

SharedMesh make_sphere(int rings) {
  std::vector<ProfilePoint> profile;
  for (int ring = 0; ring <= rings; ++ring) {
    const double angle = pi * ring / rings;
    profile.push_back({std::sin(angle), -std::cos(angle), std::sin(angle), -std::cos(angle)});
  }
  return revolved(profile, 2 * rings);
}

SharedMesh make_cylinder(int sectors) {
  return revolved({{0, 0, 0, -1}, {1, 0, 0, -1}, {1, 0, 1, 0}, {1, 1, 1, 0}, {1, 1, 0, 1}, {0, 1, 0, 1}},
                  sectors);
}

SharedMesh make_cube(bool with_faces) {
  auto mesh = std::make_shared<ShapeMesh>();
  for (std::uint32_t corner = 0; corner < 8; ++corner) {
    mesh->add_vertex(Vector3<std::uint32_t>{corner & 1, (corner >> 1) & 1, corner >> 2}.as<double>());
    for (const std::uint32_t bit : {1, 2, 4}) {
      if ((corner & bit) == 0) {
        mesh->lines.insert(mesh->lines.end(), {corner, corner | bit});
      }
    }
  }
  if (with_faces) {
    mesh->triangles = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                       2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
  }
  return mesh;
}

}  // namespace

void ShapeMesh::add_vertex(Vec3d position, Vec3d normal, Rgba color) {
  vertices.push_back({position.as<float>(), normal.as<float>(), color});
  bounds = bounds.with(position);
}

void ShapeMesh::add_triangles(const std::vector<Vec3d>& positions, const std::vector<Vec3i>& corners) {
  const auto first = static_cast<std::uint32_t>(vertices.size());
  for (const Vec3d position : positions) {
    add_vertex(position);
  }
  for (const Vec3i triangle : corners) {
    if (const auto index = triangle.as<std::uint32_t>(); max_component(index) < positions.size()) {
      triangles.insert(triangles.end(), {first + index.x, first + index.y, first + index.z});
    }
  }
}

void ShapeMesh::connect_grid(int rows, int columns) {
  const auto width = static_cast<std::uint32_t>(columns);
  const auto first = static_cast<std::uint32_t>(vertices.size()) - rows * width;
  for (int row = 0; row + 1 < rows; ++row) {
    for (std::uint32_t here = first + row * width; here + 1 < first + (row + 1) * width; ++here) {
      triangles.insert(triangles.end(),
                       {here, here + 1, here + width + 1, here, here + width + 1, here + width});
    }
  }
}

const SharedMesh& unit_cube() {
  static const SharedMesh mesh = make_cube(true);
  return mesh;
}

const SharedMesh& unit_cube_edges() {
  static const SharedMesh mesh = make_cube(false);
  return mesh;
}

const SharedMesh& unit_sphere(bool coarse) {
  static const std::array meshes{make_sphere(32), make_sphere(5)};
  return meshes.at(coarse ? 1 : 0);
}

const SharedMesh& unit_cylinder(bool coarse) {
  static const std::array meshes{make_cylinder(64), make_cylinder(8)};
  return meshes.at(coarse ? 1 : 0);
}

const SharedMesh& unit_cone() {
  static const SharedMesh mesh =
      revolved({{0, 0, 0, -1}, {1, 0, 0, -1}, {1, 0, 0.7, 0.7}, {0, 1, 0.7, 0.7}}, 16);
  return mesh;
}

SharedMesh cached_mesh(const std::shared_ptr<const void>& source, int part,
                       const std::function<ShapeMesh()>& make) {
  static std::mutex mutex;
  static std::map<std::weak_ptr<const void>, std::map<int, SharedMesh>, std::owner_less<>> cache;
  const std::lock_guard lock(mutex);
  std::erase_if(cache, [](const auto& item) { return item.first.expired(); });
  SharedMesh& mesh = cache[source][part];
  if (!mesh) {
    mesh = std::make_shared<const ShapeMesh>(make());
  }
  return mesh;
}

Bounds<double> SceneGeometry::bounds_of(const std::string& item) const {
  Bounds<double> box;
  for (const SceneShape& shape : shapes) {
    box = shape.item == item && !item.empty() ? box.with(shape.bounds) : box;
  }
  return box;
}

}  // namespace warpglass
