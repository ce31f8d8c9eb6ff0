#include "compute/cloth/output/outputs.hpp"

#include <algorithm>

#include "compute/cloth/output/collider_surfaces.hpp"

namespace warpglass::cloth {
namespace {

template <class T>
std::vector<T> flat(const std::vector<Vector3<T>>& vectors) {
  std::vector<T> numbers;
  numbers.reserve(3 * vectors.size());
  for (const Vector3<T>& vector : vectors) {
    numbers.insert(numbers.end(), {vector.x, vector.y, vector.z});
  }
  return numbers;
}

template <class T>
Dataset vector_dataset(const char* path, const char* units, const std::vector<Vector3<T>>& vectors) {
  return {path, units, {vectors.size(), 3}, flat(vectors)};
}

Dataset tetrahedra_dataset(const char* path, const std::vector<Corners4>& tetrahedra) {
  std::vector<std::int32_t> corners;
  for (const Corners4& each : tetrahedra) {
    corners.insert(corners.end(), each.begin(), each.end());
  }
  return {path, "1", {tetrahedra.size(), 4}, std::move(corners)};
}

void add_elements(const PartSource& source, Animation& all) {
  const Mesh& mesh = source.mesh->given;
  const int first = source.first_vertex;
  const auto first_uv = static_cast<int>(all.uvs.size());
  all.groups.push_back({"body" + std::to_string(all.groups.size()), all.triangles.size()});
  all.uvs.insert(all.uvs.end(), mesh.uvs.begin(), mesh.uvs.end());
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const bool has_uvs = !mesh.triangle_uvs.empty() && mesh.triangle_uvs[i].x >= 0;
    all.triangles.push_back(all.shell_triangles.emplace_back(mesh.triangles[i] + Vec3i{first, first, first}));
    all.triangle_uvs.push_back(has_uvs ? mesh.triangle_uvs[i] + Vec3i{first_uv, first_uv, first_uv}
                                       : Vec3i{-1, -1, -1});
  }
  for (const auto& [a, b, c, d] : mesh.tetrahedra) {
    all.tetrahedra.push_back({first + a, first + b, first + c, first + d});
  }
  for (std::size_t i = 0; source.mesh->is_solid() && i < source.mesh->faces.size(); ++i) {
    const auto vertex = [&](int corner) {
      return first + source.mesh->vertex_of[source.mesh->faces[i][corner]];
    };
    all.triangles.push_back({vertex(0), vertex(1), vertex(2)});
    all.triangle_uvs.push_back({-1, -1, -1});
  }
}

std::vector<StreamedResult> animation_streams(const std::shared_ptr<const Animation>& animation,
                                              const std::string& format, const std::string& stem) {
  if (format == "obj") {
    return obj_sequence(animation, stem);
  }
  return format == "pc2" ? point_cache(animation, stem) : vtk_sequence(animation, stem);
}

}  // namespace

Outputs::Outputs(const MeshLayout& layout, Display& display, Recording& recording, Queue& queue)
    : layout_(layout), display_(display), recording_(recording), queue_(queue) {
  for (const PartSource& source : layout.bodies()) {
    for (const int node : source.mesh->node_of) {
      node_of_.push_back(node < 0 ? -1 : source.nodes[node]);
    }
  }
}

int Outputs::vertex_of(int node) const {
  return static_cast<int>(std::find(node_of_.begin(), node_of_.end(), node) - node_of_.begin());
}

template <class T>
std::vector<T> Outputs::by_vertex(const std::vector<T>& by_node) const {
  std::vector<T> values(node_of_.size());
  std::transform(node_of_.begin(), node_of_.end(), values.begin(),
                 [&](int node) { return node < 0 ? T{} : by_node[node]; });
  return values;
}

template <class T>
std::vector<T> Outputs::fetched(const T* by_node) const {
  std::vector<T> values(layout_.nodes.size());
  queue_.download(values.data(), by_node, sizeof(T) * values.size());
  return values;
}

std::vector<Vec3d> Outputs::places(const std::vector<Vec3d>& by_node) const {
  std::vector<Vec3d> all = by_vertex(by_node);
  for (const PartSource& source : layout_.bodies()) {
    for (std::size_t vertex = 0; vertex < source.mesh->node_of.size(); ++vertex) {
      if (source.mesh->node_of[vertex] < 0) {
        all[source.first_vertex + vertex] = source.placement.point(source.mesh->given.vertices[vertex]);
      }
    }
  }
  return all;
}

std::vector<float> Outputs::measured(Pose pose, Coloring quantity) const {
  display_.measure(pose, quantity);
  return by_vertex(display_.values().download());
}

Animation Outputs::elements() const {
  Animation all;
  for (const PartSource& source : layout_.bodies()) {
    add_elements(source, all);
  }
  return all;
}

std::vector<ArrayView> Outputs::arrays(Pose pose) {
  if (lent_node_of_.size() == 0) {
    lent_node_of_ = Buffer<int>(queue_, node_of_);
  }
  const std::vector<std::int64_t> shape{layout_.body_nodes, 3};
  return {{"/nodes/positions", &pose.positions->x, shape, {sizeof(Vec3d) / sizeof(double), 1}},
          {"/nodes/velocities", &pose.velocities->x, shape, {sizeof(Vec3) / sizeof(float), 1}},
          {"/nodes/of_vertex", lent_node_of_.data(), {lent_node_of_.count()}, {1}}};
}

void Outputs::add_datasets(Pose pose, Results& results) const {
  std::vector<Dataset>& datasets = results.datasets;
  const auto positions = fetched(pose.positions);
  datasets.push_back(vector_dataset("/positions", "m", places(positions)));
  datasets.push_back(vector_dataset("/rest_positions", "m", places(layout_.rest)));
  datasets.push_back(vector_dataset("/velocities", "m/s", by_vertex(fetched(pose.velocities))));

  const Animation all = elements();
  datasets.push_back(all.shell_triangles.empty() ? tetrahedra_dataset("/elements", all.tetrahedra)
                                                 : vector_dataset("/elements", "1", all.shell_triangles));
  if (!all.tetrahedra.empty()) {
    datasets.push_back(tetrahedra_dataset("/tetrahedra", all.tetrahedra));
    datasets.push_back(vector_dataset("/surface", "1", all.triangles));
  }

  if (layout_.parts.size() > layout_.body_parts) {
    const ColliderSurfaces colliders(layout_, display_.bounds());
    datasets.push_back(vector_dataset("/colliders/positions", "m", colliders.positions(positions)));
    datasets.push_back(vector_dataset("/colliders/triangles", "1", colliders.topology().triangles));
  }

  std::vector<float> masses(node_of_.size());
  for (const PartSource& source : layout_.bodies()) {
    for (int node = 0; node < source.mesh->nodes(); ++node) {
      masses[source.first_vertex + source.mesh->vertex_of[node]] = layout_.nodes[source.nodes[node]].mass;
    }
  }
  datasets.push_back({"/masses", "kg", {node_of_.size()}, std::move(masses)});
  datasets.push_back({"/strain", "1", {node_of_.size()}, measured(pose, Coloring::strain)});
  datasets.push_back({"/stress", "Pa", {node_of_.size()}, measured(pose, Coloring::stress)});
}

std::vector<StreamedResult> Outputs::animation(const std::string& format, const std::string& stem,
                                               double step) const {
  const auto animation = std::make_shared<Animation>(elements());
  for (std::size_t frame = 0; frame < recording_.frames(); ++frame) {
    animation->times.push_back(step * static_cast<double>(recording_.step_of(frame)));
  }
  animation->positions = [this](std::size_t frame) {
    return places(fetched(recording_.recall(frame).positions));
  };
  animation->fields = [this](std::size_t frame) {
    const Pose pose = recording_.recall(frame);
    return std::vector<VertexField>{{"velocity", 3, flat(by_vertex(fetched(pose.velocities)))},
                                    {"strain", 1, measured(pose, Coloring::strain)},
                                    {"stress", 1, measured(pose, Coloring::stress)}};
  };
  std::vector<StreamedResult> files = animation_streams(animation, format, stem);
  if (layout_.parts.size() > layout_.body_parts) {
    std::ranges::move(animation_streams(collider_animation(animation->times), format, collider_stem(stem)),
                      std::back_inserter(files));
  }
  return files;
}

std::shared_ptr<const Animation> Outputs::collider_animation(const std::vector<double>& times) const {
  const auto surfaces = std::make_shared<const ColliderSurfaces>(layout_, display_.bounds());
  const auto animation = std::make_shared<Animation>(surfaces->topology());
  animation->times = times;
  animation->positions = [this, surfaces](std::size_t frame) {
    return surfaces->positions(fetched(recording_.recall(frame).positions));
  };
  animation->fields = [this, surfaces](std::size_t frame) {
    return std::vector<VertexField>{
        {"velocity", 3, flat(surfaces->velocities(fetched(recording_.recall(frame).velocities)))}};
  };
  return animation;
}

}  // namespace warpglass::cloth
