#pragma once

#include "compute/cloth/solver/world.hpp"

namespace warpglass::cloth {

WG_HOST_DEVICE inline MembraneElement membrane_of(const Elements& elements, int index, const Vec3d* places,
                                                  bool is_damped = false) {
  const ShellTriangle rest = elements.triangles[index];
  const Vec3d first = places[rest.corners.x];
  return {rest,
          elements.element_materials[rest.element_material],
          elements.membrane_states[index],
          places[rest.corners.y] - first,
          places[rest.corners.z] - first,
          is_damped ? elements.previous_strains + index : nullptr};
}

WG_HOST_DEVICE inline SolidElement solid_of(const Elements& elements, int index, const Vec3d* places,
                                            bool is_damped = false) {
  const Tetrahedron rest = elements.tetrahedra[index];
  return {rest, elements.element_materials[rest.element_material], places,
          is_damped ? elements.previous_solid_strains + index : nullptr};
}

}  // namespace warpglass::cloth
