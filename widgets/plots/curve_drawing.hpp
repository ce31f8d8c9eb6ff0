#pragma once

#include "compute/charts/markers.hpp"
#include "widgets/plots/plot_look.hpp"

namespace warpglass {

/// An axis's ends. One that is NaN follows the data.
using AxisLimits = std::pair<double, double>;
inline constexpr AxisLimits automaticLimits{std::numeric_limits<double>::quiet_NaN(),
                                            std::numeric_limits<double>::quiet_NaN()};

struct CurveStyle {
  enum class Line : std::uint8_t { solid, dashed, dotted, dash_dot, points, hidden };

  QColor color;  ///< If it is invalid, the curve's place chooses one.
  Line line = Line::solid;
};

struct CurveOptions {
  AxisLimits x = automaticLimits;
  AxisLimits y = automaticLimits;
  MarkerKind marker = MarkerKind::none;
  std::vector<CurveStyle> styles;  ///< Those of the first curves.
};

/// Whether a plot has one frequency, and is therefore drawn as a bar for each curve.
bool isBarChart(const Plot& plot);

/// Replaces what a canvas shows with a plot of any kind. A marker's numbers go into the legend.
void drawCurves(QCustomPlot& canvas, const Plot& plot, const CurveOptions& options, const PlotLook& look);

}  // namespace warpglass
