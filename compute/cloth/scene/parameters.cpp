#include "compute/cloth/scene/parameters.hpp"

#include "compute/cloth/scene/part_parameters.hpp"

namespace warpglass::cloth {
namespace {

Section time_section() {
  return {.key = "time",
          .label = "Time",
          .parameters = {
              {.key = "step",
               .label = "Step",
               .initial = 1.0 / 60,
               .unit = "s",
               .range = {1e-9, 100},
               .help = "The time between frames. The solver may divide it further.",
               .fineness = Fineness::step},
              {.key = "duration",
               .label = "Duration",
               .initial = 3.0,
               .unit = "s",
               .range = {1e-9, 1e6},
               .help = "The simulated time, rounded up to whole time steps."},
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
              {.key = "wind",
               .label = "Wind",
               .type = Type::numbers,
               .initial = Numbers{0, 0, 0},
               .unit = "m/s",
               .range = {-1e3, 1e3},
               .help = "The air's velocity. At 0 there is no air, unless still_air is set."},
              {.key = "still_air",
               .label = "Air without wind",
               .type = Type::flag,
               .initial = false,
               .help = "Gives drag and lift even when the wind is 0."},
              {.key = "air_density",
               .label = "Air density",
               .initial = 1.2,
               .unit = "kg/m³",
               .range = {0, 1e5},
               .help = "Of the air, or of another fluid."},
              {.key = "drag",
               .label = "Drag",
               .initial = 1.28,
               .range = {0, 100},
               .help = "A face at an angle α to the flow takes ½ ρ A u² drag sin α along it."},
              {.key = "lift",
               .label = "Lift",
               .initial = 1.28,
               .range = {0, 100},
               .help = "And ½ ρ A u² lift sin α cos α across it."},
          }};
}

Section sewing_section() {
  return {.key = "sewing",
          .label = "Sewing",
          .parameters = {
              {.key = "time",
               .label = "Time",
               .initial = 0.0,
               .unit = "s",
               .range = {0, 1e6},
               .help = "How long seams take to close, and a mesh to shrink to its pattern. Auto closes the "
                       "widest at 0.5 m/s.",
               .automatic = 0},
              {.key = "weightless",
               .label = "Weightless",
               .type = Type::flag,
               .initial = true,
               .help = "Leaves out gravity meanwhile, so that the panels do not fall."},
          }};
}

Section solver_section() {
  return {
      .key = "solver",
      .label = "Solver",
      .parameters = {
          {.key = "integrator",
           .label = "Integrator",
           .type = Type::choice,
           .initial = "implicit_euler",
           .choices = {"symplectic_euler", "verlet", "implicit_euler", "bdf2"},
           .help = "The first two are explicit, and keep energy. Implicit Euler damps fast motion, and BDF2 "
                   "far less."},
          {.key = "substeps",
           .label = "Substeps",
           .type = Type::integer,
           .initial = 0.0,
           .range = {0, 1e5},
           .help = "Substeps in each time step. 0 makes them at most 1/240 s. An explicit integrator takes "
                   "more if it "
                   "needs them to be stable.",
           .fineness = Fineness::divisions},
          {.key = "tolerance",
           .label = "Tolerance",
           .initial = 0.01,
           .range = {1e-6, 0.1},
           .slider = Slider::logarithmic,
           .live = true,
           .help =
               "Newton's tolerance: the relative error left in a substep's velocities, in the energy norm."},
          {.key = "max_newton_iterations",
           .label = "Newton limit",
           .type = Type::integer,
           .initial = 50.0,
           .range = {1, 1e4},
           .live = true,
           .help = "For one substep. Reaching it gives a warning."},
          {.key = "max_iterations",
           .label = "Iteration limit",
           .type = Type::integer,
           .initial = 5000.0,
           .range = {1, 1e5},
           .live = true,
           .help = "For one linear solve."},
          {.key = "self_contact",
           .label = "Self-contact",
           .type = Type::flag,
           .initial = true,
           .help = "Keeps each body from passing through itself. Different bodies always collide."},
      }};
}

Section output_section() {
  const auto format = [](const char* key, const char* label, const char* help) {
    return Parameter{
        .key = key, .label = label, .type = Type::flag, .initial = false, .live = true, .help = help};
  };
  return {
      .key = "output",
      .label = "Output",
      .parameters = {
          {.key = "every",
           .label = "Keep every",
           .type = Type::integer,
           .initial = 0.0,
           .unit = "steps",
           .range = {0, 1e8},
           .help =
               "The frames to scrub through and to export. 0 keeps as many as fit in 1 GB, up to 10,000."},
          format("obj", "OBJ sequence", "Writes mesh-0000.obj and so on with the results."),
          format("pc2", "PC2 cache", "Writes mesh.pc2, and mesh-0000.obj for it to move."),
          format("vtk", "VTK sequence", "Writes mesh.pvd, and mesh-0000.vtu and so on."),
      }};
}

Section view_section() {
  return {.key = "view",
          .label = "View",
          .live = true,
          .parameters = {
              {.key = "color",
               .label = "Colour by",
               .type = Type::choice,
               .initial = "material",
               .choices = {"material", "strain", "stress", "speed"},
               .help = "The largest principal strain in size, or von Mises stress. A shell's are those of "
                       "its middle surface."},
              {.key = "color_limit",
               .label = "Colour limit",
               .initial = 0.0,
               .range = {0, 1e30},
               .when = {"color", {"strain", "stress", "speed"}},
               .help = "The top of the colour bar. 0 follows the frame."},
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
  return with_labels({forces_section(), material_section(), body_section(), seam_section(), sewing_section(),
                      pin_section(), collider_section(), time_section(), solver_section(), view_section(),
                      output_section()});
}

}  // namespace warpglass::cloth
