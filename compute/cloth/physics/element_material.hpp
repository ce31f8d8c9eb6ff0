#pragma once

#include <cstdint>

#include "compute/core/math/symmetric3.hpp"

namespace warpglass::cloth {

enum class SolidLaw : std::uint8_t { neo_hookean, corotational };

/// A material's constants, as the finite elements use them.
struct ElementMaterial {
  /// The membrane stiffness, from strains (warp, weft, shear) to tensions in N/m.
  Symmetric3 stretching;
  float thickness = 0;
  float strain_limit = 0;  ///< The largest tensile strain, or 0 for no limit.
  bool is_woven = false;
  SolidLaw law = SolidLaw::neo_hookean;
  float mu = 0;  ///< A solid's Lamé constants.
  float lambda = 0;
  /// Kelvin–Voigt damping: the retardation time over the substep. The stress of a substep's change in strain
  /// is added this many times.
  float viscosity = 0;
};

/// An element's strain and stress, for colours and exports.
struct StrainAndStress {
  float strain = 0;  ///< The principal strain of largest magnitude.
  float stress = 0;  ///< The von Mises stress.
};

}  // namespace warpglass::cloth
