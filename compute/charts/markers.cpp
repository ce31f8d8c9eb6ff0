#include "compute/charts/markers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <complex>

#include "compute/core/units/expression.hpp"

namespace warpglass {
namespace {

/// A value on an axis, with the prefix that suits it: 0.045 GHz is "45 MHz".
std::string axis_text(double value, const std::string& label, int digits) {
  const std::string unit = unit_in_label(label);
  const units::Quantity scale = units::declared_unit(unit);
  const std::string base = units::unit_text(scale.dimension);
  const bool has_prefix = !base.empty() && unit.ends_with(base);
  return units::quantity_text(has_prefix ? value * scale.value : value, has_prefix ? base : unit, digits);
}

std::vector<double> magnitudes(const Series& series) {
  std::vector<double> sizes(series.values.size());
  std::ranges::transform(series.values, series.imaginary, sizes.begin(),
                         [](double re, double im) { return std::hypot(re, im); });
  return sizes;
}

std::string value_text(const Plot& plot, const Series& series, CurvePoint point) {
  if (!plot.smith) {
    return axis_text(point.y, plot.y_label,
                     3 + static_cast<int>(!unit_in_label(plot.y_label).starts_with("dB")));
  }
  const std::complex reflection(Curve(plot.x_of(series), series.values).at(point.x),
                                Curve(plot.x_of(series), series.imaginary).at(point.x));
  const std::complex impedance = plot.reference_resistance * (1.0 + reflection) / (1.0 - reflection);
  return units::impedance_text(impedance.real(), impedance.imag());
}

std::optional<Marker> bandwidth(const Plot& plot, const Curve& curve) {
  const std::string unit = unit_in_label(plot.y_label);
  const bool is_match = plot.smith || plot.y_label.starts_with("|S11|");
  const CurvePoint extreme = is_match ? curve.minimum() : curve.maximum();

  double level = extreme.y / std::sqrt(2);
  if (is_match) {
    level = plot.smith ? std::pow(10, matched_decibels / 20) : matched_decibels;
  } else if (unit.starts_with("dB")) {
    level = extreme.y - 10 * std::log10(2);
  } else if (unit.starts_with('W') || unit == "m²" || unit == "J") {
    level = extreme.y / 2;
  }
  const auto band = curve.crossings(extreme.x, level);
  if (!band) {
    return std::nullopt;
  }
  const auto [low, high] = *band;
  return Marker{{{low, level}, {high, level}},
                fmt::format("{} wide at {}", axis_text(high - low, plot.x_label, 3),
                            axis_text(0.5 * (low + high), plot.x_label, 4))};
}

}  // namespace

std::optional<Marker> find_marker(const Plot& plot, const Series& series, MarkerKind kind, double low,
                                  double high) {
  const Curve curve(plot.x_of(series), plot.smith ? magnitudes(series) : series.values, low, high);
  if (kind == MarkerKind::none || curve.is_empty()) {
    return std::nullopt;
  }
  if (kind == MarkerKind::bandwidth) {
    return bandwidth(plot, curve);
  }
  const CurvePoint point = kind == MarkerKind::minimum ? curve.minimum() : curve.maximum();
  return Marker{
      {point}, fmt::format("{} at {}", value_text(plot, series, point), axis_text(point.x, plot.x_label, 4))};
}

std::string reading_at(const Plot& plot, double x) {
  std::string text = axis_text(x, plot.x_label, 5);
  for (const Series& series : plot.series) {
    const std::vector<double>& places = plot.x_of(series);
    const Curve curve(places, series.values);
    if (!curve.is_empty() && x >= std::ranges::min(places) && x <= std::ranges::max(places)) {
      text += fmt::format(";  {}: {}", series.name, value_text(plot, series, {x, curve.at(x)}));
    }
  }
  return text;
}

}  // namespace warpglass
