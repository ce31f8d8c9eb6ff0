#include "compute/charts/line_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compute/charts/axes.hpp"
#include "compute/core/color.hpp"

namespace warpglass {
namespace {

/// With a margin, and some width even if the values are all alike.
std::pair<double, double> range_around(const std::vector<double>& values, bool logarithmic) {
  double least = NAN;
  double most = NAN;
  for (const double value : values) {
    least = std::fmin(least, value);
    most = std::fmax(most, value);
  }
  if (!std::isfinite(most - least)) {
    return {1, 10};
  }
  const double margin =
      std::max({0.05 * (most - least), 1e-6 * std::abs(most), most == least && most == 0 ? 1 : 1e-300});
  return logarithmic ? std::pair{least / 1.3, most * 1.3} : std::pair{least - margin, most + margin};
}

}  // namespace

std::string line_chart(const Plot& plot, const ChartStyle& style) {
  constexpr std::size_t most_named = 24;
  std::vector<double> all;
  for (const Series& series : plot.series) {
    all.insert(all.end(), series.values.begin(), series.values.end());
  }
  Axes axes(range_around(plot.x, plot.log_x), range_around(all, plot.log_y), style);
  axes.x.logarithmic = plot.log_x;
  axes.y.logarithmic = plot.log_y;
  Svg svg;
  axes.draw(
      svg, plot.y_label, plot.x_label, [](double value) { return fmt::format("{:.7g}", value); }, style);

  Legend legend;
  for (std::size_t s = 0; s < plot.series.size(); ++s) {
    const std::vector<double>& values = plot.series[s].values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i > 0 && std::isfinite(values[i - 1] + values[i])) {
        svg.line(axes.x(plot.x[i - 1]), axes.y(values[i - 1]), axes.x(plot.x[i]), axes.y(values[i]),
                 series_color(s), 2);
      }
      if (std::isfinite(values[i])) {
        svg.dot(axes.x(plot.x[i]), axes.y(values[i]), series_color(s));
      }
    }
    if (plot.series.size() > 1 && s < most_named) {
      legend.emplace_back(plot.series[s].name, series_color(s));
    }
  }
  return svg.finish(style.width, svg.legend(legend, Axes::legend_top, style), plot.y_label);
}

}  // namespace warpglass
