#pragma once

#include <string>
#include <vector>

#include "compute/core/run/results.hpp"
#include "compute/core/timing/timeline.hpp"

namespace warpglass {

/// Text as one RFC 4180 field, which a spreadsheet will not take for a formula.
std::string csv_field(std::string_view text);

std::string to_csv(const Table& table);
std::string to_csv(const Plot& plot);
std::string to_csv(const std::vector<FrameTiming>& frames);

}  // namespace warpglass
