#include <fmt/format.h>

#include <algorithm>

#include "compute/lab/measure/pictures.hpp"
#include "compute/lab/report/charts.hpp"

namespace warpglass::lab {

std::string heat_map_chart(const HeatMap& map, const ChartStyle& style) {
  constexpr double top = 62;
  constexpr double cell_height = 24;
  double left = Svg::text_width(map.row_label) + 20;
  for (const std::string& row : map.rows) {
    left = std::min(std::max(left, Svg::text_width(row) + 20), 0.4 * style.width);
  }
  const double cell_width =
      std::min(90.0, (style.width - left - 10) / static_cast<double>(map.columns.size()));
  const double slowest = *std::max_element(map.milliseconds.begin(), map.milliseconds.end());
  double fastest = slowest;
  for (const double time : map.milliseconds) {
    fastest = time > 0 ? std::min(fastest, time) : fastest;
  }

  Svg svg;
  svg.text(10, 11, map.title, style.text);
  svg.text(left + cell_width * static_cast<double>(map.columns.size()) / 2, top - 28, map.column_label,
           style.muted, "middle");
  svg.text(left - 8, top - 10, map.row_label, style.muted, "end");
  for (std::size_t column = 0; column < map.columns.size(); ++column) {
    svg.text(left + cell_width * (static_cast<double>(column) + 0.5), top - 10, map.columns[column],
             style.text, "middle");
  }
  for (std::size_t row = 0; row < map.rows.size(); ++row) {
    const double y = top + cell_height * static_cast<double>(row);
    svg.text(left - 8, y + cell_height / 2, Svg::fitted(map.rows[row], left - 10), style.text, "end");
    for (std::size_t column = 0; column < map.columns.size(); ++column) {
      const double x = left + cell_width * static_cast<double>(column);
      const double time = map.milliseconds[row * map.columns.size() + column];
      if (time == 0) {
        svg.text(x + cell_width / 2, y + cell_height / 2, "–", style.muted, "middle");
        continue;
      }
      // Yellow is the fastest. The colours span a factor of two at least, so that noise does not look like a
      // result.
      const double warmth = 1 - std::log(time / fastest) / std::log(std::max(2.0, slowest / fastest));
      const Rgba color = heat_color(warmth);
      svg.box(x + 1, y + 1, cell_width - 2, cell_height - 2,
              fmt::format("#{:02x}{:02x}{:02x}", color.r, color.g, color.b));
      const std::string label = duration_text(time);
      svg.text(x + cell_width / 2, y + cell_height / 2, Svg::text_width(label) < cell_width ? label : "",
               warmth > 0.5 ? "#000000" : "#ffffff", "middle");
    }
  }
  return svg.finish(style.width, top + cell_height * static_cast<double>(map.rows.size()) + 8, map.title);
}

}  // namespace warpglass::lab
