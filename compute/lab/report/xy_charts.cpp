// The charts with two axes: the roofline, the sweep and plain curves.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compute/core/color.hpp"
#include "compute/core/roofline.hpp"
#include "compute/core/text.hpp"
#include "compute/lab/report/charts.hpp"

namespace warpglass::lab {
namespace {

constexpr double left = 84;
constexpr double top = 26;
constexpr double bottom = 220;
constexpr double legend_top = bottom + 38;

using Legend = std::vector<std::pair<std::string, std::string>>;

struct Axes {
  Scale x;
  Scale y;

  Axes(std::pair<double, double> across, std::pair<double, double> up, const ChartStyle& style)
      : x{across.first, across.second, left, style.width - 30, true},
        y{up.first, up.second, bottom, top, true} {}

  void draw(Svg& svg, const std::string& title, const std::string& x_label, std::string (*y_text)(double),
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
};

std::string rate_text(double flops_per_second) {
  return with_prefix(flops_per_second, "FLOP/s");
}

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

std::vector<RooflinePoint> roofline_points(const std::vector<const Variant*>& variants, Backend hardware) {
  std::vector<RooflinePoint> points;
  for (const Variant* variant : variants) {
    for (const StageTiming& stage : variant->frame.stages) {
      if (variant->hardware == hardware && variant->ran() &&
          (stage.flops > 0 || (variants.size() == 1 && stage.bytes > 0))) {
        points.push_back({variants.size() == 1 ? stage.name : variant->rung + ": " + stage.name, stage});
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
  const Axes axes({range.least_intensity, range.most_intensity}, {range.least_rate, range.most_rate}, style);
  Svg svg;
  axes.draw(svg, "Roofline of " + limits.device, "Flops a byte", rate_text, style);

  for (const Roof& roof : roofs(limits)) {
    const double start = std::max(range.least_intensity, range.least_rate / roof.bandwidth);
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
    const Placement at = place(point.stage, limits);
    legend.emplace_back(point.name + ", " + at.text() + (at.intensity > 0 ? "" : " (no flops, so no dot)"),
                        series_color(legend.size()));
    if (at.intensity > 0) {
      svg.dot(axes.x(at.intensity), axes.y(at.flop_rate), legend.back().second);
    }
  }
  return svg.finish(style.width, svg.legend(legend, legend_top, style), "Roofline");
}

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
  return svg.finish(style.width, svg.legend(legend, legend_top, style), plot.y_label);
}

std::string sweep_chart(const Sweep& sweep, const ChartStyle& style) {
  const Plot& plot = sweep.plot;
  std::vector<double> times;
  for (const Series& series : plot.series) {
    times.insert(times.end(), series.values.begin(), series.values.end());
  }
  const auto [least, most] = std::minmax_element(times.begin(), times.end());
  const Axes axes({plot.x.front(), plot.x.back()}, {*least / 2, *most * 2}, style);
  Svg svg;
  axes.draw(svg, sweep.title, plot.x_label, duration_text, style);

  Legend legend;
  for (std::size_t s = 0; s < plot.series.size(); ++s) {
    const std::vector<double>& values = plot.series[s].values;
    const char* color = series_color(s);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t previous = i > 0 ? i - 1 : 0;
      svg.line(axes.x(plot.x[previous]), axes.y(values[previous]), axes.x(plot.x[i]), axes.y(values[i]),
               color, 2);
      svg.dot(axes.x(plot.x[i]), axes.y(values[i]), color);
    }
    const double from = sweep.wins_from.at(s);
    if (from > 0) {
      svg.line(axes.x(from), top, axes.x(from), bottom, color, 1.5, true);
    }
    legend.emplace_back(plot.series[s].name + (from > 0 ? fmt::format(", wins from {:.0f}", from) : ""),
                        color);
  }
  return svg.finish(style.width, svg.legend(legend, legend_top, style), sweep.title);
}

}  // namespace warpglass::lab
