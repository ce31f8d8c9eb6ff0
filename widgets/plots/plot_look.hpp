#pragma once

#include <QFont>
#include <QPalette>
#include <QPen>

class QCPAxis;
class QCustomPlot;

namespace warpglass {

/// How a plot is drawn, on the screen or on paper. Lengths are in the plot's pixels.
struct PlotLook {
  QPalette colors;
  QFont font;
  double unit = 1;  ///< The length of a screen's pixel.
  double lineWidth = 1.3;
  bool hasGrid = true;
  bool isForPaper = false;  ///< Whether the axes are a box, in the text's colour.

  QColor ink() const { return colors.color(isForPaper ? QPalette::Text : QPalette::PlaceholderText); }
  QPen gridPen() const { return {colors.color(QPalette::Mid), 0.7 * unit}; }
  int scaled(double pixels) const { return qRound(pixels * unit); }
};

void styleAxis(QCPAxis& axis, const PlotLook& look);

/// Styles the background, the legend and the axes.
void stylePlot(QCustomPlot& plot, const PlotLook& look);

}  // namespace warpglass
