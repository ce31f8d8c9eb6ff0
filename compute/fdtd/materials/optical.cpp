#include "compute/fdtd/materials/optical.hpp"

#include <algorithm>
#include <array>

#include "compute/core/math/vec.hpp"

namespace warpglass::fdtd {
namespace {

double sellmeier_term(double strength, double resonance, double micrometres) {
  return strength / (1 - square(resonance / micrometres));
}

/// H. H. Li, J. Phys. Chem. Ref. Data 9, 561 (1980), at 293 K.
double silicon(double micrometres) {
  return 11.6517 + 1.0300 / square(micrometres);
}

/// Fused silica: I. H. Malitson, J. Opt. Soc. Am. 55, 1205 (1965).
double silica(double micrometres) {
  return 1 + sellmeier_term(0.6961663, 0.0684043, micrometres) +
         sellmeier_term(0.4079426, 0.1162414, micrometres) + sellmeier_term(0.8974794, 9.896161, micrometres);
}

/// Stoichiometric films: K. Luke and others, Opt. Lett. 40, 4823 (2015).
double silicon_nitride(double micrometres) {
  return 1 + sellmeier_term(3.0249, 0.1353406, micrometres) + sellmeier_term(40314, 1239.842, micrometres);
}

constexpr std::array<OpticalMaterial, 3> all_optical{{{"silicon", 1.2, 14, silicon},
                                                      {"silica", 0.21, 6.7, silica},
                                                      {"silicon_nitride", 0.31, 5.5, silicon_nitride}}};

}  // namespace

std::span<const OpticalMaterial> optical_materials() {
  return all_optical;
}

const OpticalMaterial* find_optical_material(std::string_view name) {
  const auto* found =
      std::ranges::find_if(all_optical, [&](const OpticalMaterial& each) { return each.name == name; });
  return found != all_optical.end() ? found : nullptr;
}

}  // namespace warpglass::fdtd
