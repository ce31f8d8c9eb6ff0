#pragma once

#include <cstdint>

#include "compute/core/symmetric3.hpp"

namespace warpglass::cloth {

enum class SolidLaw : std::uint8_t { neo_hookean, corotational };

/// A material, as the elements use it.
struct Substance {
  Symmetric3 stretching;  ///< From a shell's strains (warp, weft, shear) to its tensions, in N/m.
  float thickness = 0;
  float strain_limit = 0;  ///< 0 for none.
  bool is_woven = false;
  SolidLaw law = SolidLaw::neo_hookean;
  float mu = 0;  ///< A solid's Lamé constants.
  float lambda = 0;
};

/// What the colours and the exports show of an element.
struct Intensity {
  float strain = 0;  ///< The principal one that is largest in size.
  float stress = 0;  ///< Von Mises.
};

}  // namespace warpglass::cloth
