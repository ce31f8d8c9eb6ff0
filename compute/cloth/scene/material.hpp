#pragma once

#include "compute/cloth/physics/element_material.hpp"
#include "compute/core/scene/scene.hpp"

namespace warpglass::cloth {

struct Material {
  ElementMaterial element_material;
  Matrix3 rigidity;  ///< The bending stiffness, from curvatures (warp, weft, twist) to moments in N m.
  double density = 0;
  double thickness = 0;
  double modulus = 0;  ///< The larger Young's modulus.
  double damping = 0;  ///< The Kelvin–Voigt retardation time.
  float friction = 0;
  Vec3 color;
  double stripes = 0;
};

Material read_material(const Entry& entry);

}  // namespace warpglass::cloth
