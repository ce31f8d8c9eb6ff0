#include "compute/raytracer/parameters.hpp"

#include "compute/core/image_section.hpp"

namespace warpglass::raytracer {
namespace {

constexpr Range any_light{0, 1e12};

Parameter reflectance(const char* kind, double initial, const char* help) {
  return {.key = "color",
          .label = "Colour",
          .type = Type::color,
          .initial = Numbers(3, initial),
          .range = {0, 1},
          .when = {"kind", {kind}},
          .help = help};
}

Section camera_section() {
  return {.key = "camera",
          .label = "Camera",
          .live = true,
          .parameters = {
              point_parameter("position", "Position", {0, 1, 5}, "Where the pinhole is."),
              point_parameter("look_at", "Look at", {0, 0, 0},
                              "The point at the middle of the picture, which dragging orbits."),
              {.key = "up",
               .label = "Up",
               .type = Type::numbers,
               .initial = Numbers{0, 1, 0},
               .range = any_coordinate,
               .help = "The picture's right is (look_at − position) × up."},
              {.key = "fov_degrees",
               .label = "Field of view",
               .initial = 40.0,
               .unit = "°",
               .range = {0.001, 179},
               .slider = Slider::linear,
               .help = "From the top of the picture to its bottom."},
          }};
}

Section render_section() {
  return {.key = "render",
          .label = "Render",
          .live = true,
          .parameters = {
              {.key = "integrator",
               .label = "Integrator",
               .type = Type::choice,
               .initial = "path",
               .choices = {"path", "whitted", "normals"},
               .help = "All light paths; direct light, mirrors and glass only; or (n + 1) / 2."},
              {.key = "samples",
               .label = "Samples",
               .type = Type::integer,
               .initial = 1.0,
               .range = {1, 1e6},
               .slider = Slider::logarithmic,
               .help = "For each pixel. A single one goes through its centre; more are spread over it."},
              {.key = "max_bounces",
               .label = "Bounces",
               .type = Type::integer,
               .initial = 8.0,
               .range = {0, 1e5},
               .help = "The most times that a ray is scattered."},
              {.key = "ambient",
               .label = "Ambient",
               .initial = 0.0,
               .range = {0, 1},
               .when = {"integrator", {"whitted"}},
               .slider = Slider::linear,
               .help = "The share of the environment that lights diffuse surfaces, without shadows."},
              {.key = "geometry",
               .label = "Geometry",
               .type = Type::choice,
               .initial = "exact",
               .choices = {"exact", "marched"},
               .help = "Intersect shapes by formula, or march their distance fields."},
              {.key = "march_steps",
               .label = "March steps",
               .type = Type::integer,
               .initial = 100.0,
               .range = {1, 1e5},
               .help = "A marched ray that has not arrived after so many steps misses."},
              {.key = "seed",
               .label = "Seed",
               .type = Type::integer,
               .initial = 0.0,
               .range = {0, 4294967295.0},
               .help = "The same seed gives the same picture."},
              {.key = "exposure",
               .label = "Exposure",
               .initial = 0.0,
               .unit = "EV",
               .range = {-20, 20},
               .slider = Slider::linear,
               .help = "Brightens the picture on show. The radiance stays as it is."},
          }};
}

Section environment_section() {
  return {.key = "environment",
          .label = "Environment",
          .live = true,
          .parameters = {
              {.key = "kind",
               .label = "Kind",
               .type = Type::choice,
               .initial = "uniform",
               .choices = {"uniform", "sky"},
               .help = "The same from all sides, or a blend from the horizon up the y axis."},
              {.key = "radiance",
               .label = "Radiance",
               .type = Type::color,
               .initial = Numbers{0, 0, 0},
               .range = any_light,
               .help = "What a ray sees when it misses, in W/(m² sr); for a sky, straight up."},
              {.key = "horizon",
               .label = "Horizon",
               .type = Type::color,
               .initial = Numbers{1, 1, 1},
               .range = any_light,
               .when = {"kind", {"sky"}},
               .help = "The radiance at and below the level."},
          }};
}

Section light_section() {
  return {.key = "light",
          .label = "Lights",
          .most_items = 1000,
          .live = true,
          .parameters = {
              {.key = "kind",
               .label = "Kind",
               .type = Type::choice,
               .initial = "point",
               .choices = {"point"},
               .help = "For a light with an area, give a material an emission."},
              point_parameter("position", "Position", {3, 5, 4}, "Where the light is."),
              {.key = "intensity",
               .label = "Intensity",
               .type = Type::numbers,
               .initial = Numbers{100, 100, 100},
               .unit = "W/sr",
               .range = any_light,
               .help = "In red, green and blue."},
          }};
}

Section material_section() {
  const Condition diffuse{"kind", {"diffuse"}};
  return {.key = "material",
          .label = "Materials",
          .most_items = 10'000,
          .live = true,
          .parameters = {
              {.key = "name",
               .label = "Name",
               .type = Type::name,
               .initial = "material",
               .required = true,
               .help = "What objects call it."},
              {.key = "kind",
               .label = "Kind",
               .type = Type::choice,
               .initial = "diffuse",
               .choices = {"diffuse", "metal", "glass"},
               .help = "Lambertian; a mirror or GGX; or a smooth dielectric."},
              reflectance("diffuse", 0.8, "The linear albedo."),
              reflectance("metal", 0.9, "The linear reflectance, at all angles."),
              reflectance("glass", 1, "The tint of light that passes through."),
              {.key = "roughness",
               .label = "Roughness",
               .initial = 0.0,
               .range = {0, 1},
               .when = {"kind", {"metal"}},
               .slider = Slider::linear,
               .help = "GGX's α is its square. Whitted's reflections stay sharp."},
              {.key = "ior",
               .label = "Refractive index",
               .initial = 1.5,
               .range = {0.1, 10},
               .when = {"kind", {"glass"}},
               .help = "Of the inside over the outside."},
              {.key = "checker_size",
               .label = "Checker size",
               .initial = 0.0,
               .unit = "m",
               .range = {0, 1e9},
               .when = diffuse,
               .help = "The side of the squares. 0 for a plain colour."},
              {.key = "checker_color",
               .label = "Checker colour",
               .type = Type::color,
               .initial = Numbers{0.2, 0.2, 0.2},
               .range = {0, 1},
               .when = diffuse,
               .help = "The albedo of every other square."},
              {.key = "emission",
               .label = "Emission",
               .type = Type::color,
               .initial = Numbers{0, 0, 0},
               .range = any_light,
               .help = "The radiance that both sides give off, in W/(m² sr)."},
          }};
}

Section object_section() {
  const Condition sphere{"shape", {"sphere"}};
  const Condition plane{"shape", {"plane"}};
  return {.key = "object",
          .label = "Objects",
          .most_items = 100'000,
          .live = true,
          .parameters = {
              {.key = "shape",
               .label = "Shape",
               .type = Type::choice,
               .initial = "sphere",
               .choices = {"sphere", "plane"},
               .help = "A plane has no edges."},
              point_parameter("center", "Centre", {0, 0, 0}, "The sphere's centre.", sphere),
              {.key = "radius",
               .label = "Radius",
               .initial = 1.0,
               .unit = "m",
               .range = {1e-9, 1e9},
               .when = sphere,
               .help = "The sphere's radius."},
              point_parameter("point", "Point", {0, 0, 0}, "Any point of the plane.", plane),
              {.key = "normal",
               .label = "Normal",
               .type = Type::numbers,
               .initial = Numbers{0, 1, 0},
               .range = any_coordinate,
               .when = plane,
               .help = "Points to the plane's outside."},
              {.key = "material",
               .label = "Material",
               .type = Type::reference,
               .initial = "default",
               .choices = {"default"},
               .refers_to = "material",
               .help = "The default is light grey and diffuse."},
          }};
}

}  // namespace

std::vector<Section> sections() {
  return {render_section(), camera_section(),      object_section(), material_section(),
          light_section(),  environment_section(), image_section()};
}

}  // namespace warpglass::raytracer
