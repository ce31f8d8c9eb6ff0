#pragma once

#include <optional>

#include "compute/core/scene/scene.hpp"
#include "compute/lab/kernel/kernel_file.hpp"

namespace warpglass::lab {

/// Reads an [[argument]] or a [[constant]]. A key that it leaves out keeps its `inferred` value or, without
/// one, takes its default. Throws InputError.
Argument read_argument(const Entry& entry, const Sides& size, const std::optional<Argument>& inferred);

}  // namespace warpglass::lab
