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

Section body_section() {
  const Condition sheet = shape_is({"sheet"});
  const Condition disc = shape_is({"disc"});
  const Condition block = shape_is({"block"});
  const Condition panel = shape_is({"panel"});
  const std::vector<Parameter> shape{
      shape_parameter({"sheet", "disc", "block", "mesh", "panel"},
                      "A level rectangle or circle of cloth, a solid box, a shell or solid from a file, or "
                      "an upright piece of a sewing pattern."),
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
      point_parameter("origin", "Origin", {0, 0, 0}, "Where the outline's origin goes.", panel),
      {.key = "outline",
       .label = "Outline",
       .type = Type::rows,
       .initial = Numbers{-0.3, 0.5, 0.3, 0.5, 0.2, 1, -0.2, 1},
       .range = any_coordinate,
       .length = 2,
       .when = panel,
       .help = "Its corners in order, as x and y. They are its first vertices, from 0.",
       .column_units = {"m", "m"}},
      {.key = "spacing",
       .label = "Spacing",
       .initial = 0.02,
       .unit = "m",
       .range = any_length,
       .when = panel,
       .help = "The length of its triangles' sides.",
       .fineness = Fineness::step},
  };
  const std::vector<Parameter> rest{
      {.key = "rest",
       .label = "At rest",
       .type = Type::choice,
       .initial = "curved",
       .choices = {"curved", "flat", "pattern"},
       .when = shape_is({"mesh"}),
       .help = "Whether a shell is at rest as its file has it, was bent so from flat pieces, or is the flat "
               "pattern of its texture coordinates."},
      {.key = "pattern_scale",
       .label = "Pattern scale",
       .initial = 1.0,
       .range = {0, 1e9},
       .when = shape_is({"mesh"}),
       .help = "For a pattern, the length of a unit of the texture coordinates, in the file's units. Auto "
               "fits the pattern "
               "to the mesh.",
       .automatic = 0},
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
          .parameters = joined({shape,
                                mesh_file_parameters("A shell in OBJ, glTF, GLB, PLY or STL, or a solid or "
                                                     "shell in Gmsh's .msh, or TetGen's .node or .ele."),
                                rest})};
}

Section seam_section() {
  const auto body = [](const char* key, const char* label) {
    return Parameter{.key = key,
                     .label = label,
                     .type = Type::reference,
                     .initial = "all",
                     .choices = {"all"},
                     .refers_to = "body",
                     .help = "The body whose vertices these are. `all` numbers them through all the bodies."};
  };
  const auto vertices = [](const char* key, const char* label, Numbers initial, const char* help) {
    return Parameter{.key = key,
                     .label = label,
                     .type = Type::integers,
                     .initial = std::move(initial),
                     .range = {0, 1e9},
                     .length = 0,
                     .required = true,
                     .help = help};
  };
  return {
      .key = "seam",
      .label = "Seams",
      .max_items = 1000,
      .parameters = {
          body("body", "Body"),
          vertices("vertices", "Vertices", {0, 1},
                   "From 0. Between two that are on one boundary, the seam follows it the shorter way."),
          body("to_body", "To body"),
          vertices("to_vertices", "To vertices", {3, 2}, "Those that they are sewn to, in the same order."),
      }};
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
      {.key = "follows",
       .label = "Follows",
       .type = Type::reference,
       .initial = "none",
       .choices = {"none"},
       .refers_to = "collider",
       .help = "A collider's name. Each vertex moves with the nearest point of its surface."},
  };
  return {
      .key = "pin", .label = "Pins", .max_items = 1000, .parameters = joined({shape, motion_parameters({})})};
}

Section collider_section() {
  const Condition plane = shape_is({"plane"});
  const Condition mesh = shape_is({"mesh"});
  const Condition figure = shape_is({"figure"});
  const Condition faceted = shape_is({"box", "cylinder", "mesh", "figure"});
  const std::vector<Parameter> shape{
      shape_parameter({"sphere", "plane", "box", "cylinder", "mesh", "figure"},
                      "A plane fills all that is behind it. A cylinder has 64 sides, and its axis along y. A "
                      "figure lowers its arms and walks on the spot, facing along z."),
      point_parameter("center", "Centre", {0, 0.2, 0}, "Its centre.",
                      shape_is({"sphere", "box", "cylinder"})),
      length_parameter("radius", "Radius", 0.2, "Its radius.", shape_is({"sphere", "cylinder"})),
      length_parameter("height", "Height", 0.4, "The cylinder's length.", shape_is({"cylinder"})),
      length_parameter("height", "Height", 1.7, "The figure's height.", figure),
      point_parameter("origin", "Origin", {0, 0, 0}, "Where it stands.", figure),
      size_parameter({0.4, 0.4, 0.4}, "Along x, y and z.", shape_is({"box"})),
      point_parameter("point", "Point", {0, 0, 0}, "Any point of the plane.", plane),
      vector_parameter("normal", "Normal", {0, 1, 0}, "", "Points to the side where the cloth may be.",
                       plane),
  };
  const std::vector<Parameter> surface{
      {.key = "animation",
       .label = "Animation",
       .type = Type::file,
       .initial = "",
       .when = mesh,
       .help = "Moves its vertices: a PC2 cache, or the first of a numbered sequence of OBJ or PLY files."},
      {.key = "frame_rate",
       .label = "Frame rate",
       .initial = 24.0,
       .unit = "Hz",
       .range = {1e-6, 1e9},
       .when = mesh,
       .help = "That of the cache or the sequence."},
      {.key = "clip",
       .label = "Clip",
       .type = Type::text,
       .initial = "",
       .when = mesh,
       .help = "Which of a glTF file's animations plays: its name, its number from 0, or `none`. The first "
               "if empty."},
      {.key = "loop",
       .label = "Loop",
       .type = Type::flag,
       .initial = false,
       .when = mesh,
       .help = "Repeats the animation. Otherwise it holds its last pose."},
      {.key = "delay",
       .label = "Delay",
       .initial = 0.0,
       .unit = "s",
       .range = {0, 1e6},
       .when = shape_is({"mesh", "figure"}),
       .help = "It holds its first pose so long, as while a garment is sewn."},
      {.key = "hollow",
       .label = "Hollow",
       .type = Type::flag,
       .initial = false,
       .when = shape_is({"box", "cylinder", "mesh"}),
       .help = "Lets bodies start inside it, as in a drum."},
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
