#include "compute/raytracer/scene/objects.hpp"

#include "compute/io/model/animated_mesh.hpp"

namespace warpglass::raytracer {

std::shared_ptr<const Model> model_of(const Scene& scene, const Entry& object) {
  const Entry render = scene.entry("render");
  const auto seconds = [&](const char* key) { return render.error(key) ? 0 : render.number(key); };
  ModelPose pose{object.text("animation"), seconds("time")};
  if (!is_gltf_object(object) ||
      (pose.animation.empty() && pose.time == 0 && seconds("video_seconds") == 0)) {
    pose = {};
  }
  return reading_file_of(object, [&](const std::string& path) {
    return read_model_file(path, object.choice<Normals>("normals"), pose);
  });
}

bool is_gltf_object(const Entry& object) {
  return object.text("shape") == "mesh" && is_gltf_file(object.text("file"));
}

Affine<double> placement_of(const Entry& object) {
  const Value& value = object.value("scale");
  const Numbers scale =
      std::holds_alternative<double>(value) ? Numbers{std::get<double>(value)} : std::get<Numbers>(value);
  return Affine<double>::shifting(object.vector("translate")) * euler_rotation(object.vector("rotate")) *
         Affine<double>::scaling({scale.front(), scale[scale.size() / 2], scale.back()});
}

Vec3i copies_of(const Entry& object) {
  return object.given("copies") ? object.vector("copies").as<int>() : Vec3i{1, 1, 1};
}

Vec3d shift_of_copy(Vec3i copies, Vec3d spacing, int copy) {
  return spacing *
         Vec3i{copy % copies.x, copy / copies.x % copies.y, copy / copies.x / copies.y}.as<double>();
}

}  // namespace warpglass::raytracer
