#pragma once

#include "compute/fdtd/cpml.hpp"
#include "compute/fdtd/materials.hpp"

namespace warpglass::fdtd {

/// Suits each wall's layers to what lies in them.
std::array<Grading, 3> choose_gradings(const Model& model, const MaterialGrid& sampled,
                                       const Planes& owned = {}, Ranks& ranks = Ranks::alone());

/// Whether a plane wave meets an object in the layers that it leaves by, and so has to fade there.
bool fades_along(const Model& model, const Source& wave, int axis);

/// What is left of the wave at each half cell along an axis. The scattered field obeys the layers' equations
/// only if the incident one does too.
std::vector<float> fading(const Model& model, const Source& wave, int axis, const Grading& grading);

}  // namespace warpglass::fdtd
