#include "compute/charts/axes.hpp"

#include <fmt/format.h>

namespace warpglass {

Axes::Axes(std::pair<double, double> x_range, std::pair<double, double> y_range, const ChartStyle& style)
    : x{x_range.first, x_range.second, left, style.width - 30, true},
      y{y_range.first, y_range.second, bottom, top, true} {}

void Axes::draw(Svg& svg, const std::string& title, const std::string& x_label, std::string (*y_text)(double),
                const ChartStyle& style) const {
  svg.text(10, 11, Svg::fitted(title, style.width - 14), style.text);
  for (const double tick : x.ticks(60)) {
    svg.line(x(tick), top, x(tick), bottom, style.grid);
    svg.text(x(tick), bottom + 10, fmt::format("{:.10g}", tick), style.muted, "middle");
  }
  for (const double tick : y.ticks(24)) {
    svg.line(x.from, y(tick), x.to, y(tick), style.grid);
    svg.text(left - 6, y(tick), y_text(tick), style.muted, "end");
  }
  svg.text((x.from + x.to) / 2, bottom + 27, x_label, style.muted, "middle");
}

}  // namespace warpglass
