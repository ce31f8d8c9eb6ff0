#pragma once

// The Yee scheme (1966). H is stored times the impedance of vacuum, so that both fields are in V/m, and a
// curl on cubic cells is a plain difference of neighbours.

#include <array>
#include <cstdint>

#include "compute/fdtd/grid/grid.hpp"

namespace warpglass::fdtd {

/// The material properties of one edge.
struct Medium {
  double permittivity = 1;  ///< The relative permittivity.
  double conductivity = 0;
  bool conductor = false;  ///< A perfect electric conductor (PEC).
};

/// E ← keep E + gain curl H
struct alignas(8) EdgeUpdate {
  float keep = 0;
  float gain = 0;
};

/// The coefficients of Ampère's law, with the loss taken at the half step.
inline EdgeUpdate edge_update(const Medium& medium, const Grid& grid) {
  if (medium.conductor) {
    return {};
  }
  const double loss = 0.5 * medium.conductivity * grid.time_step / vacuum_permittivity;
  const double inertia = medium.permittivity + loss;
  return {static_cast<float>((medium.permittivity - loss) / inertia),
          static_cast<float>(light_speed * grid.time_step / (grid.cell * inertia))};
}

/// A node's index into the table of distinct triples of media on its three edges.
using MaterialIndex = std::uint16_t;

WG_HOST_DEVICE inline float advance_h(float h, float curl_e, float courant) {
  return h - courant * curl_e;
}

WG_HOST_DEVICE inline float advance_e(float e, float curl_h, const EdgeUpdate& update) {
  return update.keep * e + update.gain * curl_h;
}

/// The axes that follow one in the cycle x, y, z.
WG_HOST_DEVICE constexpr int next_axis(int axis) {
  return axis == 2 ? 0 : axis + 1;
}

WG_HOST_DEVICE constexpr int last_axis(int axis) {
  return axis == 0 ? 2 : axis - 1;
}

}  // namespace warpglass::fdtd
