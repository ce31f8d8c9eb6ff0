#pragma once

#include <string>

#include "tests/support/scenes.hpp"

namespace warpglass::test {

/// The definition of a scene's count, in GMP's floats with bits to spare. The view must not be turned or
/// stretched. Whole columns and rows are pixels' centres.
std::int64_t exact_count(const Scene& scene, double column, double row);

/// Expects `exact_count` at 99.5% of the pixels, in float and in double, and no two wrong ones side by side.
/// A pixel whose count changes when it moves by a thousandth is left out. The picture must have some detail.
void expect_exact_counts(const Scene& scene, Backend backend);

/// Zooms in on ever finer detail until the radius is 10 to the given power.
Scene dive(Scene scene, int exponent);

}  // namespace warpglass::test
