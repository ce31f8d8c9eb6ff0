#pragma once

// The lab's charts as SVG, for the window and the HTML report alike.

#include "compute/charts/svg.hpp"
#include "compute/lab/report/report.hpp"

namespace warpglass::lab {

/// A bar chart's rows start at its top, and are this high.
inline constexpr double bar_row_height = 22;

/// Bars split by stage, with a whisker from the 10th to the 90th percentile and a mark for the baseline.
/// Where the times span too much for a linear axis it is logarithmic, and the stages keep their shares of
/// each bar.
std::string bar_chart(const std::vector<const VariantResult*>& variants, const ChartStyle& style);

struct RooflinePoint {
  std::string name;
  StageTiming stage;
};

/// The roofline points of the variants' stages that ran on a device and have flops. For a single variant,
/// copies count too.
std::vector<RooflinePoint> roofline_points(const std::vector<const VariantResult*>& variants,
                                           Backend hardware);

std::string roofline_chart(const std::vector<RooflinePoint>& points, const Limits& limits,
                           const ChartStyle& style);
std::string sweep_chart(const SizeSweep& sweep, const ChartStyle& style);

std::string heat_map_chart(const HeatMap& map, const ChartStyle& style);

}  // namespace warpglass::lab
