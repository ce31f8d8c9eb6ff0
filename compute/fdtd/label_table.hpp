#pragma once

// Reads the tables that name a voxel model's labels.

#include <string>
#include <vector>

#include "compute/core/errors.hpp"

namespace warpglass::fdtd {

struct LabelRow {
  int label = 0;
  std::string name;
  Problem where;  ///< Without a cause.
};

struct LabelTable {
  std::vector<LabelRow> rows;
  bool heading_chose_column = false;  ///< It put the labels or the names where they would not be guessed.
};

/// A CSV file, or the Virtual Population's list of labels, colours and names. Throws InputError.
LabelTable read_label_table(const std::string& path);

/// Text such as "1=skin_dry, 2=fat". Throws InputError.
std::vector<LabelRow> parse_label_list(std::string text, const Problem& where);

}  // namespace warpglass::fdtd
