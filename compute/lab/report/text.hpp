#pragma once

#include <string>

#include "compute/lab/report/report.hpp"

namespace warpglass::lab {

/// A device's name, and its measured limits on indented lines.
std::string limits_text(const Limits& limits);

/// A table for each comparison, and then the findings.
std::string case_text(const Case& each, const Report& report);

/// "87.1 µs ±0.4%, 40 samples"
std::string estimate_text(const Estimate& time);

/// "iterate 80.2 µs (45% of float)", for each stage.
std::string stages_text(const VariantResult& variant, const Report& report);

}  // namespace warpglass::lab
