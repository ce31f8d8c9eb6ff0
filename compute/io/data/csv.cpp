#include "compute/io/data/csv.hpp"

#include <fmt/format.h>

#include <iterator>

namespace warpglass {

std::string csv_field(std::string_view text) {
  std::string field(text);
  if (field.find_first_of("=+-@\t\r") == 0) {
    field.insert(0, "'");
  }
  if (field.find_first_of(",;\"\r\n") == std::string::npos) {
    return field;
  }
  std::string quoted = "\"";
  for (const char letter : field) {
    quoted.append(letter == '"' ? 2 : 1, letter);
  }
  return quoted + '"';
}

std::string to_csv(const Table& table) {
  std::string text;
  const auto end_of = [&](const Column& column) { return &column == &table.columns.back() ? '\n' : ','; };
  for (const Column& column : table.columns) {
    text += csv_field(column.name) + end_of(column);
  }
  std::size_t rows = 0;
  for (const Column& column : table.columns) {
    rows = std::max(rows, column.values.size());
  }
  for (std::size_t row = 0; row < rows; ++row) {
    for (const Column& column : table.columns) {
      if (row < column.values.size()) {
        fmt::format_to(std::back_inserter(text), "{:.12g}", column.values[row]);
      }
      text += end_of(column);
    }
  }
  return text;
}

std::string to_csv(const Plot& plot) {
  Table table{.columns = {{.name = plot.x_label, .values = plot.x}}};
  for (const Series& series : plot.series) {
    if (plot.x_of(series) != plot.x) {
      table.columns.push_back({.name = series.name + ": " + plot.x_label, .values = series.x});
    }
    table.columns.push_back(
        {.name = series.name + ": " + (plot.smith ? "real" : plot.y_label), .values = series.values});
    if (plot.smith) {
      table.columns.push_back({.name = series.name + ": imaginary", .values = series.imaginary});
    }
  }
  return to_csv(table);
}

std::string to_csv(const std::vector<FrameTiming>& frames) {
  std::string text = "frame,stage,milliseconds,bytes,flops\n";
  for (const FrameTiming& frame : frames) {
    for (const StageTiming& stage : frame.stages) {
      fmt::format_to(std::back_inserter(text), "{},{},{:.6g},{:.0f},{:.0f}\n", frame.frame,
                     csv_field(stage.name), stage.milliseconds, stage.bytes, stage.flops);
    }
  }
  return text;
}

}  // namespace warpglass
