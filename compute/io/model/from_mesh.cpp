// Turns a Mesh into the interleaved vertices that a renderer takes, with one ModelMesh for each material.

#include <map>
#include <utility>

#include "compute/core/text.hpp"
#include "compute/io/model/mtl.hpp"
#include "compute/io/model/readers.hpp"

namespace warpglass {
namespace {

/// A negative index stands for no texture coordinates, or no normal.
ModelVertex vertex_at(const Mesh& mesh, Vec3d origin, int position, int uv, int normal) {
  return {(mesh.vertices[position] - origin).as<float>(), uv >= 0 ? static_cast<float>(mesh.uvs[uv][0]) : 0,
          normal >= 0 ? mesh.normals[normal] : Vec3{}, uv >= 0 ? static_cast<float>(1 - mesh.uvs[uv][1]) : 0};
}

/// Adds a triangle with three vertices of its own.
void add_unshared(const Mesh& mesh, Vec3d origin, std::size_t triangle, ModelMesh& into) {
  const auto first = static_cast<int>(into.vertices.size());
  into.triangles.push_back({first, first + 1, first + 2});
  for (int corner = 0; corner < 3; ++corner) {
    const auto index_in = [&](const std::vector<Vec3i>& list) {
      return list.empty() ? -1 : list[triangle][corner];
    };
    const int position = index_in(mesh.triangles);
    into.vertices.push_back(
        vertex_at(mesh, origin, position, index_in(mesh.triangle_uvs), index_in(mesh.triangle_normals)));
    if (!mesh.colors.empty() || !mesh.triangle_colors.empty()) {
      into.colors.push_back(mesh.colors.empty() ? mesh.triangle_colors[triangle] : mesh.colors[position]);
    }
  }
}

/// An origin near the mesh. Survey data lies so far from zero that floats could not tell its vertices apart.
Vec3d origin_for(const Mesh& mesh) {
  Bounds<double> bounds;
  for (const Vec3d vertex : mesh.vertices) {
    bounds = std::isfinite(length(vertex)) ? bounds.with(vertex) : bounds;
  }
  return is_far_from_origin(bounds) ? bounds.center() : Vec3d{};
}

/// Triangles with and without normals are kept apart too, since only the latter are smoothed.
std::vector<ModelMesh> split_by_material(const Mesh& mesh, Vec3d origin) {
  const auto kind_of = [&](std::size_t triangle) {
    return std::pair{mesh.triangle_materials.empty() ? -1 : mesh.triangle_materials[triangle],
                     !mesh.triangle_normals.empty() && mesh.triangle_normals[triangle].x >= 0};
  };
  std::size_t alike = 0;
  while (alike < mesh.triangles.size() && kind_of(alike) == kind_of(0)) {
    ++alike;
  }
  std::map<std::pair<int, bool>, ModelMesh> groups;
  if (alike == mesh.triangles.size()) {
    groups[kind_of(0)] = interleaved(mesh, origin);
  } else {
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
      add_unshared(mesh, origin, triangle, groups[kind_of(triangle)]);
    }
  }
  std::vector<ModelMesh> meshes;
  meshes.reserve(groups.size());
  for (auto& [kind, group] : groups) {
    meshes.emplace_back(std::move(group)).material = kind.first;
  }
  return meshes;
}

}  // namespace

ModelMesh interleaved(const Mesh& mesh, Vec3d origin) {
  const auto is_by_vertex = [&](const std::vector<Vec3i>& list) {
    return list.empty() || list == mesh.triangles;
  };
  ModelMesh result;
  if (!is_by_vertex(mesh.triangle_uvs) || !is_by_vertex(mesh.triangle_normals) ||
      !mesh.triangle_colors.empty()) {
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
      add_unshared(mesh, origin, triangle, result);
    }
    return result;
  }
  const std::size_t uvs = mesh.triangle_uvs.empty() ? 0 : mesh.uvs.size();
  const std::size_t normals = mesh.triangle_normals.empty() ? 0 : mesh.normals.size();
  result = {.colors = mesh.colors, .triangles = mesh.triangles};
  result.vertices.reserve(mesh.vertices.size());
  for (int i = 0; i < std::ssize(mesh.vertices); ++i) {
    result.vertices.push_back(
        vertex_at(mesh, origin, i, std::cmp_less(i, uvs) ? i : -1, std::cmp_less(i, normals) ? i : -1));
  }
  return result;
}

Model read_mesh_as_model(const std::string& path) {
  const Mesh mesh = read_mesh_file(path, NonFinite::keep);
  const Vec3d origin = origin_for(mesh);
  Model model{.meshes = split_by_material(mesh, origin), .notes = mesh.notes};
  if (!mesh.stitches.empty()) {
    model.note("ignored lines, from line " + std::to_string(mesh.stitches.front().line));
  }
  MaterialLibrary library(path, model);
  for (const std::string& names : mesh.material_files) {
    library.read(names);
  }

  std::map<int, int> materials;
  for (ModelMesh& part : model.meshes) {
    const auto [known, is_new] = materials.try_emplace(part.material, model.materials.size());
    if (is_new) {
      model.materials.push_back(part.material < 0 ? ModelMaterial{}
                                                  : library.material(mesh.material_names[part.material]));
    }
    part.material = known->second;
    model.parts.push_back({static_cast<int>(model.parts.size()), Affine<double>::shifting(origin)});

    // A scan's texture or vertex colours replace the base colour. STL's facet colours only tint it.
    ModelMaterial& material = model.materials[part.material];
    if (!mesh.texture_file.empty()) {
      material.color_map.image = SideFiles(path, model).image_from_file(mesh.texture_file);
      part.colors.resize(material.color_map.image >= 0 ? 0 : part.colors.size());
    }
    const bool is_scan = (!mesh.texture_file.empty() && material.color_map.image >= 0) ||
                         (!part.colors.empty() && !lower_case(path).ends_with(".stl"));
    if (is_scan && material.color == ModelMaterial{}.color) {
      material.color = {1, 1, 1};
    }
  }
  return model;
}

}  // namespace warpglass
