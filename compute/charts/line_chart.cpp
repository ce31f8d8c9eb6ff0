#include "compute/charts/line_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compute/charts/axes.hpp"
#include "compute/core/graphics/color.hpp"

namespace warpglass {
namespace {

/// An axis range that holds the values with a margin. It has some width even if they are all equal.
std::pair<double, double> range_around(const std::vector<double>& values, bool logarithmic) {
  double minimum = NAN;
  double maximum = NAN;
  for (const double value : values) {
    minimum = std::fmin(minimum, value);
    maximum = std::fmax(maximum, value);
  }
  if (!std::isfinite(maximum - minimum)) {
    return {1, 10};
  }
  const double margin = std::max({0.05 * (maximum - minimum), 1e-6 * std::abs(maximum),
                                  maximum == minimum && maximum == 0 ? 1 : 1e-300});
  return logarithmic ? std::pair{minimum / 1.3, maximum * 1.3}
                     : std::pair{minimum - margin, maximum + margin};
}

}  // namespace

std::string line_chart(const Plot& plot, const ChartStyle& style) {
  constexpr std::size_t max_named = 24;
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
    if (plot.series.size() > 1 && s < max_named) {
      legend.emplace_back(plot.series[s].name, series_color(s));
    }
  }
  return svg.finish(style.width, svg.legend(legend, Axes::legend_top, style), plot.y_label);
}

}  // namespace warpglass
