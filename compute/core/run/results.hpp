#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compute/core/math/vec.hpp"

namespace warpglass {

/// An array for data.h5, in row-major order.
struct Dataset {
  std::string path;
  std::string units;
  std::vector<std::size_t> shape;
  std::variant<std::vector<float>, std::vector<double>, std::vector<std::int32_t>, std::vector<std::int64_t>>
      values;
  bool compresses = false;  ///< Whether its values repeat enough to be worth compressing.
};

/// A view of a simulation's own array, on its back end. The memory lives as long as the simulation, and the
/// values change when it advances.
struct ArrayView {
  std::string path;
  std::variant<const float*, const double*, const std::int32_t*> data;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;  ///< Strides in elements, not bytes.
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

/// An HDF5 attribute on a group of data.h5, which is created if need be.
struct Attribute {
  std::string group;
  std::string name;
  std::variant<std::string, std::int64_t, double, std::vector<std::int64_t>, std::vector<double>> value;
};

/// For ParaView: parts of datasets on one grid, as NAME.vti if it is regular, and otherwise as NAME.vtr.
struct Volume {
  struct Array {
    std::string name;
    std::string dataset;  ///< The dataset's path.
    /// The offset in the dataset from which it is indexed [x][y][z][component].
    std::size_t first = 0;
    int components = 1;
  };

  std::string name;
  Vec3d origin;  ///< The position of the first point, or of the first cell's low corner.
  Vec3d spacing;
  Vec3i counts;
  bool of_cells = false;
  std::vector<Array> arrays;

  /// For a grid that is not regular: the points' or the cells' corners' positions along each axis.
  std::array<std::vector<double>, 3> coordinates;

  bool on_request = false;  ///< Whether it is written only by an export, and not beside data.h5.

  bool is_regular() const { return coordinates[0].empty(); }

  double numbers() const {
    double components = 0;
    for (const Array& array : arrays) {
      components += array.components;
    }
    return components * counts.x * counts.y * counts.z;
  }
};

/// A result in a text format of its own.
struct TextResult {
  std::string file_name;
  std::string text;
};

/// A result that is streamed to its file, since it may be too large to hold. It can be written only while its
/// simulation lives and has not advanced.
struct StreamedResult {
  std::string file_name;
  std::function<void(std::ostream&)> write;
};

/// NAME.exr: datasets of floats or counts, each indexed [row][column][channel], as one picture. A 64-bit
/// count takes two channels, its low half first.
struct LinearImage {
  struct Layer {
    std::string dataset;  ///< The dataset's path.
    std::vector<std::string> channels;
  };

  std::string name;
  std::vector<Layer> layers;
  bool on_request = false;  ///< Whether it is written only by an export, and not beside data.h5.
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
  std::vector<FilePattern> companions;  ///< The files of its texts, streams, volumes and images.
};

struct Series {
  std::string name;
  std::vector<double> values;
  std::vector<double> imaginary;  ///< In a Smith chart, where `values` has the real parts.
  std::vector<double> x;          ///< Its own x values, in place of the plot's. Usually empty.
};

/// Curves on one pair of axes. An axis label ends in its unit, as in "Frequency (GHz)".
struct Plot {
  std::string x_label;
  std::string y_label;
  bool log_x = false;
  bool log_y = false;
  std::vector<double> x;
  std::vector<Series> series;
  /// In a polar plot, x is in degrees clockwise from the top, and the values are in decibels.
  bool polar = false;
  bool smith = false;  ///< In a Smith chart, each value is a reflection coefficient at its x.
  /// For a plot of a port's reflection or impedance, the resistance in Ω that it refers to.
  double reference_resistance = 0;

  const std::vector<double>& x_of(const Series& curve) const { return curve.x.empty() ? x : curve.x; }
};

/// "Frequency (GHz)" gives "GHz".
std::string unit_in_label(const std::string& label);

/// Adds curves from elsewhere to a plot, under the name of where they come from. If they are several, each
/// also keeps its own name. Those with no x of their own take `x`.
void overlay(Plot& plot, std::vector<Series> curves, const std::string& origin,
             const std::vector<double>& x = {});

}  // namespace warpglass
