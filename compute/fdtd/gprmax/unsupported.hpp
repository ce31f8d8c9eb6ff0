#pragma once

#include <optional>
#include <string>

namespace warpglass::fdtd::gprmax {

/// Why a command that gprMax knows is refused. Nothing for any other name.
std::optional<std::string> why_unsupported(const std::string& command);

}  // namespace warpglass::fdtd::gprmax
