#pragma once

#include <string>

#include "compute/lab/report.hpp"

namespace warpglass::lab {

/// One page with no scripts, which needs no other file.
std::string report_to_html(const Report& report);

// Parts of it, in the HTML that Qt's rich text can show too.

std::string list_html(const std::vector<std::string>& items);

/// What a variant is, how it was checked, its times, and its findings.
std::string variant_html(const Variant& variant, const Report& report);

}  // namespace warpglass::lab
