#pragma once

#include "compute/fdtd/solver/field_storage.hpp"

namespace warpglass::fdtd {

/// Warnings about what the sampled grid made of the model: ports that touch nothing or are shorted, sources
/// inside metal, and objects that cover nothing. All ranks must call it.
std::vector<Diagnostic> check_connections(const Scene& scene, const FieldModel& model,
                                          const FieldStorage& storage);

}  // namespace warpglass::fdtd
