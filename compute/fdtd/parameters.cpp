#include "compute/fdtd/parameters.hpp"

namespace warpglass::fdtd {
namespace {

constexpr Range any_length{1e-12, 1e6};

Parameter required_point(const char* key, const char* label, Numbers initial, Condition when,
                         const char* help) {
  Parameter parameter = point_parameter(key, label, std::move(initial), help, std::move(when));
  parameter.required = true;
  return parameter;
}

Parameter axis_boundary(const std::string& axis) {
  return {.key = "boundary_" + axis,
          .label = "Walls across " + axis,
          .type = Type::choice,
          .initial = "same",
          .choices = {"absorbing", "pec", "periodic", "same"},
          .help = "Other walls for the two ends of the " + axis + " axis."};
}

Section grid_section() {
  return {.key = "grid",
          .label = "Grid",
          .parameters = {
              {.key = "size",
               .label = "Size",
               .type = Type::numbers,
               .initial = Numbers{0.1, 0.1, 0.1},
               .unit = "m",
               .range = any_length,
               .help = "The region's sides, centred on the origin, and rounded to whole cells."},
              {.key = "cell",
               .label = "Cell",
               .initial = 0.002,
               .unit = "m",
               .range = any_length,
               .help = "The side of the cubic cells."},
              {.key = "boundary",
               .label = "Walls",
               .type = Type::choice,
               .initial = "absorbing",
               .choices = {"absorbing", "pec", "periodic"},
               .help = "Absorbing layers, which lie outside the size; perfect metal; or periodic."},
              axis_boundary("x"),
              axis_boundary("y"),
              axis_boundary("z"),
              {.key = "layers",
               .label = "Layers",
               .type = Type::integer,
               .initial = 10.0,
               .unit = "cells",
               .range = {4, 64},
               .help = "The thickness of each absorbing wall."},
              {.key = "background",
               .label = "Background",
               .type = Type::reference,
               .initial = "vacuum",
               .choices = {"vacuum"},
               .refers_to = "material",
               .help = "What fills the space between objects."},
          }};
}

Section time_section() {
  return {
      .key = "time",
      .label = "Time",
      .parameters = {
          {.key = "duration",
           .label = "Duration",
           .initial = 1e-8,
           .unit = "s",
           .range = {1e-21, 1e3},
           .help = "The simulated time."},
          {.key = "courant",
           .label = "Courant factor",
           .initial = 0.99,
           .range = {0.01, 2},
           .help =
               "The time step, as a share of the limit of stability in vacuum. Above 1 a run can diverge."},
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
               .help = "What objects call it."},
              {.key = "permittivity",
               .label = "Permittivity",
               .initial = 1.0,
               .range = {1, 1e8},
               .help = "Relative to vacuum."},
              {.key = "conductivity",
               .label = "Conductivity",
               .initial = 0.0,
               .unit = "S/m",
               .range = {0, 1e12},
               .help = "The same at all frequencies."},
              {.key = "density",
               .label = "Density",
               .initial = 0.0,
               .unit = "kg/m³",
               .range = {0, 1e6},
               .help = "Kept with the scene. The fields do not depend on it."},
          }};
}

Section object_section() {
  const Condition sphere{"shape", {"sphere"}};
  const Condition box{"shape", {"box"}};
  return {.key = "object",
          .label = "Objects",
          .most_items = 10'000,
          .parameters = {
              {.key = "shape",
               .label = "Shape",
               .type = Type::choice,
               .initial = "sphere",
               .choices = {"sphere", "box"},
               .help = "Where objects overlap, the later one wins."},
              required_point("center", "Centre", {0, 0, 0}, sphere, "The sphere's centre."),
              {.key = "radius",
               .label = "Radius",
               .initial = 0.02,
               .unit = "m",
               .range = any_length,
               .when = sphere,
               .required = true,
               .help = "The sphere's radius."},
              required_point("min", "Low corner", {-0.01, -0.01, -0.01}, box,
                             "The corner with the lowest coordinates."),
              required_point(
                  "max", "High corner", {0.01, 0.01, 0.01}, box,
                  "The corner with the highest coordinates. A flat pec box on the grid's nodes is a plate."),
              {.key = "material",
               .label = "Material",
               .type = Type::reference,
               .initial = "pec",
               .choices = {"pec", "vacuum"},
               .refers_to = "material",
               .required = true,
               .help = "What it is made of; pec is a perfect conductor."},
          }};
}

Section source_section() {
  const Condition wave{"kind", {"plane_wave"}};
  const Condition dipole{"kind", {"dipole"}};
  return {.key = "source",
          .label = "Sources",
          .most_items = 256,
          .parameters = {
              {.key = "kind",
               .label = "Kind",
               .type = Type::choice,
               .initial = "dipole",
               .choices = {"dipole", "plane_wave"},
               .help = "A point current, or a wave from outside the grid."},
              required_point("position", "Position", {0, 0, 0}, dipole,
                             "Where the dipole is. It need not be on a node."),
              {.key = "direction",
               .label = "Direction",
               .type = Type::numbers,
               .initial = Numbers{0, 0, 1},
               .range = any_coordinate,
               .when = wave,
               .help = "Which way the wave travels."},
              {.key = "polarization",
               .label = "Polarization",
               .type = Type::numbers,
               .initial = Numbers{1, 0, 0},
               .range = any_coordinate,
               .help = "The direction of the current, or of the wave's E."},
              {.key = "amplitude",
               .label = "Amplitude",
               .initial = 1e-3,
               .unit = "A·m",
               .range = {-1e15, 1e15},
               .when = dipole,
               .help = "The peak of the current times its length."},
              {.key = "amplitude",
               .label = "Amplitude",
               .initial = 1.0,
               .unit = "V/m",
               .range = {-1e15, 1e15},
               .when = wave,
               .help = "The peak of the incident E."},
              {.key = "waveform",
               .label = "Waveform",
               .type = Type::choice,
               .initial = "pulse",
               .choices = {"pulse", "steady"},
               .help = "A pulse, or a sine that is switched on over five periods."},
              {.key = "frequency",
               .label = "Frequency",
               .initial = 2e9,
               .unit = "Hz",
               .range = {1e-3, 1e21},
               .when = {"waveform", {"steady"}},
               .required = true,
               .help = "Of the sine."},
              {.key = "band",
               .label = "Band",
               .type = Type::numbers,
               .initial = Numbers{1e9, 3e9},
               .unit = "Hz",
               .range = {0, 1e21},
               .length = 2,
               .when = {"waveform", {"pulse"}},
               .required = true,
               .help = "The pulse covers these frequencies, and leaves no charge behind."},
          }};
}

Section monitor_section() {
  const Condition line{"kind", {"line"}};
  return {
      .key = "monitor",
      .label = "Monitors",
      .most_items = 256,
      .parameters = {
          {.key = "kind",
           .label = "Kind",
           .type = Type::choice,
           .initial = "probe",
           .choices = {"probe", "line", "cross_section"},
           .help =
               "The field at a point over time; its phasor along a line; or all objects' cross sections."},
          {.key = "name",
           .label = "Name",
           .type = Type::name,
           .initial = "monitor",
           .required = true,
           .help = "Names its CSV file, and its group in data.h5."},
          required_point("position", "Position", {0, 0, 0}, {"kind", {"probe"}}, "Where the probe is."),
          required_point("from", "From", {0, 0, -0.01}, line, "The line's first point."),
          required_point("to", "To", {0, 0, 0.01}, line, "The line's last point."),
          {.key = "points",
           .label = "Points",
           .type = Type::integer,
           .initial = 51.0,
           .range = {1, 1e5},
           .when = line,
           .help = "How many evenly spaced points."},
          {.key = "frequencies",
           .label = "Frequencies",
           .type = Type::numbers,
           .initial = Numbers{2e9},
           .unit = "Hz",
           .range = {1e-3, 1e21},
           .length = 0,
           .when = {"kind", {"line", "cross_section"}},
           .required = true,
           .help = "Results are for a steady source of the same amplitude at each of these."},
      }};
}

Section view_section() {
  return {.key = "view",
          .label = "Slice",
          .live = true,
          .parameters = {
              {.key = "component",
               .label = "Component",
               .type = Type::choice,
               .initial = "e_abs",
               .choices = {"ex", "ey", "ez", "hx", "hy", "hz", "e_abs", "h_abs", "permittivity"},
               .help = "What the slice shows."},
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
               .help = "Where along that axis, as a share of the size."},
              {.key = "scale",
               .label = "Scale",
               .type = Type::choice,
               .initial = "linear",
               .choices = {"linear", "db"},
               .help = "Linear, or the top 60 dB of the magnitude."},
              {.key = "range",
               .label = "Range",
               .initial = 0.0,
               .range = {0, 1e30},
               .help = "The value at the top of the colour bar. 0 follows the field."},
              {.key = "steps_per_second",
               .label = "Pace",
               .type = Type::integer,
               .initial = 0.0,
               .unit = "steps/s",
               .range = {0, 1e7},
               .help = "Slows the window down enough to watch. 0 is full speed."},
          }};
}

}  // namespace

std::vector<Section> sections() {
  return {view_section(),   grid_section(),   time_section(),   material_section(),
          object_section(), source_section(), monitor_section()};
}

}  // namespace warpglass::fdtd
