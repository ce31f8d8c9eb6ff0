#pragma once

#include <string>
#include <string_view>

#include "compute/core/errors.hpp"
#include "compute/lab/report/report.hpp"

namespace warpglass::lab {

inline constexpr int report_format = 1;

/// Sources, pictures and spans are bulky, and only the window needs them back.
enum class Detail : bool { figures, everything };

/// The report as JSON: indented for `figures`, and on one line for `everything`.
std::string report_to_json(const Report& report, Detail detail);

/// Parses a report. It needs only each case's and each variant's name, and `median_ms`. Throws InputError,
/// naming `source`.
Report report_from_json(std::string_view text, const std::string& source);
Report load_report(const std::string& path);

/// Text as a JSON string, quoted and escaped.
std::string json_string(const std::string& text);

/// {"cpu": …, "cuda": …}, with null for a device that is not there.
std::string limits_to_json(const std::vector<Limits>& limits);

}  // namespace warpglass::lab
