#pragma once

#include "compute/core/results.hpp"
#include "compute/fractal/count_store.hpp"

namespace warpglass::fractal {

/// Where this curve flattens, a higher iteration limit would no longer change the picture.
Plot survival_plot(Queue& queue, const CountStore& store, int width, int height, std::int64_t limit);

Plot middle_row_plot(const CountStore& store, int width, int height);

}  // namespace warpglass::fractal
