#include "compute/raytracer/scene/bare_model.hpp"

#include <filesystem>

#include "compute/core/scene/numeric_text.hpp"
#include "compute/core/text.hpp"
#include "compute/io/model/model.hpp"
#include "compute/raytracer/scene/model_fixtures.hpp"
#include "compute/raytracer/scene/navigation.hpp"
#include "compute/raytracer/scene/studio.hpp"

namespace warpglass::raytracer {
namespace {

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
