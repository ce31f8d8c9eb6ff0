#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compute/core/vec.hpp"

namespace warpglass {

/// An array for data.h5, in row-major order.
struct Dataset {
  std::string path;
  std::string units;
  std::vector<std::size_t> shape;
  std::variant<std::vector<float>, std::vector<double>, std::vector<std::int32_t>, std::vector<std::int64_t>>
      values;
};

/// An array where the simulation keeps it, on its back end. The memory lasts as long as the simulation, and
/// the values are current until that goes on.
struct ArrayView {
  std::string path;
  std::variant<const float*, const double*, const std::int32_t*> data;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;  ///< In elements.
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

/// On a group of data.h5, which is made if need be.
struct Attribute {
  std::string group;
  std::string name;
  std::variant<std::string, std::int64_t, double, std::vector<std::int64_t>, std::vector<double>> value;
};

/// NAME.vti, for ParaView: parts of datasets, on one regular grid.
struct Volume {
  struct Array {
    std::string name;
    std::string dataset;    ///< Its path.
    std::size_t first = 0;  ///< From here it is indexed [x][y][z][component].
    int components = 1;
  };

  std::string name;
  Vec3d origin;  ///< Of the first point, or of the first cell's low corner.
  Vec3d spacing;
  Vec3i counts;
  bool of_cells = false;
  std::vector<Array> arrays;
};

/// A result in a text format of its own.
struct TextResult {
  std::string file_name;
  std::string text;
};

/// A file that may be too large to hold. It can be written only while its simulation lives, and has not moved
/// on.
struct StreamedResult {
  std::string file_name;
  std::function<void(std::ostream&)> write;
};

/// NAME.exr: datasets of floats or counts, each indexed [row][column][channel], as one picture. A 64-bit
/// count takes two channels, its low half first.
struct LinearImage {
  struct Layer {
    std::string dataset;  ///< Its path.
    std::vector<std::string> channels;
  };

  std::string name;
  std::vector<Layer> layers;
  bool on_request = false;  ///< Then it is not written beside data.h5.
};

struct Results {
  std::vector<Dataset> datasets;
  std::vector<Table> tables;
  std::vector<Attribute> attributes;
  std::vector<Volume> volumes;
  std::vector<TextResult> texts;
  std::vector<LinearImage> images;
  std::vector<StreamedResult> streams;
};

/// A file's name or, with an `ending`, the names of a sequence: `name`, four digits or more, and the ending.
struct FilePattern {
  std::string name;
  std::string ending;

  bool matches(std::string_view file) const;

  /// Such as "mesh-####.obj".
  std::string text() const { return ending.empty() ? name : name + "####" + ending; }
};

bool matches_any(const std::vector<FilePattern>& patterns, std::string_view file);

/// The files that a scene's Results become, beside data.h5.
struct ResultFiles {
  std::vector<FilePattern> tables;
  std::vector<FilePattern> companions;  ///< Its texts, streams, volumes and images.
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
  bool polar = false;  ///< Then x is in degrees, clockwise from the top, and the values are in decibels.
};

}  // namespace warpglass
