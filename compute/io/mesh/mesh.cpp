#include "compute/io/mesh/mesh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "compute/core/text.hpp"
#include "compute/io/mesh/formats.hpp"

namespace warpglass {
namespace {

/// Triangulates by ear clipping, and calls `add` with each triangle's three positions in the polygon. A
/// self-intersecting outline may have no ear, and then any corner is clipped.
template <class Add>
void clip_ears(const std::vector<Vec3d>& vertices, std::span<const int> corners, const Add& add) {
  const auto at = [&](int corner) { return vertices[corners[corner]]; };
  Vec3d facing;
  for (int i = 2; i < std::ssize(corners); ++i) {
    facing += cross(at(i - 1) - at(0), at(i) - at(0));
  }
  const auto turn = [&](int a, int b, int c) { return dot(cross(at(b) - at(a), at(c) - at(a)), facing); };

  std::vector<int> ring(corners.size());
  std::iota(ring.begin(), ring.end(), 0);
  std::size_t tip = 1;
  std::size_t tries_left = 8 * ring.size();
  while (ring.size() >= 3) {
    tip %= ring.size();
    const Vec3i ear{ring[(tip + ring.size() - 1) % ring.size()], ring[tip], ring[(tip + 1) % ring.size()]};
    const auto intrudes = [&](int other) {
      return at(other) != at(ear.x) && at(other) != at(ear.y) && at(other) != at(ear.z) &&
             turn(ear.x, ear.y, other) >= 0 && turn(ear.y, ear.z, other) >= 0 &&
             turn(ear.z, ear.x, other) >= 0;
    };
    if (tries_left == 0 ||
        (turn(ear.x, ear.y, ear.z) > 0 && std::none_of(ring.begin(), ring.end(), intrudes))) {
      add(ear);
      ring.erase(ring.begin() + static_cast<std::ptrdiff_t>(tip));
      tip += 1;  // going round, rather than fanning out, avoids slivers
    } else {
      --tries_left;
      ++tip;
    }
  }
}

}  // namespace

std::string Mesh::name_of(std::size_t element) const {
  return fmt::format("{} {}", tetrahedra.empty() ? "face" : "tetrahedron",
                     labels.empty() ? static_cast<std::int64_t>(element) : labels[element].number);
}

Diagnostic Mesh::diagnostic_at(std::size_t element, const std::string& cause) const {
  return {{source, labels.empty() ? 0 : labels[element].line}, "", name_of(element) + " " + cause};
}

void Mesh::note(const std::string& text) {
  constexpr std::size_t max_notes = 40;
  if (notes.size() < max_notes && std::find(notes.begin(), notes.end(), text) == notes.end()) {
    notes.push_back(text);
  }
}

void Mesh::add_polygon(const Polygon& polygon) {
  const auto add = [&](Vec3i ear) {
    const auto append = [&](std::vector<Vec3i>& list, std::span<const int> indices) {
      constexpr Vec3i none{-1, -1, -1};
      if (!indices.empty() || !list.empty()) {
        list.resize(triangles.size(), none);
        list.push_back(indices.empty() ? none : Vec3i{indices[ear.x], indices[ear.y], indices[ear.z]});
      }
    };
    append(triangle_uvs, polygon.uvs);
    append(triangle_normals, polygon.normals);
    append(triangles, polygon.vertices);
  };
  if (polygon.vertices.size() == 3) {
    add({0, 1, 2});
  } else {
    clip_ears(vertices, polygon.vertices, add);
  }
}

Mesh read_mesh_file(const std::string& path, NonFinite non_finite) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (extension == ".obj") {
    return read_obj(path, non_finite);
  }
  if (extension == ".ply") {
    return read_ply(path, non_finite);
  }
  if (extension == ".stl") {
    return read_stl(path, non_finite);
  }
  if (extension == ".msh") {
    return read_gmsh(path);
  }
  if (extension == ".node" || extension == ".ele") {
    return read_tetgen(path);
  }
  throw InputError({path}, "", "a mesh must be a .obj, .ply, .stl, .msh, .node or .ele file");
}

Mesh read_simulation_mesh(const std::string& path) {
  Mesh mesh = read_mesh_file(path, NonFinite::refuse);
  if (mesh.triangles.empty() && mesh.tetrahedra.empty()) {
    throw InputError({path}, "",
                     "it has no faces or tetrahedra: it is cut short, or holds only points and lines");
  }
  for (const Stitch& stitch : mesh.stitches) {
    const auto [lowest, highest] = std::minmax({stitch.vertex, stitch.tail, stitch.head});
    if (lowest < 0 || highest >= std::ssize(mesh.vertices)) {
      throw InputError({path, stitch.line}, "",
                       fmt::format("a stitch or a line must name vertices of the {} that the file has. `l` "
                                   "counts them from 1, and `stitch` from 0",
                                   mesh.vertices.size()));
    }
    if (!(stitch.share >= -1e-6 && stitch.share <= 1 + 1e-6)) {
      throw InputError({path, stitch.line}, "", "a stitch ends in a fraction from 0 to 1 along its edge");
    }
  }

  // Solvers drop and reorder elements, and keep only the texture coordinates in step with them.
  return {.vertices = std::move(mesh.vertices),
          .triangles = std::move(mesh.triangles),
          .tetrahedra = std::move(mesh.tetrahedra),
          .uvs = std::move(mesh.uvs),
          .triangle_uvs = std::move(mesh.triangle_uvs),
          .stitches = std::move(mesh.stitches),
          .source = std::move(mesh.source),
          .labels = std::move(mesh.labels),
          .notes = std::move(mesh.notes)};
}

}  // namespace warpglass
