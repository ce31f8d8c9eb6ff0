#include "compute/raytracer/scene/entries.hpp"

namespace warpglass::raytracer {
namespace {

Vec3 vector(const Entry& entry, const char* key) {
  return entry.vector(key).as<float>();
}

}  // namespace

Camera read_camera(const Entry& entry) {
  const Vec3d forward = entry.vector("look_at") - entry.vector("position");
  if (!(length(forward) > 0)) {
    entry.fail("look_at", "this is the camera's own position");
  }
  if (length(cross(normalized(forward), entry.direction("up"))) < 1e-9) {
    entry.fail("up", "the camera looks along this direction; choose another");
  }
  return Camera::looking(entry.vector("position"), entry.vector("look_at"), entry.direction("up"),
                         entry.number("fov_degrees"));
}

Material read_material(const Entry& entry) {
  const auto kind = entry.choice<Material::Kind>("kind");
  Material material{kind,
                    vector(entry, "color"),
                    vector(entry, "emission"),
                    square(entry.real("roughness")),
                    entry.real("ior"),
                    kind == Material::Kind::diffuse ? entry.real("checker_size") : 0,
                    vector(entry, "checker_color"),
                    entry.real("metallic"),
                    kind == Material::Kind::pbr ? entry.real("transmission") : 0};
  if (kind == Material::Kind::pbr) {
    material.layers = {.specular = entry.real("specular"),
                       .specular_color = vector(entry, "specular_color"),
                       .clearcoat = entry.real("clearcoat"),
                       .clearcoat_roughness = entry.real("clearcoat_roughness"),
                       .sheen_color = vector(entry, "sheen_color"),
                       .sheen_roughness = entry.real("sheen_roughness")};
  }
  if (kind == Material::Kind::pbr || kind == Material::Kind::glass) {
    material.layers.absorption = vector(entry, "absorption");
  }
  return material;
}

Environment read_gradient(const Entry& environment) {
  return {vector(environment, "radiance"),
          vector(environment, environment.text("kind") == "sky" ? "horizon" : "radiance")};
}

}  // namespace warpglass::raytracer
