#include "compute/core/text.hpp"
#include "compute/fdtd/materials/metals.hpp"
#include "compute/fdtd/materials/tissues.hpp"
#include "compute/fdtd/scene/parameters.hpp"

namespace warpglass::fdtd {
namespace {

/// Choices ignore letter case, so IT'IS's Muscle and Fat cannot be told from Gabriel's here.
std::vector<std::string> tissue_choices() {
  std::vector<std::string> names = with_tissues({"none"});
  std::erase_if(names, [](const std::string& name) {
    return name != lower_case(name) && find_tissue(lower_case(name)) != nullptr;
  });
  return names;
}

std::vector<std::string> metals_and_vacuum() {
  std::vector<std::string> names{"pec", "vacuum"};
  for (const Metal& metal : metals) {
    names.emplace_back(metal.name);
  }
  return names;
}

}  // namespace

Section material_section() {
  const Condition own{"tissue", {"none"}};
  const auto poles = [&](const char* key, const char* label, std::vector<std::string> units,
                         const char* help) {
    return Parameter{.key = key,
                     .label = label,
                     .type = Type::rows,
                     .initial = Numbers{},
                     .range = {0, 1e21},
                     .length = static_cast<int>(units.size()),
                     .when = own,
                     .help = help,
                     .column_units = std::move(units)};
  };
  return {
      .key = "material",
      .label = "Materials",
      .max_items = 1000,
      .parameters = {
          {.key = "name",
           .label = "Name",
           .type = Type::name,
           .initial = "material",
           .required = true,
           .help = "What objects call it."},
          {.key = "tissue",
           .label = "Tissue",
           .type = Type::choice,
           .initial = "none",
           .choices = tissue_choices(),
           .help = std::string(
                       "Fitted to Debye poles over the scene's band. Objects may also name one directly. ") +
                   which_fat_is_which + " Here, choose Fat (Average Infiltrated) for that."},
          {.key = "permittivity",
           .label = "Permittivity",
           .type = Type::tensor,
           .initial = 1.0,
           .range = {1, 1e8},
           .length = 9,
           .when = own,
           .help = "Relative to vacuum. With poles, it is the value far above their frequencies."},
          {.key = "conductivity",
           .label = "Conductivity",
           .type = Type::tensor,
           .initial = 0.0,
           .unit = "S/m",
           .range = {0, 1e12},
           .length = 9,
           .when = own,
           .help = "The same at all frequencies."},
          {.key = "loss_tangent",
           .label = "Loss tangent",
           .initial = 0.0,
           .range = {0, 1},
           .when = own,
           .help = "Held over the scene's band, at whose middle the permittivity is as given."},
          {.key = "permeability",
           .label = "Permeability",
           .type = Type::tensor,
           .initial = 1.0,
           .range = {1, 1e8},
           .when = own,
           .help = "Relative to vacuum."},
          {.key = "magnetic_loss",
           .label = "Magnetic loss",
           .initial = 0.0,
           .unit = "Ω/m",
           .range = {0, 1e18},
           .when = own,
           .help = "What conductivity is to E, for H."},
          poles("debye", "Debye poles", {"", "s"},
                "For each pole, its rise in permittivity and its relaxation time in s."),
          poles("drude", "Drude poles", {"Hz", "Hz"},
                "For each pole, its plasma frequency and its collision frequency, both in Hz and not rad/s."),
          poles("lorentz", "Lorentz poles", {"", "Hz", "Hz"},
                "For each pole, its rise in permittivity, its frequency in Hz and its line's full width in "
                "Hz."),
          {.key = "density",
           .label = "Density",
           .initial = 0.0,
           .unit = "kg/m³",
           .range = {0, 1e6},
           .help = "For SAR. With 0, a tissue has its typical density, and anything else counts as air."},
      }};
}

Section object_section() {
  const Condition cornered{"shape", {"box", "plate"}};
  const Condition ended{"shape", {"cylinder", "wire"}};
  const Condition mesh{"shape", {"mesh"}};
  const Condition voxels{"shape", {"voxels"}};
  return {
      .key = "object",
      .label = "Objects",
      .max_items = 50'000,
      .parameters = {
          {.key = "shape",
           .label = "Shape",
           .type = Type::choice,
           .initial = "sphere",
           .choices = {"sphere", "box", "cylinder", "wire", "plate", "mesh", "voxels"},
           .help = "Where objects overlap, the later one wins. A wire moves to the nearest nodes, and a "
                   "plate is a flat metal sheet."},
          required_point("center", "Centre", {0, 0, 0}, {"shape", {"sphere"}}, "The sphere's centre."),
          point_parameter(
              "center", "Centre", {0, 0, 0},
              "The model's middle. It moves by up to half a cell, so that its corner is on a node.", voxels),
          required_point("from", "From", {0, 0, -0.01}, ended, "The middle of one end."),
          required_point("to", "To", {0, 0, 0.01}, ended, "The middle of the other end."),
          {.key = "radius",
           .label = "Radius",
           .initial = 0.02,
           .unit = "m",
           .range = any_length,
           .when = {"shape", {"sphere", "cylinder"}},
           .required = true,
           .help = "The sphere's or the cylinder's radius."},
          {.key = "radius",
           .label = "Radius",
           .initial = 0.0,
           .unit = "m",
           .range = any_length_or_none,
           .when = {"shape", {"wire"}},
           .help =
               "With 0, it is about a fifth of a uniform cell, or on a graded grid a 400th of the shortest "
               "wavelength."},
          required_point("min", "Low corner", {-0.01, -0.01, -0.01}, {"shape", {"box"}},
                         "The corner with the lowest coordinates."),
          required_point("min", "Low corner", {-0.01, -0.01, 0.01}, {"shape", {"plate"}},
                         "The same. It agrees with the high corner along the plate's normal."),
          required_point("max", "High corner", {0.01, 0.01, 0.01}, cornered,
                         "The corner with the highest coordinates."),
          {.key = "file",
           .label = "File",
           .type = Type::file,
           .initial = "",
           .when = {"shape", {"mesh", "voxels"}},
           .required = true,
           .help = "A closed STL or OBJ mesh; or labels in HDF5, .npy or a raw file, indexed [x][y][z]."},
          {.key = "scale",
           .label = "Scale",
           .initial = 1.0,
           .unit = "m",
           .range = any_length,
           .when = mesh,
           .help = "The file's unit of length: 0.001 for millimetres."},
          {.key = "rotate",
           .label = "Rotate",
           .type = Type::numbers,
           .initial = Numbers{0, 0, 0},
           .unit = "°",
           .range = {-360, 360},
           .when = mesh,
           .help = "About x, then y, then z, through the file's origin."},
          point_parameter("translate", "Move", {0, 0, 0}, "Where the file's origin goes.", mesh),
          {.key = "voxel",
           .label = "Voxel",
           .type = Type::tensor,
           .initial = 0.002,
           .unit = "m",
           .range = any_length,
           .when = voxels,
           .required = true,
           .help = "A voxel's sides. They need not be the grid's."},
          {.key = "materials",
           .label = "Materials",
           .type = Type::text,
           .initial = "",
           .refers_to = "material",
           .when = voxels,
           .help = "As in 1=skin_dry, 2=fat, 3=none. Label 0, unless it is named, and negative labels leave "
                   "what was there."},
          {.key = "table",
           .label = "Table",
           .type = Type::file,
           .initial = "",
           .when = voxels,
           .help = "The same from a CSV file: a label and a material on each row. If any name is the IT'IS "
                   "database's alone, such as Skin, then Fat is the database's too."},
          {.key = "dataset",
           .label = "Dataset",
           .type = Type::text,
           .initial = "",
           .when = voxels,
           .help = "For an HDF5 file that has more than one volume."},
          {.key = "dimensions",
           .label = "Raw size",
           .type = Type::integers,
           .initial = Numbers{0, 0, 0},
           .range = {0, 1e6},
           .when = voxels,
           .help = "A raw file's voxels along x, y and z."},
          {.key = "type",
           .label = "Raw type",
           .type = Type::choice,
           .initial = "uint8",
           .choices = {"uint8", "uint16", "uint32"},
           .when = voxels,
           .help = "A raw file's labels, little-endian."},
          {.key = "order",
           .label = "Raw order",
           .type = Type::choice,
           .initial = "x_fastest",
           .choices = {"x_fastest", "z_fastest"},
           .when = voxels,
           .help = "Most body models have x fastest. NumPy's tofile of [x][y][z] has z."},
          {.key = "material",
           .label = "Material",
           .type = Type::reference,
           .initial = "pec",
           .choices = with_tissues(metals_and_vacuum()),
           .refers_to = "material",
           .when = {"shape", {"sphere", "box", "cylinder", "wire", "plate", "mesh"}},
           .required = true,
           .help = std::string("What it is made of: a material, a metal, a tissue, vacuum, or pec, the "
                               "perfect conductor. ") +
                   which_fat_is_which},
          {.key = "average",
           .label = "Average",
           .type = Type::flag,
           .initial = true,
           .help = "Whether the cells that its surface cuts are resolved. Otherwise it is a staircase."},
      }};
}

}  // namespace warpglass::fdtd
