#pragma once

#include "compute/cloth/setup/layout.hpp"

namespace warpglass::cloth {

/// The quadratic bending model (Bergou and others, 2006) of a triangle that is flat at rest. A dihedral angle
/// is then close to Σ weight · position along the normal. Applying that to all three axes gives a constant
/// Hessian, which Newton's method uses in place of the true one.
struct FlatPlate {
  std::array<int, 6> nodes{};
  std::array<Vec3, 6> weights;  ///< Each node's weights in the three dihedral angles.
  Matrix3 coupling;
};

struct RestElements {
  std::vector<ShellTriangle> triangles;
  std::vector<std::array<ShellTriangle, 2>> shrinking_triangles;  ///< As in Elements.
  std::vector<Hinge> hinges;
  std::vector<int> hinge_materials;
  std::vector<HingeSides> hinge_sides;
  std::vector<FlatPlate> flat_plates;
  std::vector<CurvedPlate> curved_plates;
  std::vector<Tetrahedron> tetrahedra;
  Groups force_slots;
};

RestElements make_elements(const ClothSpec& spec, const MeshLayout& layout);

}  // namespace warpglass::cloth
