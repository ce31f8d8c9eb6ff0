#include "compute/cloth/parameters.hpp"

namespace warpglass::cloth {
namespace {

constexpr Range any_length{1e-6, 1e6};

Section time_section() {
  return {.key = "time",
          .label = "Time",
          .parameters = {
              {.key = "step",
               .label = "Step",
               .initial = 1.0 / 60,
               .unit = "s",
               .range = {1e-9, 100},
               .help = "The time between frames. The solver may divide it further."},
              {.key = "duration",
               .label = "Duration",
               .initial = 3.0,
               .unit = "s",
               .range = {1e-9, 1e6},
               .help = "The simulated time, rounded up to whole steps."},
          }};
}

Section forces_section() {
  return {.key = "forces",
          .label = "Forces",
          .live = true,
          .parameters = {
              {.key = "gravity",
               .label = "Gravity",
               .type = Type::numbers,
               .initial = Numbers{0, -9.81, 0},
               .unit = "m/s²",
               .range = {-1e30, 1e30},
               .help = "The external force is m (gravity − damping v)."},
              {.key = "damping",
               .label = "Damping",
               .initial = 0.5,
               .unit = "1/s",
               .range = {0, 1e6},
               .help = "Drag in proportion to mass and velocity."},
          }};
}

Section material_section() {
  return {.key = "material",
          .label = "Materials",
          .most_items = 1000,
          .parameters = {
              {.key = "name",
               .label = "Name",
               .type = Type::name,
               .initial = "material",
               .required = true,
               .help = "What bodies call it."},
              {.key = "density",
               .label = "Density",
               .initial = 400.0,
               .unit = "kg/m³",
               .range = {1e-3, 1e6},
               .help = "Mass over volume."},
              {.key = "thickness",
               .label = "Thickness",
               .initial = 5e-4,
               .unit = "m",
               .range = {1e-9, 10},
               .help = "Stretching stiffens with it, and bending with its cube."},
              {.key = "youngs_modulus",
               .label = "Young's modulus",
               .initial = 1e6,
               .unit = "Pa",
               .range = {1e-3, 1e13},
               .help = "Stress over strain in a pull along one direction."},
              {.key = "poisson_ratio",
               .label = "Poisson's ratio",
               .initial = 0.3,
               .range = {-0.9, 0.5},
               .slider = Slider::linear,
               .help = "How much it narrows as it lengthens."},
              {.key = "color",
               .label = "Colour",
               .type = Type::color,
               .initial = Numbers{0.55, 0.07, 0.06},
               .range = {0, 1},
               .help = "Linear red, green and blue."},
              {.key = "stripes",
               .label = "Stripes",
               .type = Type::integer,
               .initial = 0.0,
               .range = {0, 100},
               .help = "The pale stripes across a sheet's longer side. 0 for a plain colour."},
          }};
}

Section body_section() {
  return {.key = "body",
          .label = "Bodies",
          .most_items = 1000,
          .parameters = {
              {.key = "shape",
               .label = "Shape",
               .type = Type::choice,
               .initial = "sheet",
               .choices = {"sheet"},
               .help = "A level rectangle, from origin to origin + [size[0], 0, size[1]]."},
              point_parameter("origin", "Origin", {-0.5, 1, -0.5}, "The corner with the lowest x and z."),
              {.key = "size",
               .label = "Size",
               .type = Type::numbers,
               .initial = Numbers{1, 1},
               .unit = "m",
               .range = any_length,
               .length = 2,
               .help = "Along x and z."},
              {.key = "vertices",
               .label = "Vertices",
               .type = Type::integers,
               .initial = Numbers{33, 33},
               .range = {2, 1e9},
               .length = 2,
               .help = "Along x and z. They are numbered along x first."},
              {.key = "material",
               .label = "Material",
               .type = Type::reference,
               .initial = "material",
               .refers_to = "material",
               .required = true,
               .help = "What it is made of."},
          }};
}

Section pin_section() {
  return {.key = "pin",
          .label = "Pins",
          .most_items = 1000,
          .parameters = {
              point_parameter("min", "Low corner", {-0.01, -10, -0.01},
                              "Each vertex whose rest position is in the box is held there."),
              point_parameter("max", "High corner", {0.01, 10, 0.01},
                              "The box's corner with the highest coordinates."),
          }};
}

Section collider_section() {
  const Condition sphere{"shape", {"sphere"}};
  const Condition plane{"shape", {"plane"}};
  return {.key = "collider",
          .label = "Colliders",
          .most_items = 256,
          .parameters = {
              {.key = "shape",
               .label = "Shape",
               .type = Type::choice,
               .initial = "sphere",
               .choices = {"sphere", "plane"},
               .help = "A solid ball, or everything behind a plane."},
              point_parameter("center", "Centre", {0, 0.2, 0}, "The sphere's centre.", sphere),
              {.key = "radius",
               .label = "Radius",
               .initial = 0.2,
               .unit = "m",
               .range = any_length,
               .when = sphere,
               .help = "The sphere's radius."},
              point_parameter("point", "Point", {0, 0, 0}, "Any point of the plane.", plane),
              {.key = "normal",
               .label = "Normal",
               .type = Type::numbers,
               .initial = Numbers{0, 1, 0},
               .range = any_coordinate,
               .when = plane,
               .help = "Points to the side where the cloth may be."},
              {.key = "friction",
               .label = "Friction",
               .initial = 0.5,
               .range = {0, 10},
               .help = "Coulomb's coefficient."},
          }};
}

Section solver_section() {
  return {.key = "solver",
          .label = "Solver",
          .parameters = {
              {.key = "substeps",
               .label = "Substeps",
               .type = Type::integer,
               .initial = 0.0,
               .range = {0, 1e5},
               .help = "The implicit steps in each step. 0 chooses them from the mesh and the material."},
              {.key = "tolerance",
               .label = "Tolerance",
               .initial = 1e-3,
               .range = {1e-6, 0.1},
               .slider = Slider::logarithmic,
               .live = true,
               .help = "Conjugate gradients stop when the residual has shrunk by this factor."},
              {.key = "max_iterations",
               .label = "Iteration limit",
               .type = Type::integer,
               .initial = 5000.0,
               .range = {1, 1e5},
               .live = true,
               .help = "For one solve. Reaching it gives a warning."},
          }};
}

Section view_section() {
  return {.key = "view",
          .label = "View",
          .live = true,
          .parameters = {
              {.key = "azimuth_degrees",
               .label = "Azimuth",
               .initial = 30.0,
               .unit = "°",
               .range = {-180, 180},
               .slider = Slider::linear,
               .help = "Around the y axis, from z toward x."},
              {.key = "elevation_degrees",
               .label = "Elevation",
               .initial = 22.0,
               .unit = "°",
               .range = elevation_range,
               .slider = Slider::linear,
               .help = "Above the level."},
              {.key = "zoom",
               .label = "Zoom",
               .initial = 1.0,
               .range = zoom_range,
               .slider = Slider::logarithmic,
               .help = "At 1 the whole scene fits."},
              point_parameter("shift", "Shift", {0, 0, 0},
                              "Moves the point that the camera looks at from the scene's middle."),
              {.key = "real_time",
               .label = "Real time",
               .type = Type::flag,
               .initial = true,
               .help = "Keeps the window from running faster than the clock."},
          }};
}

}  // namespace

std::vector<Section> sections() {
  return {forces_section(),   material_section(), body_section(),   pin_section(),
          collider_section(), time_section(),     solver_section(), view_section()};
}

}  // namespace warpglass::cloth
