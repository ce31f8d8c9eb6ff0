#pragma once

#include <cstdint>

namespace warpglass::raytracer {

enum class Integrator : std::uint8_t { path, whitted, normals };

}  // namespace warpglass::raytracer
