#pragma once

#include <QSize>

#include "compute/core/run/presentation.hpp"
#include "widgets/plots/curve_drawing.hpp"

namespace warpglass {

struct FieldOptions {
  AxisLimits x = automaticLimits;
  AxisLimits y = automaticLimits;
  AxisLimits colors = automaticLimits;
  bool inDecibels = false;
  bool hasScaleBar = true;
};

/// Draws a field with its axes and its colour bar, on a canvas that has drawn nothing else.
void drawField(QCustomPlot& canvas, const FieldMap& field, const FieldOptions& options, const PlotLook& look);

/// Lays a canvas out at a size, with margins that give its two axes one scale.
void keepToScale(QCustomPlot& canvas, QSize size);

}  // namespace warpglass
