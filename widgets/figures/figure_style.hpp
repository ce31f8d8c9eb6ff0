#pragma once

#include "compute/charts/markers.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass {

/// The declaration of a figure's settings, which gives its form, its checks and its keys for --set. A style
/// is a Scene of this type.
const SimulationType& figureType();

/// The choice of lines.marker that stands for a kind of marker.
std::string figureMarkerName(MarkerKind kind);

/// The value of a limit that follows the data.
inline constexpr double automaticLimit = 1e300;

}  // namespace warpglass
