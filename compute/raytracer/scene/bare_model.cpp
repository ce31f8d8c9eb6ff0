#include "compute/raytracer/scene/bare_model.hpp"

#include <filesystem>

#include "compute/core/text.hpp"
#include "compute/io/model/model.hpp"
#include "compute/raytracer/raytracer.hpp"
#include "compute/raytracer/scene/model_fixtures.hpp"
#include "compute/raytracer/scene/navigation.hpp"

namespace warpglass::raytracer {
namespace {

Numbers numbers_of(Vec3d vector) {
  return {vector.x, vector.y, vector.z};
}

void add_sun(Scene& scene, Vec3d toward, Vec3d irradiance, double degrees) {
  const std::string light = scene.append("light");
  scene.set(light + ".kind", "sun");
  scene.set(light + ".toward", numbers_of(toward));
  scene.set(light + ".irradiance", numbers_of(irradiance));
  scene.set(light + ".angle_degrees", degrees);
}

/// The power of ten that brings a model within the ranges of the camera's coordinates.
double scale_to_fit(const Bounds<double>& bounds) {
  constexpr double farthest = 1e7;
  constexpr double smallest = 1e-5;
  if (bounds.reach() > farthest * 10) {
    return std::pow(10.0, std::floor(std::log10(farthest / bounds.reach())));
  }
  return bounds.reach() > 0 && bounds.reach() < smallest
             ? std::pow(10.0, std::ceil(std::log10(smallest / bounds.reach())))
             : 1;
}

/// A scene whose one object comes from a file.
Scene scene_with_file(const std::filesystem::path& file, const char* shape) {
  Scene scene(type());
  scene.source = file.string();
  scene.folder = file.parent_path().string();
  const std::string object = scene.append("object");
  scene.set(object + ".shape", shape);
  scene.set(object + ".file", file.filename().string());
  scene.set("render.samples", 64.0);
  scene.set("render.tone_map", "neutral");
  scene.set("render.denoise", "preview");
  return scene;
}

Vec3d turned_upright(Vec3d vector, bool z_is_up) {
  return z_is_up ? Vec3d{vector.x, -vector.z, vector.y} : vector;
}

void add_studio_sky(Scene& scene, bool z_is_up, double strength) {
  scene.set("environment.radiance",
            numbers_of(strength * (z_is_up ? Vec3d{0.26, 0.27, 0.3} : Vec3d{0.5, 0.56, 0.66})));
  if (!z_is_up) {
    scene.set("environment.kind", "sky");
    scene.set("environment.horizon", numbers_of(strength * Vec3d{0.22, 0.22, 0.24}));
  }
}

void add_studio_lights(Scene& scene, bool z_is_up) {
  add_studio_sky(scene, z_is_up, 1);
  add_sun(scene, turned_upright({-0.4, 0.9, 0.8}, z_is_up), {2.4, 2.3, 2.1}, 20);
  add_sun(scene, turned_upright({1, 0.4, -0.4}, z_is_up), {0.9, 1, 1.1}, 40);
}

/// Lets a model's own lights show, under a faint sky. Exporters' units differ by hundreds, so bright lights
/// lower the exposure.
void expose_for_own_lights(Scene& scene, const Bounds<double>& bounds) {
  constexpr double usual_irradiance = 6;
  constexpr double sky_strength = 0.2;
  double irradiance = 0;
  for (const PunctualLight& light : read_punctual_lights(scene, bounds.center())) {
    const double distance = std::max<double>(length(light.place), 0.25 * length(bounds.size()));
    irradiance += max_component(light.power) / (light.is_sun ? 1 : square(distance));
  }
  const double stops = clamped(std::round(std::log2(irradiance / usual_irradiance)), 0.0, 20.0);
  scene.set("render.exposure", 0 - stops);
  add_studio_sky(scene, false, sky_strength * std::exp2(stops));
}

}  // namespace

Scene scene_around_shader(const std::string& path) {
  Scene scene = scene_with_file(path, "sdf");
  scene.set("object.0.detail", 2e-4);
  scene.set("camera.position", Numbers{1.7, 1.2, 3.1});
  scene.set("render.max_bounces", 3.0);
  add_studio_lights(scene, false);
  return scene;
}

Scene scene_around_model(const std::string& path) {
  constexpr double fov_degrees = 30;
  const std::filesystem::path file(path);
  Scene scene = scene_with_file(file, "mesh");
  const std::shared_ptr<const Model> model = read_model_file(path);
  Bounds<double> bounds = model->bounds();
  const double scale = scale_to_fit(bounds);
  bounds = bounds.moved(Affine<double>::scaling({scale, scale, scale}));
  scene.set("object.0.scale", scale);

  // STL comes from CAD, where z is up. A flat model is seen from its broad side.
  const bool z_is_up = lower_case(file.extension().string()) == ".stl";
  const auto upright = [&](Vec3d vector) { return turned_upright(vector, z_is_up); };
  const auto is_flat = [&](Vec3d axis) {
    return std::abs(dot(bounds.size(), upright(axis))) < 0.1 * max_component(bounds.size());
  };
  const Vec3d toward_camera = is_flat({0, 0, 1})
                                  ? Vec3d{0.2, 0.15, 1}
                                  : Vec3d{is_flat({1, 0, 0}) ? 2 : 0.55, is_flat({0, 1, 0}) ? 1.5 : 0.4, 1};
  const double radius = length(bounds.size()) > 0 ? 0.5 * length(bounds.size()) : 1;
  const double distance = 1.02 * radius / std::sin(fov_degrees * pi / 360);
  set_point(scene, "camera.look_at", bounds.center(), distance);
  set_point(scene, "camera.position", bounds.center() + distance * normalized(upright(toward_camera)),
            distance);
  scene.set("camera.up", numbers_of(upright({0, 1, 0}) + Vec3d{}));
  scene.set("camera.fov_degrees", fov_degrees);

  if (!model->cameras.empty()) {
    scene.set("camera.from_model", "0");
  }
  model->lights.empty() ? add_studio_lights(scene, z_is_up) : expose_for_own_lights(scene, bounds);
  return scene;
}

}  // namespace warpglass::raytracer
