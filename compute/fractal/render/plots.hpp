#pragma once

#include "compute/core/run/results.hpp"
#include "compute/fractal/render/count_store.hpp"

namespace warpglass::fractal {

/// The fraction of pixels that have not escaped, by iteration. Where it flattens, a higher limit would not
/// change the picture.
Plot survival_plot(Queue& queue, const CountStore& store, int width, int height, std::int64_t limit);

Plot middle_row_plot(const CountStore& store, int width, int height);

}  // namespace warpglass::fractal
