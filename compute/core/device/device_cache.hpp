#pragma once

// What has been measured on this computer's devices, kept under $XDG_CACHE_HOME/warpglass. A file that is
// missing or damaged counts as empty.

#include <filesystem>
#include <optional>
#include <vector>

#include "compute/core/device/launch_shapes.hpp"
#include "compute/core/timing/limits.hpp"

namespace warpglass {

std::optional<Limits> recall_limits(Backend backend);
LaunchShapes::Preferences recall_shapes(Backend backend);
std::vector<double> recall_tracing_cost();

// These replace the device's cache entry, and return its file. They throw RunError if it cannot be written.
std::filesystem::path remember_limits(const Limits& limits);
std::filesystem::path remember_shapes(Backend backend, const LaunchShapes::Preferences& shapes);
std::filesystem::path remember_tracing_cost(const std::vector<double>& seconds);

}  // namespace warpglass
