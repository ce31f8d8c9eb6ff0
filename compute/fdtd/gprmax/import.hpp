#pragma once

#include "compute/core/scene/scene.hpp"

namespace warpglass::fdtd {

/// A gprMax model as a scene, in its own coordinates. Throws InputError, which names each command that is not
/// supported. Python is never run.
Scene import_gprmax(const std::string& path);

}  // namespace warpglass::fdtd
