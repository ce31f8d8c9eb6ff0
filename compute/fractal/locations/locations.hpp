#pragma once

// Other programs' location files. A reader throws InputError, and lists what it leaves out in the scene's
// notes. A writer throws InputError for a scene that its format cannot hold.

#include <string>

#include "compute/core/scene/scene.hpp"

namespace warpglass::fractal {

/// Kalles Fraktaler's .kfr files.
Scene read_kfr(const std::string& path);
std::string write_kfr(const Scene& scene);

/// Fraktaler 3's .f3.toml files.
Scene read_f3(const std::string& path);
std::string write_f3(const Scene& scene);

}  // namespace warpglass::fractal
