#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace warpglass {

/// An array for data.h5, in row-major order.
struct Dataset {
  std::string path;
  std::string units;
  std::vector<std::size_t> shape;
  std::variant<std::vector<float>, std::vector<double>, std::vector<std::int32_t>> values;
};

struct Column {
  std::string name;
  std::string units;
  std::vector<double> values;
};

/// A monitor's output: NAME.csv, and the group /NAME in data.h5 with a dataset for each column.
struct Table {
  std::string name;
  std::vector<Column> columns;
};

struct Results {
  std::vector<Dataset> datasets;
  std::vector<Table> tables;
};

struct Series {
  std::string name;
  std::vector<double> values;
};

/// Curves that share their x values.
struct Plot {
  std::string x_label;
  std::string y_label;
  bool log_x = false;
  bool log_y = false;
  std::vector<double> x;
  std::vector<Series> series;
};

}  // namespace warpglass
