#pragma once

// What a stored run has to show. Nothing here needs a simulation to run.

#include <functional>
#include <optional>

#include "compute/core/design/shapes.hpp"
#include "compute/core/run/results.hpp"

namespace warpglass {

/// The arrays of a data.h5, which are read when they are asked for. Reading throws InputError.
class StoredData {
 public:
  using Shape = std::vector<std::size_t>;

  virtual ~StoredData() = default;

  /// The paths of all the datasets.
  virtual std::vector<std::string> paths() const = 0;
  /// Empty if there is no such dataset.
  virtual Shape shape(const std::string& path) const = 0;
  virtual std::string units(const std::string& path) const = 0;
  /// A block of a dataset, in row-major order.
  virtual std::vector<double> read(const std::string& path, const Shape& first,
                                   const Shape& counts) const = 0;
  /// A numeric attribute of a group, or nothing.
  virtual std::vector<double> attribute(const std::string& group, const std::string& name) const = 0;

  bool has(const std::string& path) const { return !shape(path).empty(); }
  /// A whole dataset.
  std::vector<double> values(const std::string& path) const {
    return read(path, Shape(shape(path).size()), shape(path));
  }
};

/// Values on a rectilinear grid of cells.
struct FieldMap {
  std::string x_label;
  std::string y_label;
  std::string label;  ///< The quantity and its unit.
  std::string caption;
  std::vector<double> x;  ///< The cells' edges, which rise.
  std::vector<double> y;
  std::vector<double> values;  ///< Row by row, from the lowest y.
  bool is_to_scale = true;     ///< Whether the two axes have one unit.
  bool y_points_down = false;
};

struct StoredPlot {
  std::string title;
  std::function<Plot()> read;
};

struct StoredField {
  std::string title;
  /// A volume's slice across an axis, at a fraction of its size. A flat field ignores both.
  std::function<FieldMap(int axis, double position)> read;
  bool is_volume = false;
};

/// A number that people quote, such as a resonant frequency.
struct KeyFigure {
  std::string name;
  std::string text;
};

struct Presentation {
  std::vector<StoredPlot> plots;
  std::vector<StoredField> fields;
  std::function<std::vector<KeyFigure>()> key_figures = [] { return std::vector<KeyFigure>(); };
  /// Results to draw among the scene's shapes, which fill `bounds`.
  std::function<std::vector<SceneShape>(const Bounds<double>& bounds)> shapes = [](const Bounds<double>&) {
    return std::vector<SceneShape>();
  };
};

}  // namespace warpglass
