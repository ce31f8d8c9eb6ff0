#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compute/raytracer/scene/fields.hpp"
#include "compute/raytracer/scene/layout.hpp"
#include "compute/raytracer/scene/objects.hpp"

namespace warpglass::raytracer {
namespace {

constexpr double max_primitives = 5e8;
constexpr double max_parts = 2e7;
constexpr int max_fields = 64;

/// The largest allowed coordinate. A float can hold its cube.
constexpr double farthest = 1e12;

class SceneStatsCollector {
 public:
  explicit SceneStatsCollector(const Scene& scene) : scene_(scene) {}

  SceneStats take() {
    for (const Entry& object : scene_.entries("object")) {
      add_object(object);
    }
    choose_shared_meshes();
    if (stats_.primitives > max_primitives || stats_.emitters > max_primitives || stats_.parts > max_parts) {
      stats_.largest.cause = fmt::format(
          "a scene may have {:g} instances, and {:g} spheres and triangles that are not in instances or that "
          "emit light",
          max_parts, max_primitives);
      throw InputError({stats_.largest});
    }
    stats_.largest.cause =
        fmt::format("a scene of {:.0f} triangles, spheres and instances", stats_.primitives);
    return std::move(stats_);
  }

 private:
  void add_object(const Entry& object) {
    const std::string& shape = object.text("shape");
    const auto material = object.referent("material");
    const bool is_emissive = material && max_component(material->vector("emission")) > 0;
    stats_.is_emissive = stats_.is_emissive || is_emissive;
    if (shape == "plane") {
      object.direction("normal");
      return;
    }
    if (shape == "sdf") {
      if (++fields_ > max_fields) {
        object.fail("shape", fmt::format("a scene may have at most {} distance fields; unite some of them",
                                         max_fields));
      }
      field_of(scene_, object);  // checks its uniforms' values
      std::ranges::copy(field_notes(object), std::back_inserter(stats_.notes));
      return;
    }
    const Vec3d grid = copies_of(object).as<double>();
    const double copies = grid.x * grid.y * grid.z;
    double size = copies;
    if (shape == "sphere") {
      stats_.spheres += copies;
      stats_.emitters += is_emissive ? copies : 0;
    } else {
      size = add_model(object, copies, material ? std::optional(is_emissive) : std::nullopt);
    }
    if (object.given("copies") &&
        max_component(absolute((grid - Vec3d{1, 1, 1}) * object.vector("spacing"))) > farthest) {
      object.fail("spacing", fmt::format("the copies reach beyond {:g} m", farthest));
    }
    if (size > largest_size_) {
      largest_size_ = size;
      stats_.largest = object.diagnostic(copies > 1 ? "copies" : (shape == "mesh" ? "file" : "shape"), "");
    }
  }

  /// Returns the model's count of triangles and points. `is_emissive` is given if the scene replaces its
  /// materials.
  double add_model(const Entry& object, double copies, std::optional<bool> is_emissive) {
    const std::shared_ptr<const Model> model = model_of(scene_, object);
    if (!(model->bounds().moved(placement_of(object)).reach() <= farthest)) {
      object.fail("scale", fmt::format("{} reaches beyond {:g} m", object.file("file"), farthest));
    }
    if (models_.insert(model).second) {
      stats_.model_bytes += static_cast<double>(model->bytes());
      for (const std::string& note : model->notes) {
        stats_.notes.push_back({{object.file("file")}, "", note});
      }
    }
    double size = 0;
    for (const ModelPart& part : model->parts) {
      const ModelMesh& mesh = model->meshes[part.mesh];
      const double count =
          copies * static_cast<double>(mesh.triangles.empty() ? mesh.vertices.size() : mesh.triangles.size());
      if (mesh.triangles.empty()) {
        stats_.spheres += count;
      } else {
        stats_.parts += copies;
        uses_[&mesh] += copies;
      }
      if (is_emissive.value_or(max_component(model->materials[mesh.material].emission) > 0)) {
        stats_.is_emissive = true;
        stats_.emitters += count;
      }
      size += count;
    }
    return size;
  }

  /// A single flat BVH is the quickest to traverse, so meshes are instanced only where that saves much
  /// memory.
  void choose_shared_meshes() {
    constexpr double max_duplicated_triangles = 1e6;
    constexpr double min_instanced_triangles = 1e4;
    const auto repeated = [](const auto& use) {
      return (use.second - 1) * static_cast<double>(use.first->triangles.size());
    };
    double in_all = 0;
    for (const auto& use : uses_) {
      in_all += repeated(use);
    }
    stats_.primitives = stats_.spheres;
    for (const auto& use : uses_) {
      const bool is_shared = in_all > max_duplicated_triangles && repeated(use) > min_instanced_triangles;
      stats_.primitives +=
          static_cast<double>(use.first->triangles.size()) + (is_shared ? use.second : repeated(use));
      if (is_shared) {
        stats_.shared_meshes.push_back(use.first);
      }
    }
  }

  const Scene& scene_;
  SceneStats stats_;
  std::set<std::shared_ptr<const Model>> models_;
  std::map<const ModelMesh*, double> uses_;
  double largest_size_ = 0;
  int fields_ = 0;
};

}  // namespace

SceneStats collect_stats(const Scene& scene) {
  return SceneStatsCollector(scene).take();
}

}  // namespace warpglass::raytracer
