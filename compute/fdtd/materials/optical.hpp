#pragma once

#include <span>
#include <string_view>

namespace warpglass::fdtd {

/// A transparent material by its published dispersion formula, at room temperature.
struct OpticalMaterial {
  const char* name;
  double shortest;  ///< The wavelengths that the formula holds for, in µm.
  double longest;
  double (*permittivity)(double micrometres);
};

std::span<const OpticalMaterial> optical_materials();
const OpticalMaterial* find_optical_material(std::string_view name);  ///< Null for an unknown name.

}  // namespace warpglass::fdtd
