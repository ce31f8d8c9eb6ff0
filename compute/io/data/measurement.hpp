#pragma once

#include <variant>

#include "compute/core/run/results.hpp"
#include "compute/io/data/touchstone.hpp"

namespace warpglass {

/// Whether a file's name is that of a Touchstone file or a table.
bool is_measurement_file(const std::string& path);

/// Data from another program or an instrument, to lay over plots.
class Measurement {
 public:
  /// Reads a Touchstone file, or a table with a column for x. Throws InputError.
  explicit Measurement(const std::string& path);

  const std::string& path() const { return path_; }

  /// Its curves in a plot's units, each with its own x. Empty if it has none of the plot's kind. Throws
  /// InputError if its x has no unit, and the plot's range does not tell which is meant.
  std::vector<Series> curves_for(const Plot& plot) const;

 private:
  std::string path_;
  std::variant<Network, Table> data_;
};

}  // namespace warpglass
