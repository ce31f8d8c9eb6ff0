#pragma once

#include <string>

#include "compute/lab/report/report.hpp"

namespace warpglass::lab {

/// One page with no scripts, which needs no other file.
std::string report_to_html(const Report& report);

// Parts of that page, in the subset of HTML that Qt's rich text can show.

std::string list_html(const std::vector<std::string>& items);

/// What a variant is, how it was checked, its times, and its findings.
std::string variant_html(const VariantResult& variant, const Report& report);

}  // namespace warpglass::lab
