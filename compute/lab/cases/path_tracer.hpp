#pragma once

#include "compute/lab/measure/comparison.hpp"

namespace warpglass::lab::path_tracer {

void measure(Workbench& bench, Case& into);

}  // namespace warpglass::lab::path_tracer
