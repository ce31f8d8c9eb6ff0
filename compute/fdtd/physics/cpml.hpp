#pragma once

// The convolutional perfectly matched layer (CPML) of Roden and Gedney (2000), with s = 1 + σ / (α + iωε₀).
// The convolution is integrated by the trapezoidal rule, which keeps the coordinate stretch purely imaginary,
// as in the theory.

#include <array>
#include <optional>
#include <vector>

#include "compute/fdtd/grid/grid.hpp"
#include "compute/fdtd/physics/pack.hpp"

namespace warpglass::fdtd {

/// Advances the recursive convolution of a derivative normal to the PML. Returns ψ, which is added to that
/// derivative.
template <class T>
WG_INLINE T convolve(T& memory, const std::type_identity_t<T>& derivative,
                     const std::type_identity_t<T>& decay, const std::type_identity_t<T>& weight) {
  const T fresh = weight * derivative;
  const T psi = memory + fresh;
  memory = multiply_add(decay, psi, fresh);
  return psi;
}

/// The PML at both ends of one axis, for E or for H. Its auxiliary ψ fields are stored for PML cells alone.
struct PmlLayers {
  int low_end = 0;
  int high_start = 0;
  Vec3i sides;  ///< The shape of the ψ arrays: the grid's, with this axis cut down to the PML.
  const float* decay = nullptr;
  const float* weight = nullptr;
  /// Two ψ arrays, for the derivatives of the next and the last axis's components.
  float* memory = nullptr;
  std::ptrdiff_t shift = 0;  ///< How far the next sweep of tiles moves them.
  /// The factor for differences along this axis, at every node: the unit cell over their span. Null for
  /// cubes.
  const float* scale = nullptr;

  WG_HOST_DEVICE bool hold(int place) const { return place < low_end || place >= high_start; }
  WG_HOST_DEVICE std::size_t volume() const { return static_cast<std::size_t>(sides.x) * sides.y * sides.z; }

  WG_HOST_DEVICE std::size_t index(Vec3i node, int axis) const {
    node[axis] -= node[axis] < low_end ? 0 : high_start - low_end;
    return (static_cast<std::size_t>(node.x) * sides.y + node.y) * sides.z + node.z;
  }
};

/// A PML without its arrays. Along z its bounds are rounded outward to multiples of `pack` cells.
PmlLayers pml_shape(const Grid& grid, int axis, int pack = cells_per_thread);

/// A value that varies as a power of the depth in the PML.
struct PmlRamp {
  double minimum = 0;
  double maximum = 0;
  int order = 0;
  bool is_reversed = false;  ///< Whether the maximum is at the interface, rather than at the wall.

  double at(double depth) const {
    return std::lerp(minimum, maximum, std::pow(is_reversed ? 1 - depth : depth, order));
  }
};

/// The coordinate stretch κ + σ / (α + iωε₀), with σ and α in S/m. A negative maximum of σ is the optimum.
struct PmlStretch {
  PmlRamp alpha;
  PmlRamp kappa;
  PmlRamp sigma;
};

/// The polynomial conductivity grading of one axis's PML.
struct PmlGrading {
  int order = 3;
  /// The refractive index inside the PML times its cells' size, at the low and at the high end, in metres.
  std::array<double, 2> optical_cell{1, 1};
  /// The complex frequency shift (CFS). Lower frequencies are not absorbed, so static fields do not drift.
  double shift_frequency = 0;
  std::optional<PmlStretch> stretch;  ///< It replaces the order and the shift.

  /// σ dt / ε₀ at a position along the axis, in cells.
  double loss(const Grid& grid, int axis, double place) const;

  /// The real part of the stretch there.
  double kappa(const Grid& grid, int axis, double place) const;
};

struct PmlProfile {
  std::vector<float> decay;
  std::vector<float> weight;
};

/// The PML's coefficients at `offset` cells past each node: 0 for E, and 0.5 for H.
PmlProfile pml_profile(const Grid& grid, int axis, double offset, const PmlGrading& grading);

}  // namespace warpglass::fdtd
