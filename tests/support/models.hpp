#pragma once

// Models' files, written by the formats' own rules.

#include <bit>
#include <string>

#include "compute/io/model/model.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {

/// A unit cube's corners are at ±1, and its faces are quads.
inline constexpr auto cube_obj = R"(v -1 -1 -1
v 1 -1 -1
v -1 1 -1
v 1 1 -1
v -1 -1 1
v 1 -1 1
v -1 1 1
v 1 1 1
f 1 5 7 3
f 2 4 8 6
f 1 2 6 5
f 3 7 8 4
f 1 3 4 2
f 5 6 8 7
)";

/// A sphere of radius 1, from an octahedron whose faces are each cut into `cuts`² triangles.
ModelMesh ball_mesh(int cuts);

std::string binary_ply(const ModelMesh& mesh, std::endian order = std::endian::little);
std::string binary_stl(const ModelMesh& mesh);

/// A GLB whose mesh 0 is a square from -1 to 1 in x and y, with a texture upright on it, in material 0.
/// `members` are the JSON's nodes, materials, images and the like.
std::string square_glb(const std::string& members);

/// Writes two by two pixels: red and green above, and blue and a clear white below. Returns the path.
std::string write_quarters_png(const ScratchFolder& folder, const std::string& name);

}  // namespace warpglass::test
