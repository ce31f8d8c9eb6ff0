#pragma once

// Polar plots and Smith charts. Both are drawn about the origin with a radius of 1, on hidden axes.

#include <QPointF>

#include "compute/core/run/results.hpp"
#include "widgets/plots/plot_look.hpp"

namespace warpglass {

class RoundPlot {
 public:
  /// A polar plot shows the 40 dB below its peak, or `decibels` where those are finite.
  explicit RoundPlot(const Plot& plot, std::pair<double, double> decibels = {qQNaN(), qQNaN()});

  static bool suits(const Plot& plot) { return plot.polar || plot.smith; }

  /// Where a curve's sample goes.
  QPointF place(const Series& series, std::size_t index) const;
  /// The same between samples.
  QPointF placeAt(const Series& series, double x) const;

  void drawGrid(QCustomPlot& canvas, const PlotLook& look) const;

  /// Keeps the circle round. Call it whenever the canvas has been laid out.
  static void fit(QCustomPlot& canvas);

 private:
  QPointF polarPlace(double degrees, double value) const;

  const Plot& plot_;
  double top_;
  double bottom_;
};

}  // namespace warpglass
