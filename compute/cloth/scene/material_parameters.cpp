#include <array>
#include <cmath>
#include <map>

#include "compute/cloth/scene/part_parameters.hpp"

namespace warpglass::cloth {
namespace {

/// A plain-woven fabric from the tensile tests of Penava, Šimić-Penava and Knezić (2014), as C-IPC (Li,
/// Kaufman and Jiang, 2021) tabulates them.
struct Fabric {
  const char* kind;
  double density;
  double thickness;
  double warp_modulus;
  double weft_modulus;
  double bias_modulus;  ///< Young's modulus at 45° to the threads.
  double poisson_ratio;
  double strain_limit;

  /// The default of one of a material's keys, or nothing if the tests did not measure it.
  std::optional<Value> constant(const std::string& key) const {
    const auto rounded = [](double value) {
      const double unit = std::pow(10, 2 - std::floor(std::log10(value)));
      return unit >= 1 ? std::round(value * unit) / unit : std::round(value * unit) * std::round(1 / unit);
    };
    // Orthotropic elasticity gives the shear modulus. Bending is estimated, as a plate's of the bias modulus.
    const double shear = 1 / (4 / bias_modulus - (1 - 2 * poisson_ratio) / warp_modulus - 1 / weft_modulus);
    const double rigidity =
        rounded(bias_modulus * std::pow(thickness, 3) / (12 * (1 - poisson_ratio * poisson_ratio)));
    const std::map<std::string, Value> constants{{"density", density},
                                                 {"thickness", thickness},
                                                 {"youngs_modulus", warp_modulus},
                                                 {"weft_modulus", weft_modulus},
                                                 {"shear_modulus", rounded(shear)},
                                                 {"poisson_ratio", poisson_ratio},
                                                 {"bending_rigidity", Numbers{rigidity, rigidity}},
                                                 {"strain_limit", strain_limit}};
    return constants.contains(key) ? std::optional(constants.at(key)) : std::nullopt;
  }
};

constexpr std::array fabrics{Fabric{"cotton", 472.6, 0.318e-3, 32.559e6, 12.436e6, 0.821e6, 0.243, 0.0608},
                             Fabric{"wool", 413.4, 0.568e-3, 21.860e6, 8.149e6, 0.170e6, 0.277, 0.085},
                             Fabric{"wool_lycra", 543.3, 0.328e-3, 0.250e6, 0.851e6, 0.076e6, 0.071, 0.134},
                             Fabric{"polyester", 653.2, 0.252e-3, 5.152e6, 11.674e6, 0.478e6, 0.381, 0.0646}};

/// Declares each measured constant again for each fabric, with that fabric's value as its default.
void add_fabric_defaults(Section& section) {
  std::vector<Parameter> all;
  for (Parameter parameter : section.parameters) {
    if (!fabrics[0].constant(parameter.key)) {
      all.push_back(parameter);
      continue;
    }
    if (parameter.when.key.empty()) {
      parameter.when = {"kind", {"isotropic", "woven"}};
    }
    all.push_back(parameter);
    for (const Fabric& fabric : fabrics) {
      parameter.when = {"kind", {fabric.kind}};
      parameter.initial = fabric.constant(parameter.key).value_or(parameter.initial);
      all.push_back(parameter);
    }
  }
  section.parameters = std::move(all);
}

}  // namespace

Section material_section() {
  const Condition woven{"kind", {"woven"}};
  Section section{
      .key = "material",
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
           .choices = {"isotropic", "woven", "cotton", "wool", "wool_lycra", "polyester"},
           .help = "A woven shell has its own stiffness along the warp, along the weft and in shear. The "
                   "rest are measured woven fabrics, which set the defaults below."},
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
          {.key = "damping",
           .label = "Damping",
           .initial = 0.0,
           .unit = "s",
           .range = {0, 10},
           .help = "Viscosity over stiffness. A vibration at ω gets a damping ratio of this times ω / 2, and "
                   "rigid motion none."},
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
  add_fabric_defaults(section);
  return section;
}

}  // namespace warpglass::cloth
