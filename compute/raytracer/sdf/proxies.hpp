#pragma once

#include "compute/raytracer/sdf/field.hpp"
#include "compute/raytracer/sdf/march.hpp"

namespace warpglass::raytracer {

struct FieldProxy {
  ProxySphere sphere;
  double area = 0;  ///< An estimate of the surface in it.
};

/// Up to 32 spheres in world space that cover a field's surface, or none if it has no end.
std::vector<FieldProxy> find_proxies(const BoundField& field, const FieldFrame& frame);

}  // namespace warpglass::raytracer
