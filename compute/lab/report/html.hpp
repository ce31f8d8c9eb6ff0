#pragma once

#include <string>

#include "compute/lab/report/report.hpp"

namespace warpglass::lab {

/// One page with no scripts, which needs no other file.
std::string report_to_html(const Report& report);

/// A whole page, with the lab's style, around a body that is HTML already.
std::string html_page(std::string_view title, const std::string& body);

// Parts of a page, in the subset of HTML that Qt's rich text can show.

/// An element that holds escaped text, or nothing if there is no text.
std::string html_element(const char* name, std::string_view text);

std::string list_html(const std::vector<std::string>& items);

/// What a variant is, how it was checked, its times, and its findings.
std::string variant_html(const VariantResult& variant, const Report& report);

}  // namespace warpglass::lab
