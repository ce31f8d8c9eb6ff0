#pragma once

// Reads the tables that name a voxel model's labels.

#include <string>
#include <vector>

#include "compute/core/errors.hpp"

namespace warpglass::fdtd {

struct LabelRow {
  int label = 0;
  std::string name;
  Diagnostic where;  ///< The row's location for messages, without a cause.
};

struct LabelTable {
  std::vector<LabelRow> rows;
  /// Whether the heading put the labels or the names in columns other than the default ones.
  bool heading_chose_column = false;
};

/// Reads a CSV file, or the Virtual Population's list of labels, colours and names. Throws InputError.
LabelTable read_label_table(const std::string& path);

/// Parses text such as "1=skin_dry, 2=fat". Throws InputError.
std::vector<LabelRow> parse_label_list(std::string text, const Diagnostic& where);

}  // namespace warpglass::fdtd
