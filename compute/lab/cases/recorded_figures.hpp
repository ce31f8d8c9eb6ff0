#pragma once

// The cases as they were measured on an H100, for a computer that has no GPU.

#include "compute/lab/report/report.hpp"

namespace warpglass::lab {

Limits recorded_limits();

/// Gives a case's CUDA variants, which were skipped, their recorded times and findings, labelled as such.
void add_recorded_figures(Case& measured);

}  // namespace warpglass::lab
