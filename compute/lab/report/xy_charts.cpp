// The charts with two axes: the roofline and the sweep.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compute/charts/axes.hpp"
#include "compute/core/graphics/color.hpp"
#include "compute/core/text.hpp"
#include "compute/core/timing/roofline.hpp"
#include "compute/lab/report/charts.hpp"

namespace warpglass::lab {
namespace {

std::string rate_text(double flops_per_second) {
  return with_prefix(flops_per_second, "FLOP/s");
}

}  // namespace

std::vector<RooflinePoint> roofline_points(const std::vector<const VariantResult*>& variants,
                                           Backend hardware) {
  std::vector<RooflinePoint> points;
  for (const VariantResult* variant : variants) {
    for (const StageTiming& stage : variant->frame.stages) {
      if (variant->hardware == hardware && variant->has_time() &&
          (stage.flops > 0 || (variants.size() == 1 && stage.bytes > 0))) {
        points.push_back(
            {variants.size() == 1 ? stage.name : variant->short_name + ": " + stage.name, stage});
      }
    }
  }
  return points;
}

std::string roofline_chart(const std::vector<RooflinePoint>& points, const Limits& limits,
                           const ChartStyle& style) {
  std::vector<StageTiming> stages(points.size());
  std::transform(points.begin(), points.end(), stages.begin(),
                 [](const RooflinePoint& point) { return point.stage; });
  const RooflineRange range = roofline_range(stages, limits);
  const Axes axes({range.min_intensity, range.max_intensity}, {range.min_rate, range.max_rate}, style);
  Svg svg;
  axes.draw(svg, "Roofline of " + limits.device, "Flops a byte", rate_text, style);

  for (const Roof& roof : roofs(limits)) {
    const double start = std::max(range.min_intensity, range.min_rate / roof.bandwidth);
    const double corner = roof.flop_rate / roof.bandwidth;
    const double level = axes.y(roof.flop_rate);
    svg.line(axes.x(start), axes.y(start * roof.bandwidth), axes.x(corner), level, style.muted, 1.5,
             !roof.is_main);
    svg.line(axes.x(corner), level, axes.x.to, level, style.muted, 1.5, !roof.is_main);
  }
  svg.text(axes.x.to - 4, axes.y(limits.float_rate) - 8, "float", style.muted, "end");
  svg.text(axes.x.to - 4, axes.y(limits.double_rate) + 8, "double", style.muted, "end");
  const double labelled = 0.2 * limits.double_rate / limits.cache_bandwidth;
  svg.text(axes.x(labelled) - 6, axes.y(labelled * limits.cache_bandwidth) - 6, "L2", style.muted, "end");
  svg.text(axes.x(labelled) + 8, axes.y(labelled * limits.memory_bandwidth) + 8, "memory", style.muted);

  Legend legend;
  for (const RooflinePoint& point : points) {
    const RooflinePosition at = place(point.stage, limits);
    legend.emplace_back(point.name + ", " + at.text() + (at.intensity > 0 ? "" : " (no flops, so no dot)"),
                        series_color(legend.size()));
    if (at.intensity > 0) {
      svg.dot(axes.x(at.intensity), axes.y(at.flop_rate), legend.back().second);
    }
  }
  return svg.finish(style.width, svg.legend(legend, Axes::legend_top, style), "Roofline");
}

std::string sweep_chart(const SizeSweep& sweep, const ChartStyle& style) {
  const Plot& plot = sweep.plot;
  std::vector<double> times;
  for (const Series& series : plot.series) {
    times.insert(times.end(), series.values.begin(), series.values.end());
  }
  const auto [minimum, maximum] = std::minmax_element(times.begin(), times.end());
  const Axes axes({plot.x.front(), plot.x.back()}, {*minimum / 2, *maximum * 2}, style);
  Svg svg;
  axes.draw(svg, sweep.title, plot.x_label, duration_text, style);

  Legend legend;
  for (std::size_t s = 0; s < plot.series.size(); ++s) {
    const std::vector<double>& values = plot.series[s].values;
    const std::string color = series_color(s);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t previous = i > 0 ? i - 1 : 0;
      svg.line(axes.x(plot.x[previous]), axes.y(values[previous]), axes.x(plot.x[i]), axes.y(values[i]),
               color, 2);
      svg.dot(axes.x(plot.x[i]), axes.y(values[i]), color);
    }
    const double from = sweep.wins_from.at(s);
    if (from > 0) {
      svg.line(axes.x(from), Axes::top, axes.x(from), Axes::bottom, color, 1.5, true);
    }
    legend.emplace_back(plot.series[s].name + (from > 0 ? fmt::format(", wins from {:.0f}", from) : ""),
                        color);
  }
  return svg.finish(style.width, svg.legend(legend, Axes::legend_top, style), sweep.title);
}

}  // namespace warpglass::lab
