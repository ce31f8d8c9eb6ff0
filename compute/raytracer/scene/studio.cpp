#include "compute/raytracer/scene/studio.hpp"

#include "compute/core/scene/numeric_text.hpp"
#include "compute/raytracer/raytracer.hpp"

namespace warpglass::raytracer {
namespace {

void add_sun(Scene& scene, Vec3d toward, Vec3d irradiance, double degrees) {
  const std::string light = scene.append("light");
  scene.set(light + ".kind", "sun");
  scene.set(light + ".toward", numbers_of(toward));
  scene.set(light + ".irradiance", numbers_of(irradiance));
  scene.set(light + ".angle_degrees", degrees);
}

}  // namespace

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

}  // namespace warpglass::raytracer
