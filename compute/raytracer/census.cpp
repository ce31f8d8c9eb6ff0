#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compute/raytracer/layout.hpp"
#include "compute/raytracer/objects.hpp"

namespace warpglass::raytracer {
namespace {

constexpr double most_primitives = 5e8;
constexpr double most_parts = 2e7;
constexpr int most_fields = 64;

/// A float holds the cube of this.
constexpr double farthest = 1e12;

class CensusTaker {
 public:
  Census take(const Scene& scene) {
    for (const Entry& object : scene.entries("object")) {
      add_object(object);
    }
    choose_shared_meshes();
    if (census_.primitives > most_primitives || census_.emitters > most_primitives ||
        census_.parts > most_parts) {
      census_.largest.cause = fmt::format(
          "a scene may have {:g} instances, and {:g} spheres and triangles that are not in instances or that "
          "glow",
          most_parts, most_primitives);
      throw InputError({census_.largest});
    }
    census_.largest.cause =
        fmt::format("a scene of {:.0f} triangles, spheres and instances", census_.primitives);
    return std::move(census_);
  }

 private:
  void add_object(const Entry& object) {
    const std::string& shape = object.text("shape");
    const auto material = object.referent("material");
    const bool glows = material && largest(material->vector("emission")) > 0;
    census_.glows = census_.glows || glows;
    if (shape == "plane") {
      object.direction("normal");
      return;
    }
    if (shape == "sdf") {
      if (++fields_ > most_fields) {
        object.fail("shape", fmt::format("a scene may have at most {} distance fields; unite some of them",
                                         most_fields));
      }
      program_of(object);
      return;
    }
    const Vec3d grid = copies_of(object).as<double>();
    const double copies = grid.x * grid.y * grid.z;
    double size = copies;
    if (shape == "sphere") {
      census_.spheres += copies;
      census_.emitters += glows ? copies : 0;
    } else {
      size = add_model(object, copies, material ? std::optional(glows) : std::nullopt);
    }
    if (object.given("copies") &&
        largest(absolute((grid - Vec3d{1, 1, 1}) * object.vector("spacing"))) > farthest) {
      object.fail("spacing", fmt::format("the copies reach beyond {:g} m", farthest));
    }
    if (size > largest_size_) {
      largest_size_ = size;
      census_.largest = object.problem(copies > 1 ? "copies" : (shape == "mesh" ? "file" : "shape"), "");
    }
  }

  /// Returns its triangles and points. `glows` is given if the scene replaces the model's materials.
  double add_model(const Entry& object, double copies, std::optional<bool> glows) {
    const std::shared_ptr<const Model> model = model_of(object);
    if (!(model->bounds().moved(placement_of(object)).reach() <= farthest)) {
      object.fail("scale", fmt::format("{} reaches beyond {:g} m", object.file("file"), farthest));
    }
    if (models_.insert(model).second) {
      census_.model_bytes += static_cast<double>(model->bytes());
      for (const std::string& note : model->notes) {
        census_.notes.push_back({{object.file("file")}, "", note});
      }
    }
    double size = 0;
    for (const ModelPart& part : model->parts) {
      const ModelMesh& mesh = model->meshes[part.mesh];
      const double count =
          copies * static_cast<double>(mesh.triangles.empty() ? mesh.vertices.size() : mesh.triangles.size());
      if (mesh.triangles.empty()) {
        census_.spheres += count;
      } else {
        census_.parts += copies;
        uses_[&mesh] += copies;
      }
      if (glows.value_or(largest(model->materials[mesh.material].emission) > 0)) {
        census_.glows = true;
        census_.emitters += count;
      }
      size += count;
    }
    return size;
  }

  /// One tree over all triangles is the quickest to walk, so meshes are shared only where that saves much.
  void choose_shared_meshes() {
    constexpr double most_repeated_in_all = 1e6;
    constexpr double least_worth_a_tree = 1e4;
    const auto repeated = [](const auto& use) {
      return (use.second - 1) * static_cast<double>(use.first->triangles.size());
    };
    double in_all = 0;
    for (const auto& use : uses_) {
      in_all += repeated(use);
    }
    census_.primitives = census_.spheres;
    for (const auto& use : uses_) {
      const bool is_shared = in_all > most_repeated_in_all && repeated(use) > least_worth_a_tree;
      census_.primitives +=
          static_cast<double>(use.first->triangles.size()) + (is_shared ? use.second : repeated(use));
      if (is_shared) {
        census_.shared_meshes.push_back(use.first);
      }
    }
  }

  Census census_;
  std::set<std::shared_ptr<const Model>> models_;
  std::map<const ModelMesh*, double> uses_;
  double largest_size_ = 0;
  int fields_ = 0;
};

}  // namespace

Census take_census(const Scene& scene) {
  return CensusTaker().take(scene);
}

}  // namespace warpglass::raytracer
