#pragma once

namespace warpglass::cloth {

struct Material;
struct Mesh;

/// Adds one triangle's share of Kirchhoff plate bending to its own and its neighbours' vertices.
///
/// The triangle's curvature is a shape operator built from the jumps of the surface's slope across its three
/// edges (Oñate and Zárate, 2000). For a sheet that is flat at rest and hardly stretches, those jumps are
/// linear in the positions, as in Bergou and others (2006), so the stiffness is constant and the same for x,
/// y and z.
void add_bending(Mesh& mesh, int triangle, const Material& material);

}  // namespace warpglass::cloth
