#pragma once

#include "compute/core/scene/parameter.hpp"

namespace warpglass::cloth {

Section material_section();
Section body_section();
Section seam_section();
Section pin_section();
Section collider_section();

}  // namespace warpglass::cloth
