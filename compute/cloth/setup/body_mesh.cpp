#include "compute/cloth/setup/body_mesh.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/cloth/setup/groups.hpp"
#include "compute/cloth/setup/weld.hpp"
#include "compute/io/file_cache.hpp"
#include "compute/io/model/animated_mesh.hpp"
#include "compute/io/model/model.hpp"

namespace warpglass::cloth {
namespace {

constexpr double sliver_flatness = 1e-2;

/// Collects the elements that have one kind of defect into one warning, which names the first.
class DefectWarning {
 public:
  explicit DefectWarning(const char* cause) : cause_(cause) {}

  void note(const Mesh& mesh, std::size_t element) {
    if (count_++ == 0) {
      first_ = mesh.diagnostic_at(element, cause_);
    }
  }

  void report(std::vector<Diagnostic>& warnings) {
    if (count_ > 0) {
      first_.cause += count_ > 1 ? fmt::format(" (and {} more like it)", count_ - 1) : "";
      warnings.push_back(first_);
    }
  }

 private:
  const char* cause_;
  Diagnostic first_;
  int count_ = 0;
};

template <class T>
void keep_marked(std::vector<T>& items, const std::vector<bool>& kept) {
  std::size_t index = 0;
  std::erase_if(items, [&](const T& /*item*/) { return !kept[index++]; });
}

/// Drops degenerate elements, which have two corners at one position, and duplicates.
void drop_redundant(BodyMesh& body, const std::vector<int>& firsts) {
  Mesh& mesh = body.given;
  std::vector<std::pair<Corners4, int>> sorted;
  sorted.reserve(mesh.triangles.size() + mesh.tetrahedra.size());
  for (const auto& [a, b, c] : mesh.triangles) {
    sorted.emplace_back(Corners4{firsts[a], firsts[b], firsts[c], -1}, sorted.size());
  }
  for (const auto& [a, b, c, d] : mesh.tetrahedra) {
    sorted.emplace_back(Corners4{firsts[a], firsts[b], firsts[c], firsts[d]}, sorted.size());
  }
  DefectWarning collapsed("has two corners at one place, and is left out");
  std::vector<bool> kept(sorted.size(), true);
  for (auto& [corners, element] : sorted) {
    std::sort(corners.begin(), corners.end());
    if (std::adjacent_find(corners.begin(), corners.end()) != corners.end()) {
      kept[element] = false;
      collapsed.note(mesh, element);
    }
  }
  DefectWarning repeated("repeats another, and is left out");
  std::sort(sorted.begin(), sorted.end());
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (const int element = sorted[i].second; kept[element] && sorted[i].first == sorted[i - 1].first) {
      kept[element] = false;
      repeated.note(mesh, element);
    }
  }
  if (std::find(kept.begin(), kept.end(), true) == kept.end()) {
    throw InputError({mesh.diagnostic_at(0, "has no size, and nor has any other")});
  }
  collapsed.report(body.warnings);
  repeated.report(body.warnings);
  keep_marked(mesh.triangles, kept);
  keep_marked(mesh.triangle_uvs, kept);
  keep_marked(mesh.tetrahedra, kept);
  keep_marked(mesh.labels, kept);
}

void number_nodes(BodyMesh& body, const std::vector<int>& firsts) {
  body.node_of.assign(firsts.size(), -1);
  for_each_corner(body.given, [&](int vertex) { body.node_of[firsts[vertex]] = 0; });
  for (int vertex = 0; vertex < std::ssize(firsts); ++vertex) {
    if (firsts[vertex] != vertex) {
      body.node_of[vertex] = body.node_of[firsts[vertex]];
    } else if (body.node_of[vertex] == 0) {
      body.node_of[vertex] = body.nodes();
      body.vertex_of.push_back(vertex);
    }
  }
}

void check_element_shapes(BodyMesh& body) {
  Mesh& mesh = body.given;
  const auto at = [&](int vertex) { return body.place(body.node_of[vertex]); };
  DefectWarning sliver("is a sliver, which slows the solver and shortens an explicit time step");
  const auto judge = [&](std::size_t element, double flatness, Vec3d place) {
    if (!(flatness >= flattest_element)) {
      throw InputError({mesh.diagnostic_at(
          element,
          fmt::format("is flat: its height is {:.2g} of its length, and must be {:g} or more. Remesh or "
                      "collapse it, near {:.6g}, {:.6g}, {:.6g}",
                      flatness, flattest_element, place.x, place.y, place.z))});
    }
    if (flatness < sliver_flatness) {
      sliver.note(mesh, element);
    }
  };
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const auto [a, b, c] = mesh.triangles[i];
    const double longest = std::max({length(at(b) - at(a)), length(at(c) - at(b)), length(at(a) - at(c))});
    judge(i, length(cross(at(b) - at(a), at(c) - at(a))) / square(longest), at(a));
  }
  DefectWarning flipped("is inside out, and has been turned");
  for (std::size_t i = 0; i < mesh.tetrahedra.size(); ++i) {
    auto& [first, second, third, fourth] = mesh.tetrahedra[i];
    const Vec3d a = at(second) - at(first);
    const Vec3d b = at(third) - at(first);
    const Vec3d c = at(fourth) - at(first);
    const double volume = dot(cross(a, b), c);
    const double widest = std::max(
        {length(cross(a, b)), length(cross(b, c)), length(cross(c, a)), length(cross(b - a, c - a))});
    const double longest =
        std::max({length(a), length(b), length(c), length(b - a), length(c - b), length(a - c)});
    judge(i, widest > 0 ? std::abs(volume) / (widest * longest) : 0, at(first));
    if (volume < 0) {
      std::swap(third, fourth);
      flipped.note(mesh, i);
    }
  }
  sliver.report(body.warnings);
  flipped.report(body.warnings);
}

/// Finds the surface. A solid's faces are those that only one tetrahedron has, facing outward.
void find_faces(BodyMesh& body) {
  const auto nodes_at = [&](int a, int b, int c) {
    return Vec3i{body.node_of[a], body.node_of[b], body.node_of[c]};
  };
  for (const auto& [a, b, c] : body.given.triangles) {
    body.face_elements.push_back(static_cast<int>(body.faces.size()));
    body.faces.push_back(nodes_at(a, b, c));
  }
  const auto side = [&](int index) {
    const auto& [a, b, c, d] = body.given.tetrahedra[index / 4];
    return std::array{nodes_at(b, c, d), nodes_at(a, d, c), nodes_at(a, b, d), nodes_at(a, c, b)}.at(index %
                                                                                                     4);
  };
  std::vector<std::pair<std::array<int, 3>, int>> sides;
  for (int index = 0; index < 4 * std::ssize(body.given.tetrahedra); ++index) {
    const Vec3i corners = side(index);
    auto& key = sides.emplace_back(std::array{corners.x, corners.y, corners.z}, index).first;
    std::sort(key.begin(), key.end());
  }
  std::sort(sides.begin(), sides.end());
  body.is_closed = body.is_solid();
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if ((i == 0 || sides[i - 1].first != sides[i].first) &&
        (i + 1 == sides.size() || sides[i + 1].first != sides[i].first)) {
      body.faces.push_back(side(sides[i].second));
      body.face_elements.push_back(sides[i].second / 4);
    }
  }
}

/// For each half-edge, its twin, or -1 on a boundary.
std::vector<int> find_twins(BodyMesh& body) {
  const Groups edges = edges_of(body.faces, body.nodes());
  std::vector<int> twins(3 * body.faces.size(), -1);
  DefectWarning branching(
      "shares an edge with two or more others, so that edge holds but does not resist bending");
  for (int edge = 0; edge < edges.count(); ++edge) {
    if (const auto halves = edges[edge]; halves.size() == 2) {
      twins[halves[0]] = halves[1];
      twins[halves[1]] = halves[0];
    } else if (halves.size() > 2) {
      branching.note(body.given, halves.back() / 3);
    }
  }
  branching.report(body.warnings);
  return twins;
}

/// The connected component of a seed face. Each face gets a sign: whether its winding agrees with the seed's.
std::vector<int> connected_component(int seed, const std::vector<Vec3i>& faces, const std::vector<int>& twins,
                                     std::vector<int>& signs) {
  std::vector<int> piece{seed};
  signs[seed] = 1;
  for (std::size_t next = 0; next < piece.size(); ++next) {
    const int face = piece[next];
    for (int half = 3 * face; half < 3 * face + 3; ++half) {
      if (const int twin = twins[half]; twin >= 0 && signs[twin / 3] == 0) {
        signs[twin / 3] = tail_of(faces, twin) == tail_of(faces, half) ? -signs[face] : signs[face];
        piece.push_back(twin / 3);
      }
    }
  }
  return piece;
}

/// Orients each component of a shell as most of its faces are or, if it is closed, outward.
void orient_faces(BodyMesh& body) {
  const std::vector<int> twins = find_twins(body);
  body.is_closed = std::ranges::min(twins) >= 0;
  std::vector<int> signs(body.faces.size());
  for (int seed = 0; seed < std::ssize(signs); ++seed) {
    if (signs[seed] != 0) {
      continue;
    }
    const std::vector<int> piece = connected_component(seed, body.faces, twins, signs);
    const auto at = [&](int node) { return body.place(node) - body.place(body.faces[seed].x); };
    int votes = 0;
    double volume = 0;
    bool has_boundary = false;
    for (const int face : piece) {
      const int half = 3 * face;
      votes += signs[face];
      volume +=
          signs[face] * dot(cross(at(body.faces[face].x), at(body.faces[face].y)), at(body.faces[face].z));
      has_boundary = has_boundary || std::min({twins[half], twins[half + 1], twins[half + 2]}) < 0;
    }
    const bool is_backwards = has_boundary ? votes < 0 : volume < 0;
    for (const int face : piece) {
      if ((signs[face] > 0) == is_backwards) {
        std::swap(body.faces[face].y, body.faces[face].z);
      }
    }
  }
}

BodyMesh welded(Mesh mesh) {
  BodyMesh body{.given = std::move(mesh)};
  for (const std::string& note : body.given.notes) {
    body.warnings.push_back({{body.given.source}, "", note});
  }
  const std::vector<int> firsts = weld_vertices(body.given);
  drop_redundant(body, firsts);
  number_nodes(body, firsts);
  return body;
}

Mesh triangles_of_model(const std::string& path) {
  const auto model = read_model_file(path, Normals::flat);
  Mesh mesh{.source = path};
  for (const ModelPart& part : model->parts) {
    const auto first = static_cast<int>(mesh.vertices.size());
    for (const ModelVertex& vertex : model->meshes[part.mesh].vertices) {
      mesh.vertices.push_back(part.placement.point(vertex.position.as<double>()));
    }
    for (const Vec3i triangle : model->meshes[part.mesh].triangles) {
      mesh.triangles.push_back(triangle + Vec3i{first, first, first});
    }
  }
  if (mesh.triangles.empty()) {
    throw InputError({path}, "", "it has only points, and a collider needs faces");
  }
  return mesh;
}

/// A file's mesh without its animation, with the vertices in the file's order.
Mesh read_still_mesh(const std::string& path) {
  return is_gltf_file(path) ? read_gltf_mesh(path, "none").mesh : read_simulation_mesh(path);
}

AnimatedMesh read_collider_files(const std::string& path, const std::string& animation,
                                 const std::string& clip) {
  if (animation.empty()) {
    return is_gltf_file(path) ? read_gltf_mesh(path, clip) : AnimatedMesh{triangles_of_model(path)};
  }
  // An animation numbers the vertices as the file does, which a model's reader would not keep.
  AnimatedMesh moving{read_still_mesh(path)};
  moving.animation = read_vertex_animation(animation, moving.mesh.vertices.size());
  for (int vertex = 0; vertex < std::ssize(moving.mesh.vertices); ++vertex) {
    moving.mesh.vertices[vertex] = moving.animation.at(0, vertex).as<double>();
  }
  return moving;
}

FileCache<BodyMesh>& mesh_cache() {
  static FileCache<BodyMesh> cache;
  return cache;
}

}  // namespace

std::size_t BodyMesh::bytes() const {
  return 32 * given.vertices.size() + 56 * faces.size() + 32 * given.tetrahedra.size() +
         sizeof(Vec3) * animation.positions.size();
}

BodyMesh without_repair(Mesh mesh, bool is_closed_shell) {
  BodyMesh body{.given = std::move(mesh)};
  body.node_of.resize(body.given.vertices.size());
  std::iota(body.node_of.begin(), body.node_of.end(), 0);
  body.vertex_of = body.node_of;
  find_faces(body);
  body.is_closed = body.is_closed || is_closed_shell;
  return body;
}

BodyMesh repaired(Mesh mesh) {
  BodyMesh body = welded(std::move(mesh));
  check_element_shapes(body);
  find_faces(body);
  if (!body.is_solid()) {
    orient_faces(body);
  }
  return body;
}

std::shared_ptr<const BodyMesh> read_body_mesh(const std::string& path) {
  return mesh_cache().get(path, "body", [&] { return repaired(read_still_mesh(path)); });
}

std::shared_ptr<const BodyMesh> read_collider_mesh(const std::string& path, const std::string& animation,
                                                   const std::string& clip) {
  return mesh_cache().get(path, fmt::format("collider\n{}\n{}", animation, clip), [&] {
    AnimatedMesh files = read_collider_files(path, animation, clip);
    BodyMesh body = welded(std::move(files.mesh));
    find_faces(body);
    if (!body.is_solid()) {
      orient_faces(body);
    }
    body.warnings.clear();
    body.animation = std::move(files.animation);
    return body;
  });
}

}  // namespace warpglass::cloth
