#pragma once

#include <map>

#include "compute/fdtd/modes/port_mode.hpp"
#include "compute/fdtd/solver/field_storage.hpp"

namespace warpglass::fdtd {

/// The mode ports' modes, by their sources' indices.
using PortModes = std::map<int, PortMode>;

/// Solves the modes, and fits the model's pulses to what is at its sheets. All ranks must call it. Throws
/// InputError.
PortModes prepare_sheets(const Scene& scene, FieldModel& model, const FieldStorage& storage);

std::vector<Diagnostic> check_sheets(const Scene& scene, const FieldModel& model, const PortModes& modes);

}  // namespace warpglass::fdtd
