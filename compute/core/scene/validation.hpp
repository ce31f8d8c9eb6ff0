#pragma once

#include <vector>

#include "compute/core/files/input_files.hpp"
#include "compute/core/scene/scene.hpp"

namespace warpglass {

/// Checks each value against its declaration, then the scene as a whole. Returns warnings.
/// Throws InputError with the first 20 wrong values, or with the first conflict between values.
std::vector<Diagnostic> validate(const Scene& scene);

/// Only the first of those checks, which reads no file.
std::vector<Diagnostic> validate_values(const Scene& scene);

/// The paths that a scene's keys give, in the keys' order. A key that gives none has an empty one.
std::vector<std::string> files_named_by(const Scene& scene);

/// The files that a scene names, and those that they name in turn. It validates the scene.
InputFiles files_read_by(const Scene& scene);

}  // namespace warpglass
