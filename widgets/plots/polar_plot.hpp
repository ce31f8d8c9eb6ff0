#pragma once

#include <QPalette>

#include "compute/core/run/results.hpp"

class QCustomPlot;

namespace warpglass {

/// Draws the top 40 dB of the curves, on rings and spokes, into an empty plot whose axes are hidden.
void drawPolarPlot(QCustomPlot& plot, const Plot& data, const QPalette& colors);

/// Keeps the plot circular. Call it whenever the plot has been laid out.
void keepPolarPlotRound(QCustomPlot& plot);

}  // namespace warpglass
