#include "compute/cloth/scene/part_parameters.hpp"

namespace warpglass::cloth {
namespace {

constexpr Range any_length{1e-6, 1e6};

Condition shape_is(std::vector<std::string> shapes) {
  return {"shape", std::move(shapes)};
}

Parameter shape_parameter(std::vector<std::string> shapes, const char* help) {
  Value first = shapes.front();
  return {.key = "shape",
          .label = "Shape",
          .type = Type::choice,
          .initial = std::move(first),
          .choices = std::move(shapes),
          .help = help};
}

Parameter length_parameter(const char* key, const char* label, double initial, const char* help,
                           Condition when) {
  return {.key = key,
          .label = label,
          .initial = initial,
          .unit = "m",
          .range = any_length,
          .when = std::move(when),
          .help = help};
}

Parameter vector_parameter(const char* key, const char* label, Numbers initial, const char* unit,
                           const char* help, Condition when = {}) {
  Parameter parameter = point_parameter(key, label, std::move(initial), help, std::move(when));
  parameter.unit = unit;
  return parameter;
}

Parameter size_parameter(const Numbers& initial, const char* help, Condition when) {
  return {.key = "size",
          .label = "Size",
          .type = Type::numbers,
          .initial = initial,
          .unit = "m",
          .range = any_length,
          .length = static_cast<int>(initial.size()),
          .when = std::move(when),
          .help = help};
}

Parameter vertices_parameter(const Numbers& initial, const char* help, Condition when) {
  return {.key = "vertices",
          .label = "Vertices",
          .type = Type::integers,
          .initial = initial,
          .range = {2, 1e9},
          .length = static_cast<int>(initial.size()),
          .when = std::move(when),
          .help = help,
          .fineness = Fineness::points};
}

std::vector<Parameter> mesh_file_parameters(const char* formats) {
  const Condition mesh = shape_is({"mesh"});
  return {
      {.key = "file",
       .label = "File",
       .type = Type::file,
       .initial = "",
       .when = mesh,
       .required = true,
       .help = formats},
      {.key = "units",
       .label = "Units",
       .type = Type::choice,
       .initial = "m",
       .choices = {"m", "cm", "mm", "in"},
       .when = mesh,
       .help = "Of the file's coordinates."},
      {.key = "scale",
       .label = "Scale",
       .initial = 1.0,
       .range = {1e-9, 1e9},
       .when = mesh,
       .help = "Multiplies them further."},
      point_parameter("origin", "Origin", {0, 0, 0}, "Where the file's origin goes.", mesh),
  };
}

Parameter rotate_parameter(Condition when = {}) {
  return vector_parameter("rotate", "Rotate", {0, 0, 0}, "°",
                          "About x, then y, then z, through its origin or centre.", std::move(when));
}

std::vector<Parameter> motion_parameters(const Condition& can_turn) {
  return {
      {.key = "moves",
       .label = "Moves",
       .type = Type::rows,
       .initial = Numbers{},
       .range = any_coordinate,
       .length = 4,
       .help = "Keyframes: a time in s, and the shift from the start along x, y and z in m. It goes straight "
               "between them.",
       .column_units = {"s", "m", "m", "m"}},
      {.key = "turns",
       .label = "Turns",
       .type = Type::rows,
       .initial = Numbers{},
       .range = any_coordinate,
       .length = 2,
       .when = can_turn,
       .help = "Keyframes: a time in s, and the angle from the start in degrees. It turns before it shifts.",
       .column_units = {"s", "°"}},
      vector_parameter("axis", "Axis", {1, 0, 0}, "", "What it turns about, by the right hand.", can_turn),
      point_parameter("pivot", "Pivot", {0, 0, 0}, "A point of that axis.", can_turn),
  };
}

std::vector<Parameter> joined(std::initializer_list<std::vector<Parameter>> lists) {
  std::vector<Parameter> all;
  for (const std::vector<Parameter>& list : lists) {
    all.insert(all.end(), list.begin(), list.end());
  }
  return all;
}

}  // namespace

Section material_section() {
  const Condition woven{"kind", {"woven"}};
  return {.key = "material",
          .label = "Materials",
          .max_items = 1000,
          .parameters = {
              {.key = "name",
               .label = "Name",
               .type = Type::name,
               .initial = "material",
               .required = true,
               .help = "What bodies call it."},
              {.key = "kind",
               .label = "Kind",
               .type = Type::choice,
               .initial = "isotropic",
               .choices = {"isotropic", "woven"},
               .help = "A woven shell has its own stiffness along the warp, along the weft and in shear."},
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
               .help = "A shell's stretching stiffens with it, and its bending with its cube. Surfaces rest "
                       "this far apart."},
              {.key = "youngs_modulus",
               .label = "Young's modulus",
               .initial = 1e6,
               .unit = "Pa",
               .range = {1e-3, 1e13},
               .help = "Stress over strain in a pull along one direction: the warp, if it is woven."},
              {.key = "weft_modulus",
               .label = "Weft modulus",
               .initial = 1e6,
               .unit = "Pa",
               .range = {1e-3, 1e13},
               .when = woven,
               .help = "Young's modulus along the weft."},
              {.key = "shear_modulus",
               .label = "Shear modulus",
               .initial = 2e4,
               .unit = "Pa",
               .range = {1e-3, 1e13},
               .when = woven,
               .help = "Shear stress over the tangent of the angle that it opens between the threads."},
              {.key = "poisson_ratio",
               .label = "Poisson's ratio",
               .initial = 0.3,
               .range = {-0.9, 0.5},
               .slider = Slider::linear,
               .help = "How much it narrows as it lengthens: along the warp, if it is woven."},
              {.key = "bending_rigidity",
               .label = "Bending rigidity",
               .type = Type::numbers,
               .initial = Numbers{0, 0},
               .unit = "N m",
               .range = {0, 1e12},
               .length = 2,
               .help = "A shell's, as measured along the warp and the weft. 0 takes that of a plate, E t³ / "
                       "12 (1 − ν²)."},
              {.key = "strain_limit",
               .label = "Strain limit",
               .initial = 0.0,
               .range = {0, 10},
               .help = "The most that a shell stretches: along its threads if it is woven, or else in any "
                       "direction. 0 for none."},
              {.key = "solid_law",
               .label = "Law for solids",
               .type = Type::choice,
               .initial = "neo_hookean",
               .choices = {"neo_hookean", "corotational"},
               .when = {"kind", {"isotropic"}},
               .help = "They agree at small strains. The first keeps its volume better at large ones."},
              {.key = "friction",
               .label = "Friction",
               .initial = 0.3,
               .range = {0, 10},
               .help = "Coulomb's coefficient. Two bodies take the mean of theirs."},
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
  const Condition sheet = shape_is({"sheet"});
  const Condition disc = shape_is({"disc"});
  const Condition block = shape_is({"block"});
  const std::vector<Parameter> shape{
      shape_parameter({"sheet", "disc", "block", "mesh"},
                      "A level rectangle or circle of cloth, a solid box, or a shell or solid from a file."),
      point_parameter("origin", "Origin", {-0.5, 1, -0.5}, "The corner with the lowest coordinates.",
                      shape_is({"sheet", "block"})),
      size_parameter({1, 1}, "Along x and z.", sheet),
      size_parameter({0.4, 0.1, 0.1}, "Along x, y and z.", block),
      vertices_parameter({33, 33}, "Along x and z. They are numbered along x first.", sheet),
      vertices_parameter({17, 5, 5}, "Along x, y and z, and numbered in that order.", block),
      point_parameter("center", "Centre", {0, 1, 0}, "The disc's centre.", disc),
      length_parameter("radius", "Radius", 0.15, "The disc's radius.", disc),
      {.key = "rings",
       .label = "Rings",
       .type = Type::integer,
       .initial = 20.0,
       .range = {1, 1e6},
       .when = disc,
       .help = "Of vertices, around the one in the middle."},
  };
  const std::vector<Parameter> rest{
      {.key = "rest",
       .label = "At rest",
       .type = Type::choice,
       .initial = "curved",
       .choices = {"curved", "flat"},
       .when = shape_is({"mesh"}),
       .help = "Whether a shell is at rest as its file has it, or was bent so from flat pieces."},
      rotate_parameter(),
      {.key = "material",
       .label = "Material",
       .type = Type::reference,
       .initial = "material",
       .refers_to = "material",
       .required = true,
       .help = "What it is made of."},
      {.key = "warp_degrees",
       .label = "Warp angle",
       .initial = 0.0,
       .unit = "°",
       .range = {-180, 180},
       .help = "From the direction of a shell's texture coordinate u or, if it has none, of its own x axis."},
      {.key = "pressure",
       .label = "Pressure",
       .initial = 0.0,
       .unit = "Pa",
       .range = {-1e12, 1e12},
       .help = "Pushes a closed surface outwards, a level sheet up, and any other along its faces' normals."},
      vector_parameter("velocity", "Velocity", {0, 0, 0}, "m/s", "At the start."),
      vector_parameter("spin", "Spin", {0, 0, 0}, "rad/s", "At the start, about its centre of mass."),
      vector_parameter("stretch", "Stretch", {1, 1, 1}, "",
                       "It starts scaled so along x, y and z, and springs back."),
  };
  return {.key = "body",
          .label = "Bodies",
          .max_items = 1000,
          .parameters = joined(
              {shape,
               mesh_file_parameters(
                   "A shell in OBJ or PLY, or a solid or shell in Gmsh's .msh, or TetGen's .node or .ele."),
               rest})};
}

Section pin_section() {
  const Condition box = shape_is({"box"});
  const Condition ball = shape_is({"ball"});
  const std::vector<Parameter> shape{
      shape_parameter({"box", "ball", "vertices"},
                      "It pins each vertex whose rest position is inside, or those that it lists."),
      point_parameter("min", "Low corner", {-0.01, -10, -0.01},
                      "The box's corner with the lowest coordinates.", box),
      point_parameter("max", "High corner", {0.01, 10, 0.01},
                      "The box's corner with the highest coordinates.", box),
      point_parameter("center", "Centre", {0, 1, 0}, "The ball's centre.", ball),
      length_parameter("radius", "Radius", 0.05, "The ball's radius.", ball),
      {.key = "vertices",
       .label = "Vertices",
       .type = Type::integers,
       .initial = Numbers{0},
       .range = {0, 1e9},
       .length = 0,
       .when = shape_is({"vertices"}),
       .help = "From 0, through all the bodies in order, as the viewport shows them."},
  };
  return {
      .key = "pin", .label = "Pins", .max_items = 1000, .parameters = joined({shape, motion_parameters({})})};
}

Section collider_section() {
  const Condition plane = shape_is({"plane"});
  const Condition faceted = shape_is({"box", "cylinder", "mesh"});
  const std::vector<Parameter> shape{
      shape_parameter({"sphere", "plane", "box", "cylinder", "mesh"},
                      "A plane fills all that is behind it. A cylinder has 64 sides, and its axis along y."),
      point_parameter("center", "Centre", {0, 0.2, 0}, "Its centre.",
                      shape_is({"sphere", "box", "cylinder"})),
      length_parameter("radius", "Radius", 0.2, "Its radius.", shape_is({"sphere", "cylinder"})),
      length_parameter("height", "Height", 0.4, "The cylinder's length.", shape_is({"cylinder"})),
      size_parameter({0.4, 0.4, 0.4}, "Along x, y and z.", shape_is({"box"})),
      point_parameter("point", "Point", {0, 0, 0}, "Any point of the plane.", plane),
      vector_parameter("normal", "Normal", {0, 1, 0}, "", "Points to the side where the cloth may be.",
                       plane),
  };
  const std::vector<Parameter> surface{
      rotate_parameter(faceted),
      {.key = "friction",
       .label = "Friction",
       .initial = 0.5,
       .range = {0, 10},
       .help = "Coulomb's coefficient, against any body."},
  };
  return {.key = "collider",
          .label = "Colliders",
          .max_items = 256,
          .parameters = joined(
              {shape, mesh_file_parameters("A surface in glTF, GLB, OBJ, PLY or STL. It need not be closed."),
               surface, motion_parameters(faceted)})};
}

}  // namespace warpglass::cloth
