#pragma once

#include "compute/charts/svg.hpp"

namespace warpglass {

/// Each entry's name and colour.
using Legend = std::vector<std::pair<std::string, std::string>>;

/// A chart's two axes, with their grid and labels. They start logarithmic.
struct Axes {
  static constexpr double left = 84;
  static constexpr double top = 26;
  static constexpr double bottom = 220;
  static constexpr double legend_top = bottom + 38;

  Scale x;
  Scale y;

  Axes(std::pair<double, double> x_range, std::pair<double, double> y_range, const ChartStyle& style);

  void draw(Svg& svg, const std::string& title, const std::string& x_label, std::string (*y_text)(double),
            const ChartStyle& style) const;
};

}  // namespace warpglass
