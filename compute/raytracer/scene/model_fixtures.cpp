#include "compute/raytracer/scene/model_fixtures.hpp"

#include <fmt/format.h>

#include "compute/core/scene/numeric_text.hpp"
#include "compute/core/text.hpp"
#include "compute/raytracer/scene/objects.hpp"

namespace warpglass::raytracer {
namespace {

PunctualLight sun_light(Vec3d toward, Vec3d irradiance, double degrees) {
  // A narrower sun disc is below the resolution of a float direction.
  constexpr double min_degrees = 0.01;
  return {toward.as<float>(), irradiance.as<float>(), true,
          degrees < min_degrees ? 0 : static_cast<float>(1 - std::cos(degrees * pi / 360))};
}

/// The angles are from the axis, in radians.
void narrow_to_cone(PunctualLight& light, Vec3d axis, double inner, double outer) {
  const double scale = 1 / std::max(std::cos(inner) - std::cos(outer), 1e-3);
  light.cone_axis = (scale * axis).as<float>();
  light.cone_offset = static_cast<float>(-scale * std::cos(outer));
}

PunctualLight scene_light(const Entry& entry, Vec3d origin) {
  if (entry.text("kind") == "sun") {
    return sun_light(entry.direction("toward"), entry.vector("irradiance"), entry.number("angle_degrees"));
  }
  PunctualLight light{(entry.vector("position") - origin).as<float>(), entry.vector("intensity").as<float>()};
  if (entry.text("kind") == "spot") {
    const double outer = entry.number("cone_degrees") * pi / 360;
    narrow_to_cone(light, entry.direction("direction"), (1 - entry.number("blend")) * outer, outer);
  }
  return light;
}

/// A model that is scaled keeps its look, so its lights' intensity goes as the square of the scale.
PunctualLight model_light(const ModelLight& given, const Affine<double>& to_world) {
  const Affine<double> placement = to_world * given.placement;
  if (given.kind == ModelLight::Kind::sun) {
    return sun_light(normalized(placement.z), given.intensity, 0);
  }
  const double scale = mean_scale(to_world);
  PunctualLight light{placement.shift.as<float>(), (square(scale) * given.intensity).as<float>()};
  light.inverse_range = given.range > 0 ? static_cast<float>(1 / (scale * given.range)) : 0;
  if (given.kind == ModelLight::Kind::spot) {
    narrow_to_cone(light, -normalized(placement.z), given.inner_angle, given.outer_angle);
  }
  return light;
}

void add_model_lights(const Scene& scene, const Entry& object, Vec3d origin,
                      std::vector<PunctualLight>& lights) {
  constexpr std::size_t max_lights = 100'000;
  const std::shared_ptr<const Model> model = model_of(scene, object);
  const Vec3d copies = copies_of(object).as<double>();
  const double count = copies.x * copies.y * copies.z;
  if (static_cast<double>(lights.size()) + count * static_cast<double>(model->lights.size()) > max_lights) {
    object.fail("lights", fmt::format("a scene may have at most {} punctual lights", count_text(max_lights)));
  }
  for (const ModelLight& light : model->lights) {
    // A sun is everywhere already.
    for (int copy = 0; copy < (light.kind == ModelLight::Kind::sun ? 1 : count); ++copy) {
      lights.push_back(model_light(
          light, Affine<double>::shifting(shift_of_copy(copies_of(object), object.vector("spacing"), copy) -
                                          origin) *
                     placement_of(object)));
    }
  }
}

void set_camera(Scene& scene, const ModelCamera& camera, const Affine<double>& to_world,
                const Bounds<double>& bounds) {
  // An orthographic view is one from so far away that no perspective shows.
  constexpr double orthographic_degrees = 0.2;
  const Affine<double> placement = to_world * camera.placement;
  const Vec3d forward = -normalized(placement.z);
  const double size = std::max(length(bounds.size()), 1e-9);
  const Vec3d target =
      placement.shift + std::max(dot(bounds.center() - placement.shift, forward), 0.1 * size) * forward;
  const double far = camera.half_height * mean_scale(to_world) / std::tan(orthographic_degrees * pi / 360);
  const auto set = [&](const char* path, Vec3d vector) { scene.set(path, numbers_of(vector)); };
  set("camera.look_at", target);
  set("camera.position", camera.fov_degrees > 0 ? placement.shift : target - std::max(far, size) * forward);
  set("camera.up", normalized(placement.y));
  scene.set("camera.fov_degrees",
            camera.fov_degrees > 0 ? camera.fov_degrees : orthographic_degrees * far / std::max(far, size));
  scene.set("camera.from_model", "");
}

}  // namespace

std::vector<PunctualLight> read_punctual_lights(const Scene& scene, Vec3d origin) {
  std::vector<PunctualLight> lights;
  for (const Entry& light : scene.entries("light")) {
    lights.push_back(scene_light(light, origin));
  }
  for (const Entry& object : scene.entries("object")) {
    if (is_gltf_object(object) && object.flag("lights")) {
      add_model_lights(scene, object, origin, lights);
    }
  }
  return lights;
}

void adopt_model_camera(Scene& scene) {
  const std::string wanted = scene.entry("camera").text("from_model");
  if (wanted.empty()) {
    return;
  }
  std::vector<std::string> names;
  int number = 0;
  for (const Entry& object : scene.entries("object")) {
    const std::shared_ptr<const Model> model =
        is_gltf_object(object) ? model_of(scene, object) : std::make_shared<Model>();
    for (const ModelCamera& camera : model->cameras) {
      if (camera.name == wanted || std::to_string(number) == wanted) {
        set_camera(scene, camera, placement_of(object), model->bounds().moved(placement_of(object)));
        return;
      }
      names.push_back(camera.name.empty() ? std::to_string(number) : camera.name);
      ++number;
    }
  }
  scene.entry("camera").fail("from_model", names.empty()
                                               ? "the scene's models have no camera"
                                               : fmt::format("no model has the camera {}. {}",
                                                             in_quotes(wanted), suggestion(wanted, names)));
}

}  // namespace warpglass::raytracer
