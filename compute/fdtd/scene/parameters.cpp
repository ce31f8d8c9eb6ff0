#include "compute/fdtd/scene/parameters.hpp"

#include "compute/fdtd/materials/optical.hpp"
#include "compute/fdtd/materials/tissues.hpp"

namespace warpglass::fdtd {
namespace {

Parameter axis_boundary(const std::string& axis) {
  return {.key = "boundary_" + axis,
          .label = "Walls across " + axis,
          .type = Type::choice,
          .initial = "same",
          .choices = {"absorbing", "pec", "periodic", "pmc", "same"},
          .help = "Other walls for the two ends of the " + axis + " axis."};
}

Parameter symmetry(const std::string& axis) {
  return {.key = "symmetry_" + axis,
          .label = "Symmetry across " + axis,
          .type = Type::choice,
          .initial = "none",
          .choices = {"none", "electric", "magnetic"},
          .help =
              "A mirror plane through the centre, which halves the work. E is normal to an electric one, and "
              "lies in a magnetic one."};
}

Parameter own_lines(const std::string& axis) {
  return {.key = "lines_" + axis,
          .label = "Lines along " + axis,
          .type = Type::numbers,
          .initial = Numbers{},
          .unit = "m",
          .range = any_coordinate,
          .length = 0,
          .help = "All the grid lines along " + axis +
                  ", from wall to wall, in place of its size and its cells."};
}

Section refine_section() {
  return {.key = "refine",
          .label = "Refinements",
          .max_items = 1000,
          .parameters = {
              required_point("min", "Low corner", {-0.01, -0.01, -0.01}, {},
                             "Of a box in which a graded grid is finer."),
              required_point("max", "High corner", {0.01, 0.01, 0.01}, {}, "The opposite corner."),
              {.key = "cell",
               .label = "Cell",
               .initial = 0.001,
               .unit = "m",
               .range = any_length,
               .required = true,
               .help = "The largest side of the cells in the box.",
               .fineness = Fineness::step},
          }};
}

Section grid_section() {
  return {
      .key = "grid",
      .label = "Grid",
      .parameters = {
          {.key = "size",
           .label = "Size",
           .type = Type::numbers,
           .initial = Numbers{0, 0, 0},
           .unit = "m",
           .range = any_length_or_none,
           .help = "The region's sides, rounded to whole cells if they are uniform. Along an axis with 0, it "
                   "holds the model with room around it.",
           .automatic = 0},
          {.key = "cell",
           .label = "Cell",
           .initial = 0.0,
           .unit = "m",
           .range = any_length_or_none,
           .help = "The side of uniform cells. With 0, graded cells are made for the model.",
           .fineness = Fineness::step,
           .automatic = 0},
          {.key = "resolution",
           .label = "Resolution",
           .initial = 20.0,
           .unit = "cells",
           .range = {5, 1000},
           .help =
               "Sets a graded grid's accuracy: the cells in each material's shortest wavelength. Those in "
               "gaps, at metal edges and on curves shrink in proportion.",
           .fineness = Fineness::divisions},
          own_lines("x"),
          own_lines("y"),
          own_lines("z"),
          point_parameter("center", "Centre", {0, 0, 0},
                          "The region's middle, where its size is given or it has a symmetry plane."),
          {.key = "stretch",
           .label = "Stretch",
           .type = Type::numbers,
           .initial = Numbers{1, 1, 1},
           .range = {1e-4, 1e4},
           .help = "Multiplies the sides of uniform cells."},
          {.key = "boundary",
           .label = "Walls",
           .type = Type::choice,
           .initial = "absorbing",
           .choices = {"absorbing", "pec", "periodic", "pmc"},
           .help = "A perfectly matched layer (PML), outside the size; a perfect electric conductor "
                   "(PEC); periodic; or a perfect magnetic conductor (PMC)."},
          axis_boundary("x"),
          axis_boundary("y"),
          axis_boundary("z"),
          symmetry("x"),
          symmetry("y"),
          symmetry("z"),
          {.key = "layers",
           .label = "Layers",
           .type = Type::integer,
           .initial = 10.0,
           .unit = "cells",
           .range = {4, 64},
           .help = "The thickness of each PML."},
          {.key = "wall_layers",
           .label = "Layers by wall",
           .type = Type::integers,
           .initial = Numbers(6, -1),
           .unit = "cells",
           .range = {-1, 256},
           .length = 6,
           .help = "For the low x, y and z walls, then the high ones. 0 turns a PML into a PEC wall, "
                   "and -1 leaves it as it is.",
           .automatic = -1},
          {.key = "background",
           .label = "Background",
           .type = Type::reference,
           .initial = "vacuum",
           .choices = with_tissues(with_optical_materials({"vacuum"})),
           .refers_to = "material",
           .help = std::string("What fills the space between objects. ") + which_fat_is_which},
      }};
}

Section time_section() {
  return {
      .key = "time",
      .label = "Time",
      .parameters = {
          {.key = "duration",
           .label = "Duration",
           .initial = 0.0,
           .unit = "s",
           .range = {0, 1e3},
           .help =
               "The simulated time, or the most that it may be. With 0, the run lasts until its results have "
               "converged.",
           .automatic = 0},
          {.key = "tolerance",
           .label = "Tolerance",
           .initial = 1e-3,
           .range = {1e-6, 0.1},
           .help = "With no duration, the relative change in the results at which they count as converged."},
          {.key = "stop_below",
           .label = "Stop below",
           .initial = 0.0,
           .range = {0, 1},
           .help =
               "Stops once the sources have ended and the energy is below this fraction of its peak, such "
               "as 1e-6. 0 never does."},
          {.key = "courant",
           .label = "Courant factor",
           .initial = 0.99,
           .range = {0.01, 2},
           .help = "The time step, as a fraction of the Courant (CFL) limit. Above 1 it is a multiple of "
                   "the limit in vacuum, and a run can diverge.",
           .fineness = Fineness::step},
      }};
}

Section view_section() {
  return {.key = "view",
          .label = "View",
          .live = true,
          .parameters = {
              {.key = "layout",
               .label = "Layout",
               .type = Type::choice,
               .initial = "slice",
               .choices = {"slice", "all", "volume", "scan", "modes"},
               .help = "One slice; three slices and the volume; the volume, which a drag turns; a slice "
                       "beside a scan's traces; or the mode ports' modes."},
              {.key = "component",
               .label = "Component",
               .type = Type::choice,
               .initial = "e_abs",
               .choices = {"ex", "ey", "ez", "hx", "hy", "hz", "e_abs", "h_abs", "permittivity", "sar",
                           "material"},
               .help = "What is shown. Before the first step, it is the materials."},
              {.key = "field",
               .label = "Field",
               .type = Type::choice,
               .initial = "total",
               .choices = {"total", "scattered"},
               .help = "With or without the incident plane waves."},
              {.key = "axis",
               .label = "Normal",
               .type = Type::choice,
               .initial = "y",
               .choices = {"x", "y", "z"},
               .help = "The axis that the slice cuts across."},
              {.key = "position",
               .label = "Position",
               .initial = 0.5,
               .range = {0, 1},
               .slider = Slider::linear,
               .help = "Where along that axis, as a fraction of the size."},
              {.key = "crossing",
               .label = "Other slices",
               .type = Type::numbers,
               .initial = Numbers{0.5, 0.5, 0.5},
               .range = {0, 1},
               .when = {"layout", {"all"}},
               .help = "The same for the slices across the other two of x, y and z."},
              {.key = "azimuth",
               .label = "Azimuth",
               .initial = -55.0,
               .unit = "°",
               .range = {-180, 180},
               .when = {"layout", {"all", "volume"}},
               .slider = Slider::linear,
               .help = "Where the volume is seen from, around z from x."},
              {.key = "elevation",
               .label = "Elevation",
               .initial = 22.0,
               .unit = "°",
               .range = {-90, 90},
               .when = {"layout", {"all", "volume"}},
               .slider = Slider::linear,
               .help = "And how far above the x-y plane."},
              {.key = "scale",
               .label = "Scale",
               .type = Type::choice,
               .initial = "linear",
               .choices = {"linear", "db"},
               .help = "Linear, or the top 60 dB of a field's magnitude, and 30 dB of SAR."},
              {.key = "range",
               .label = "Range",
               .initial = 0.0,
               .range = {0, 1e30},
               .help = "The value at the top of the colour bar. 0 follows the field.",
               .automatic = 0},
              {.key = "steps_per_second",
               .label = "Pace",
               .type = Type::integer,
               .initial = 0.0,
               .unit = "steps/s",
               .range = {0, 1e7},
               .help = "Slows the window down enough to watch. 0 is full speed."},
          }};
}

Section scan_section() {
  return {
      .key = "scan",
      .label = "Scan",
      .parameters = {
          {.key = "traces",
           .label = "Traces",
           .type = Type::integer,
           .initial = 1.0,
           .range = {1, 1e5},
           .help = "Runs so many times, moving the dipoles and the receivers between runs: a B-scan."},
          point_parameter("source_step", "Dipoles' step", {0, 0, 0}, "How far the dipoles move each time."),
          point_parameter("receiver_step", "Receivers' step", {0, 0, 0},
                          "How far the receivers move each time."),
      }};
}

Section solver_section() {
  return {
      .key = "solver",
      .label = "Solver",
      .parameters = {
          {.key = "tissue_tolerance",
           .label = "Tissue fit",
           .initial = 0.005,
           .range = {1e-4, 0.5},
           .help = "How far a tissue's permittivity and conductivity may be from its Cole-Cole model, as "
                   "a relative error. A closer fit has more Debye poles."},
          {.key = "table_tolerance",
           .label = "Table fit",
           .initial = 0.001,
           .range = {1e-5, 0.5},
           .help = "The same for a material from a table, or an optical one by name."},
          {.key = "convention",
           .label = "Convention",
           .type = Type::choice,
           .initial = "warpglass",
           .choices = {"warpglass", "gprmax", "gprmax_3.1.7", "gprmax_4"},
           .help = "With gprMax's, materials fill whole cells, dipoles sit on the nearest node's edges, "
                   "and the time step and the PML are that program's. Its versions differ in timing: "
                   "its files open with gprmax_4, and gprmax follows the versions before 3.1.7."},
          {.key = "pml_stretch",
           .label = "PML stretch",
           .type = Type::rows,
           .initial = Numbers{},
           .range = {-1, 1e12},
           .length = 4,
           .help = "Replaces the PML's own grading with κ + σ / (α + iωε₀). The rows for α, κ and σ each "
                   "have a minimum, a maximum, the order of the polynomial, and 1 to reverse it. α and σ "
                   "are in S/m, and a maximum σ of -1 is the optimum.",
           .column_units = {"", "", "", ""}},
          {.key = "method",
           .label = "GPU method",
           .type = Type::choice,
           .initial = "auto",
           .choices = {"passes", "tiles", "resident", "auto"},
           .help = "They give the same numbers. Passes take the least memory, and any grid; they stand in "
                   "where another cannot run."},
          {.key = "concurrent_passes",
           .label = "Passes at once",
           .type = Type::integer,
           .initial = 0.0,
           .range = {0, 64},
           .help = "How many of a scan's traces, or of a network's ports, run together, or 0 for as many as "
                   "keep the device busy. The results are the same."},
          {.key = "shared_memory",
           .label = "Shared memory",
           .type = Type::integer,
           .initial = 0.0,
           .range = {0, 1024},
           .help = "The most that a tile may use, in units of 1,024 bytes, or 0 for all that the GPU has. "
                   "With 99 or 64, the tiles are those of an RTX card."},
      }};
}

Section output_section() {
  return {.key = "output",
          .label = "Output",
          .live = true,
          .parameters = {{.key = "vtk",
                          .label = "VTK files",
                          .type = Type::choice,
                          .initial = "small",
                          .choices = {"small", "all"},
                          .help = "Which monitors' volumes a run writes for ParaView, as well as in data.h5. "
                                  "Small ones have up to 2²⁴ numbers."}}};
}

}  // namespace

Parameter required_point(const char* key, const char* label, Numbers initial, Condition when,
                         const char* help) {
  Parameter parameter = point_parameter(key, label, std::move(initial), help, std::move(when));
  parameter.required = true;
  return parameter;
}

std::vector<std::string> with_optical_materials(std::vector<std::string> names) {
  for (const OpticalMaterial& material : optical_materials()) {
    names.emplace_back(material.name);
  }
  return names;
}

std::vector<std::string> with_tissues(std::vector<std::string> names) {
  for (const std::span<const Tissue> list : {gabriel_tissues(), itis_tissues()}) {
    for (const Tissue& tissue : list) {
      names.emplace_back(tissue.name);
    }
  }
  return names;
}

std::vector<Section> sections() {
  return with_labels({view_section(), grid_section(), refine_section(), time_section(), material_section(),
                      object_section(), element_section(), source_section(), monitor_section(),
                      scan_section(), solver_section(), output_section()});
}

}  // namespace warpglass::fdtd
