#pragma once

#include "compute/core/capabilities/design.hpp"

namespace warpglass::cloth {

/// The shapes of a cloth scene at its start, and how the window edits them.
const Design& design();

/// Whether the scene has a pin that `pin_vertex` made for this vertex.
bool has_own_pin(const Scene& scene, int vertex);

/// Takes a vertex out of the pins that list it.
void unpin_vertex(Scene& scene, int vertex);

/// Adds a pin that brings a vertex straight to `shift` from its start by `time`, and then holds it there.
void pin_vertex(Scene& scene, int vertex, double time, Vec3d shift);

}  // namespace warpglass::cloth
