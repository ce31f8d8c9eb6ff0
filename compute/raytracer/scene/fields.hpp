#pragma once

// Reads a scene's distance fields.

#include "compute/core/scene/scene.hpp"
#include "compute/raytracer/sdf/field.hpp"

namespace warpglass::raytracer {

/// An object's field, with its uniforms' values. Throws InputError.
BoundField field_of(const Scene& scene, const Entry& object);

/// The warnings about an object's field. Throws InputError.
std::vector<Diagnostic> field_notes(const Entry& object);

/// A declaration for each uniform that the scene does not set itself, or none if the field is faulty.
std::vector<Parameter> uniform_parameters(const Entry& object);

}  // namespace warpglass::raytracer
