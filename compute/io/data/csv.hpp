#pragma once

#include <string>
#include <vector>

#include "compute/core/run/results.hpp"
#include "compute/core/timing/timeline.hpp"

namespace warpglass {

/// Text as one RFC 4180 field, which a spreadsheet will not take for a formula.
std::string csv_field(std::string_view text);

std::string to_csv(const Table& table);
/// A curve with x values of its own gets a column for them.
std::string to_csv(const Plot& plot);
std::string to_csv(const std::vector<FrameTiming>& frames);

/// Reads the numbers in a table from another program, whatever its separator and decimal mark. The columns
/// get their names and units from its heading, if it has one. Throws InputError.
Table read_csv_numbers(const std::string& path, int fewest_columns = 2);
/// The same for a file that may have a second table below the first, under a heading that repeats one of its
/// own.
std::vector<Table> read_csv_blocks(const std::string& path);

}  // namespace warpglass
