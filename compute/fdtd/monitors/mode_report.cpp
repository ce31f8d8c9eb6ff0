#include "compute/fdtd/monitors/mode_report.hpp"

#include <fmt/format.h>

#include "compute/fdtd/results/network_plots.hpp"

namespace warpglass::fdtd {
namespace {

Table table_of(const PortMode& mode) {
  const auto [low, high] = mode.band();
  const int count = low == high ? 1 : 41;
  Table table{
      "",
      {{"frequency_hz", "Hz"}, {"effective_index", "1"}, {"impedance_ohm", "ohm"}, {"loss_db_m", "dB/m"}}};
  for (int i = 0; i < count; ++i) {
    const double frequency = std::lerp(low, high, i / max(count - 1.0, 1.0));
    const PortMode::Solution own = mode.at(frequency);
    const double loss = std::abs(own.index.imag()) < 1e-12 ? 0 : -20 / std::log(10.0) * own.wavenumber.imag();
    const std::array row{frequency, own.index.real(), own.impedance.real(), loss};
    for (std::size_t column = 0; column < row.size(); ++column) {
      table.columns[column].values.push_back(row.at(column));
    }
  }
  return table;
}

}  // namespace

std::vector<std::string> ModeReport::plot_titles() const {
  std::vector<std::string> titles;
  for (const auto& [source, mode] : modes_) {
    std::ranges::move(mode_titles(model_.port_number(source)), std::back_inserter(titles));
  }
  return titles;
}

Plot ModeReport::plot(std::size_t index) {
  const std::size_t each = mode_titles(0).size();
  return mode_plot(
      columns_of(table_of(std::next(modes_.begin(), static_cast<std::ptrdiff_t>(index / each))->second)),
      index % each);
}

void ModeReport::add_results(Results& results) {
  for (const auto& [source, mode] : modes_) {
    const std::string group = fmt::format("/_modes/port{}", model_.port_number(source));
    for (const Column& column : table_of(mode).columns) {
      results.datasets.push_back(
          {group + "/" + column.name, column.units, {column.values.size()}, column.values});
    }
    results.attributes.push_back({group, "impedance", mode.is_line() ? "power-current" : "wave"});

    const SheetGrid& sheet = mode.section().sheet();
    std::vector<float> field;
    for (const std::complex<double> value :
         mode.on_sheet(mode.e_basis().expand(mode.at(0.5 * (mode.band()[0] + mode.band()[1])).e))) {
      field.push_back(static_cast<float>(value.real()));
    }
    results.datasets.push_back(
        {group + "/e_transverse",
         "V/m",
         {2, static_cast<std::size_t>(sheet.nodes(0)), static_cast<std::size_t>(sheet.nodes(1))},
         std::move(field)});
    for (const int direction : {0, 1}) {
      const int axis = sheet.across(direction);
      std::vector<double> positions(sheet.nodes(direction));
      for (int node = 0; node < sheet.nodes(direction); ++node) {
        positions[node] = sheet.model.lines[axis].position(sheet.box.low[axis] + node);
      }
      results.datasets.push_back(
          {fmt::format("{}/{}_m", group, "xyz"[axis]), "m", {positions.size()}, positions});
    }
  }
}

}  // namespace warpglass::fdtd
