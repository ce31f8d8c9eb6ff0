#include "compute/io/model/model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/io/file_cache.hpp"
#include "compute/io/model/readers.hpp"
#include "compute/io/model/vertices.hpp"

namespace warpglass {
namespace {

bool is_finite(Vec3 vector) {
  return std::isfinite(vector.x) && std::isfinite(vector.y) && std::isfinite(vector.z);
}

void make_attributes_finite(ModelMesh& mesh) {
  for (ModelVertex& vertex : mesh.vertices) {
    vertex.normal = is_finite(vertex.normal) ? normalized(vertex.normal) : Vec3{};
    vertex.u = std::isfinite(vertex.u) ? vertex.u : 0;
    vertex.v = std::isfinite(vertex.v) ? vertex.v : 0;
  }
  for (Vec3& color : mesh.colors) {
    color = {clamped(color.x, 0.0F, 1.0F), clamped(color.y, 0.0F, 1.0F), clamped(color.z, 0.0F, 1.0F)};
  }
}

/// Removes degenerate triangles and vertices that are not finite.
void drop_what_cannot_be_drawn(Model& model) {
  std::size_t flat = 0;
  std::size_t lost = 0;
  for (ModelMesh& mesh : model.meshes) {
    const bool is_cloud = mesh.triangles.empty();
    const auto at = [&](int vertex) { return mesh.vertices[vertex].position; };
    lost += std::erase_if(mesh.triangles, [&](Vec3i corners) {
      return !is_finite(at(corners.x)) || !is_finite(at(corners.y)) || !is_finite(at(corners.z));
    });
    flat += std::erase_if(mesh.triangles, [&](Vec3i corners) {
      const Vec3d first = at(corners.x).as<double>();
      return cross(at(corners.y).as<double>() - first, at(corners.z).as<double>() - first) == Vec3d{};
    });
    std::vector<bool> used(mesh.vertices.size());
    for (const Vec3i corners : mesh.triangles) {
      used[corners.x] = used[corners.y] = used[corners.z] = true;
    }
    for (int point = 0; is_cloud && point < std::ssize(used); ++point) {
      used[point] = is_finite(at(point));
      lost += used[point] ? 0 : 1;
    }
    keep_vertices(mesh, used);
    make_attributes_finite(mesh);
  }
  if (flat > 0) {
    model.note(fmt::format("left out degenerate triangles, which have no area: {}", flat));
  }
  if (lost > 0) {
    model.note(fmt::format("left out triangles or points with a coordinate that is not a number: {}", lost));
  }
  std::erase_if(model.parts, [&](const ModelPart& part) {
    const bool has_volume =
        std::isnormal(part.placement.determinant()) && std::isfinite(length(part.placement.shift));
    if (!has_volume) {
      model.note("left out parts that are scaled to nothing");
    }
    return !has_volume || model.meshes[part.mesh].vertices.empty();
  });
}

/// Recentres a model far from the origin, which would jitter when transformed in floats. All meshes move by
/// one amount, so that their seams stay closed.
void center_and_measure(Model& model) {
  Bounds<float> all;
  for (ModelMesh& mesh : model.meshes) {
    for (const ModelVertex& vertex : mesh.vertices) {
      mesh.bounds = mesh.bounds.with(vertex.position);
    }
    all = all.with(mesh.bounds);
  }
  const Vec3 center = all.center();
  if (!is_far_from_origin(all.as<double>())) {
    return;
  }
  for (ModelMesh& mesh : model.meshes) {
    for (ModelVertex& vertex : mesh.vertices) {
      vertex.position -= center;
    }
    mesh.bounds = {mesh.bounds.low - center, mesh.bounds.high - center};
  }
  for (ModelPart& part : model.parts) {
    part.placement = part.placement * Affine<double>::shifting(center.as<double>());
  }
}

Model read_and_tidy(const std::string& path, Normals normals, const ModelPose& pose) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (std::none_of(model_formats.begin(), model_formats.end(),
                   [&](ModelFormat format) { return format.extension == extension; })) {
    throw InputError({path}, "", "a model's name must end in .gltf, .glb, .obj, .ply or .stl");
  }
  if (size_of_input(path) > largest_model_bytes) {
    throw InputError({path}, "", "a model may have at most " + with_prefix(largest_model_bytes, "B"));
  }
  const bool is_gltf = extension.starts_with(".gl");
  Model model = is_gltf ? read_gltf(path, pose) : read_mesh_as_model(path);
  drop_what_cannot_be_drawn(model);
  if (model.parts.empty()) {
    throw InputError({path}, "",
                     fmt::format("it has no triangles to draw{}{}", model.notes.empty() ? "" : "; ",
                                 fmt::join(model.notes, "; ")));
  }

  for (ModelMesh& mesh : model.meshes) {
    const bool has_normals = std::any_of(mesh.vertices.begin(), mesh.vertices.end(),
                                         [](const ModelVertex& vertex) { return vertex.normal != Vec3{}; });
    const bool stays_flat = is_gltf || extension == ".stl";
    const bool smooths =
        normals == Normals::smooth || (normals == Normals::file && !has_normals && !stays_flat);
    if (normals != Normals::file) {
      std::for_each(mesh.vertices.begin(), mesh.vertices.end(),
                    [](ModelVertex& vertex) { vertex.normal = {}; });
      std::ranges::for_each(mesh.extras, [](VertexExtras& extras) { extras.handedness = 0; });
    }
    if (mesh.vertices.size() > 2 * mesh.triangles.size() && !mesh.triangles.empty()) {
      merge_equal_vertices(mesh);
    }
    if (smooths) {
      smooth_normals(mesh);
    }
  }
  center_and_measure(model);
  return model;
}

}  // namespace

void Model::note(const std::string& text) {
  constexpr std::size_t max_notes = 40;
  if (notes.size() <= max_notes && std::find(notes.begin(), notes.end(), text) == notes.end()) {
    notes.push_back(notes.size() < max_notes ? text : "more was missing or ignored than is listed here");
  }
}

Bounds<double> Model::bounds() const {
  Bounds<double> all;
  for (const ModelPart& part : parts) {
    all = all.with(meshes[part.mesh].bounds.as<double>().moved(part.placement));
  }
  return all;
}

std::size_t Model::bytes() const {
  std::size_t sum = parts.size() * sizeof(ModelPart);
  for (const ModelMesh& mesh : meshes) {
    sum += mesh.vertices.size() * sizeof(ModelVertex) + mesh.colors.size() * sizeof(Vec3) +
           mesh.triangles.size() * sizeof(Vec3i) + mesh.extras.size() * sizeof(VertexExtras);
  }
  for (const auto& image : images) {
    sum += image->pixels.size() * sizeof(Rgba);
  }
  return sum;
}

std::shared_ptr<const Model> read_model_file(const std::string& path, Normals normals,
                                             const ModelPose& pose) {
  static FileCache<Model> cache;
  const auto in_pose = [&](const ModelPose& wanted) {
    return cache.get(path, fmt::format("{} {} {}", static_cast<int>(normals), wanted.time, wanted.animation),
                     [&] { return read_and_tidy(path, normals, wanted); });
  };
  const std::shared_ptr<const Model> at_rest = in_pose({});
  const bool stays = pose.animation == "none" || (pose.animation.empty() && !at_rest->is_animated);
  return stays ? at_rest : in_pose(pose);
}

}  // namespace warpglass
