#pragma once

#include "compute/charts/svg.hpp"
#include "compute/core/run/results.hpp"

namespace warpglass {

/// Draws any plot that is not polar, as SVG. A curve breaks where a value is missing.
std::string line_chart(const Plot& plot, const ChartStyle& style);

}  // namespace warpglass
