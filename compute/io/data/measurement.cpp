#include "compute/io/data/measurement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <span>

#include "compute/core/errors.hpp"
#include "compute/core/math/curve.hpp"
#include "compute/core/text.hpp"
#include "compute/core/units/expression.hpp"
#include "compute/io/data/csv.hpp"

namespace warpglass {
namespace {

/// A unit in its usual spelling, whatever an instrument's letter case.
std::string usual_spelling(const std::string& unit) {
  static const std::map<std::string, std::string> spellings{
      {"hz", "Hz"},    {"khz", "kHz"}, {"mhz", "MHz"}, {"ghz", "GHz"}, {"thz", "THz"},
      {"db", "dB"},    {"dbi", "dBi"}, {"ohm", "Ω"},   {"ohms", "Ω"},  {"deg", "°"},
      {"degree", "°"}, {"w", "W"},     {"sec", "s"}};
  const auto found = spellings.find(lower_case(unit));
  return found == spellings.end() ? unit : found->second;
}

/// The factor from one unit to another, or nothing if they measure different things.
std::optional<double> conversion(const std::string& from, const std::string& to) {
  const units::Quantity source = units::declared_unit(usual_spelling(from));
  const units::Quantity target = units::declared_unit(to);
  if (usual_spelling(from) == to) {
    return 1;
  }
  return source.has_units && target.has_units && source.dimension == target.dimension
             ? std::optional(units::snapped(source.value / target.value))
             : std::nullopt;
}

std::vector<Series> network_curves(const Network& network, const Plot& plot) {
  const auto to_plot = conversion("Hz", unit_in_label(plot.x_label));
  const bool is_impedance = unit_in_label(plot.y_label) == "Ω";
  const bool is_transmission = plot.y_label.starts_with("|S21|");
  if (!to_plot || plot.reference_resistance <= 0 || (is_transmission && network.ports < 2) ||
      !(plot.smith || is_impedance || is_transmission || plot.y_label.starts_with("|S11|"))) {
    return {};
  }

  const double resistance = network.resistances.front();
  const std::vector<double> x = scaled(network.frequencies, *to_plot);
  std::vector<Series> curves{
      {.name = is_transmission ? "S21" : (is_impedance ? "resistance" : "S11"), .x = x}};
  if (is_impedance) {
    curves.push_back({.name = "reactance", .x = x});
  }
  // The S-parameters are renormalized to the simulated port's resistance.
  const auto mismatch = [&](int port) {
    const double own = network.resistances.at(port);
    return (plot.reference_resistance - own) / (plot.reference_resistance + own);
  };
  const auto transmission = [&](std::size_t i) {
    const double first = mismatch(0);
    const double second = mismatch(1);
    return network.s(i, 1, 0) * std::sqrt((1 - first * first) * (1 - second * second)) /
           ((1.0 - first * network.s(i, 0, 0)) * (1.0 - second * network.s(i, 1, 1)) -
            first * second * network.s(i, 0, 1) * network.s(i, 1, 0));
  };
  for (std::size_t i = 0; i < x.size(); ++i) {
    const std::complex<double> stored = network.s(i, 0, 0);
    const std::complex reflection = (stored - mismatch(0)) / (1.0 - mismatch(0) * stored);
    if (is_impedance) {
      const std::complex impedance = resistance * (1.0 + stored) / (1.0 - stored);
      curves[0].values.push_back(impedance.real());
      curves[1].values.push_back(impedance.imag());
    } else if (plot.smith) {
      curves[0].values.push_back(reflection.real());
      curves[0].imaginary.push_back(reflection.imag());
    } else {
      curves[0].values.push_back(20 * std::log10(std::abs(is_transmission ? transmission(i) : reflection)));
    }
  }
  return curves;
}

/// For x values with no unit: the one power of 1000 that puts some of them in the plot's range.
std::optional<double> guessed_scale(const std::vector<double>& x, const Plot& plot, const std::string& path) {
  if (plot.x.empty() || x.empty()) {
    return std::nullopt;
  }
  const auto range = std::ranges::minmax(plot.x);
  std::vector<double> scales;
  for (const double scale : {1.0, 1e-3, 1e-6, 1e-9, 1e3, 1e6, 1e9}) {
    const auto inside = std::ranges::count_if(
        x, [&](double each) { return scale * each >= range.min && scale * each <= range.max; });
    const double span = scale * (std::ranges::max(x) - std::ranges::min(x));
    if (inside > 1 && span > 0.01 * (range.max - range.min)) {
      scales.push_back(scale);
    }
  }
  if (scales.size() > 1) {
    throw InputError(
        {path}, "",
        fmt::format("its first column has no unit, and several would fit. Give it a heading, such as \"{}\"",
                    plot.x_label));
  }
  return scales.empty() ? std::nullopt : std::optional(scales.front());
}

/// The table with the magnitudes of S-parameters in decibels.
Table in_decibels(Table table) {
  for (Column& column : table.columns) {
    if (column.units == "mag") {
      column.units = "dB";
      std::ranges::transform(column.values, column.values.begin(),
                             [](double size) { return 20 * std::log10(size); });
    }
  }
  return table;
}

/// The table with the first column in x's unit, if it has one, at the front, and with no row that lacks an x.
Table along_x(Table table, const std::string& x_unit) {
  std::vector<Column>& columns = table.columns;
  const auto x = std::ranges::find_if(
      columns, [&](const Column& each) { return !each.units.empty() && conversion(each.units, x_unit); });
  if (x != columns.end()) {
    std::rotate(columns.begin(), x, x + 1);
  }
  const std::vector<double> places = columns.front().values;
  for (Column& column : columns) {
    std::vector<double> kept;
    for (std::size_t row = 0; row < places.size(); ++row) {
      if (std::isfinite(places[row])) {
        kept.push_back(column.values[row]);
      }
    }
    column.values = std::move(kept);
  }
  return table;
}

std::vector<Series> table_curves(const Table& whole, const Plot& plot, const std::string& path) {
  constexpr std::size_t max_curves = 8;
  const std::string x_unit = unit_in_label(plot.x_label);
  const Table table = along_x(in_decibels(whole), x_unit);
  const Column& along = table.columns.front();
  const auto to_plot = along.units.empty() ? (x_unit.empty() ? 1 : guessed_scale(along.values, plot, path))
                                           : conversion(along.units, x_unit);
  const auto others = std::span(table.columns).subspan(1);
  const bool has_units =
      std::ranges::any_of(others, [](const Column& column) { return !column.units.empty(); });

  std::vector<Series> curves;
  for (const Column& column : to_plot && !plot.smith ? others : others.first(0)) {
    const auto factor = has_units ? conversion(column.units, unit_in_label(plot.y_label)) : 1;
    if (factor && curves.size() < max_curves) {
      curves.push_back(
          {.name = column.name.empty() ? fmt::format("column {}", &column - &along + 1) : column.name,
           .values = scaled(column.values, *factor),
           .x = scaled(along.values, *to_plot)});
    }
  }
  return curves;
}

}  // namespace

bool is_measurement_file(const std::string& path) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  return is_touchstone_file(path) || extension == ".csv" || extension == ".tsv";
}

Measurement::Measurement(const std::string& path) : path_(path) {
  if (is_touchstone_file(path)) {
    data_ = read_touchstone(path);
  } else {
    data_ = read_csv_numbers(path);
  }
}

std::vector<Series> Measurement::curves_for(const Plot& plot) const {
  const auto* network = std::get_if<Network>(&data_);
  return network != nullptr ? network_curves(*network, plot)
                            : table_curves(std::get<Table>(data_), plot, path_);
}

}  // namespace warpglass
