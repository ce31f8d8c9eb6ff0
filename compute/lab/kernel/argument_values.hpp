#pragma once

// The values in a kernel's arguments, as bytes in main memory.

#include <span>

#include "compute/lab/kernel/kernel_file.hpp"
#include "compute/lab/report/report.hpp"

namespace warpglass::lab {

using Bytes = std::vector<std::byte>;

/// A buffer's contents before a launch, or a scalar. The same seed gives the same values.
Bytes initial_values(const Argument& argument, std::uint64_t seed);

/// How an output differs from what was expected, or nothing if it does not. A NaN always differs.
std::optional<std::string> difference(const Argument& argument, std::span<const std::byte> actual,
                                      std::span<const std::byte> expected, double tolerance);

Picture picture_of(const Argument& argument, std::span<const std::byte> values, std::int64_t width);

}  // namespace warpglass::lab
