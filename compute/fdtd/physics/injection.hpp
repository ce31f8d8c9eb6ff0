#pragma once

// What plane waves add to the differences that cross their total-field boundaries. The terms are worked out
// ahead, for some time steps at a time, so that an update needs a single load. All is in the storage's axes.

#include "compute/core/math/affine.hpp"
#include "compute/fdtd/sources/incident.hpp"

namespace warpglass::fdtd {

/// The two faces across one axis. A term's index is `first`, plus the node times the strides.
struct FacePair {
  /// For H and for E, each side, and the next and the last axis's component. -1 where the wave has none.
  int first[2][2][2]{};
  /// Along x and y; 0 where the terms are the same all along. Faces across x and y have whole rows along z.
  int strides[2]{};
};

struct WaveBoundary {
  const float* terms = nullptr;  ///< [time step][term], from the current time step on.
  int terms_in_step = 0;
  std::ptrdiff_t imaginary = 0;  ///< With Bloch walls, the offset of the imaginary part's terms.
  Vec3i low;                     ///< As in PlaneWave.
  Vec3i high;
  FacePair faces[3];

  /// Whether a tangential component lies within a face's extent in x and y. Beyond its extent in z, the
  /// stored terms are zeros. `which` is 0 for the next axis's component, and 1 for the last's.
  template <bool electric, int axis>
  WG_INLINE bool is_on_face(Vec3i node, int which) const {
    const int component = (electric ? 3 : 0) + (which == 0 ? next_axis(axis) : last_axis(axis));
    const Vec3i halves = half_cells(component, {});
    const auto is_inside = [&](int along) {
      return along == axis || (node[along] >= low[along] && node[along] + halves[along] <= high[along]);
    };
    return is_inside(0) && is_inside(1);
  }

  /// With `looks_ahead`, a GPU also prefetches the terms of the next x plane.
  template <bool electric, int axis, bool looks_ahead, int N>
  WG_INLINE void add_terms(Vec3i node, int step, Pack<N> (&sums)[2]) const {
    constexpr unsigned lanes = axis == 2 ? N : 1;
    const int low_lane = low[axis] - (electric ? 0 : 1) - node[axis];
    const int high_lane = high[axis] - node[axis];
    const FacePair& pair = faces[axis];
    const auto& firsts = pair.first[electric ? 1 : 0];

    // The loop covers only this thread's sides, so a warp's threads at both ends of a row do not diverge.
    const int end = static_cast<unsigned>(high_lane) < lanes ? 2 : 1;
    WG_ROLLED
    for (int side = static_cast<unsigned>(low_lane) < lanes ? 0 : 1; side < end; ++side) {
      const int offset = step * terms_in_step + node.x * pair.strides[0] + node.y * pair.strides[1] +
                         (axis == 2 ? 0 : node.z);
      Pack<N> added[2];
      WG_EACH
      for (int which = 0; which < 2; ++which) {
        const int first = side == 0 ? firsts[0][which] : firsts[1][which];

        // The first terms are zeros. Loading them in place of none lets both loads overlap.
        const bool has_term = first >= 0 && is_on_face<electric, axis>(node, which);
        const float* term = terms + (has_term ? first + offset : 0);
#ifdef __CUDA_ARCH__
        if (looks_ahead && axis != 0) {
          asm volatile("prefetch.global.L2 [%0];" ::"l"(term + pair.strides[0]));
        }
#endif
        added[which] =
            axis == 2 ? Pack<N>::only(side == 0 ? low_lane : high_lane, *term) : Pack<N>::load(term);
      }
      sums[0] = sums[0] + added[0];
      sums[1] = sums[1] + added[1];
    }
  }
};

struct Injection {
  std::array<WaveBoundary, max_plane_waves> waves{};
  int count = 0;

  /// The nodes that are on no wave's boundary include this box.
  Vec3i quiet_low{-PlaneWave::unbounded, -PlaneWave::unbounded, -PlaneWave::unbounded};
  Vec3i quiet_high{PlaneWave::unbounded, PlaneWave::unbounded, PlaneWave::unbounded};

  /// For a subdomain, where its nodes are in the whole grid. A flat grid's storage has x as its second axis.
  std::array<PlaneRange, 2> planes{};

  WG_INLINE Vec3i global(Vec3i node) const {
    return {planes[0].global(node.x), planes[1].global(node.y), node.z};
  }

  /// Whether a node, and those after it along z up to `length`, are clear of the faces across one axis.
  WG_INLINE bool is_quiet(int axis, Vec3i node, int length = 1) const {
    const int at = global(node)[axis];
    return at >= quiet_low[axis] && at + (axis == 2 ? length - 1 : 0) <= quiet_high[axis];
  }

  /// Adds to the differences along one axis. `step` is relative to the current time step.
  template <bool electric, int axis, bool looks_ahead, int N>
  WG_INLINE void add_terms(Vec3i node, int step, Pack<N> (&differences)[2]) const {
    if (is_quiet(axis, node, N)) {
      return;
    }
    node = global(node);
    // The first wave is apart, so that its members are constants.
    Pack<N> sums[2]{};
    waves[0].template add_terms<electric, axis, looks_ahead>(node, step, sums);
    WG_ROLLED
    for (int i = 1; i < count; ++i) {
      waves[i].template add_terms<electric, axis, looks_ahead>(node, step, sums);
    }
    differences[0] = differences[0] + sums[0];
    differences[1] = differences[1] + sums[1];
  }

  template <bool electric, bool looks_ahead = false, int N>
  WG_INLINE void add_terms(Vec3i node, int step, Pack<N> (&differences)[3][2]) const {
    add_terms<electric, 2, looks_ahead>(node, step, differences[2]);
    add_terms<electric, 1, looks_ahead>(node, step, differences[1]);
    add_terms<electric, 0, looks_ahead>(node, step, differences[0]);
  }

  void add(const WaveBoundary& wave) {
    waves.at(count++) = wave;
    quiet_low = component_max(quiet_low, wave.low + Vec3i{1, 1, 1});
    quiet_high = component_min(quiet_high, wave.high - Vec3i{1, 1, 1});
  }

  void skip(int steps) {
    for (int i = 0; i < count; ++i) {
      waves.at(i).terms += std::ptrdiff_t{steps} * waves.at(i).terms_in_step;
    }
  }

  /// Turns the waves into their imaginary parts.
  void turn_quarter() {
    for (int i = 0; i < count; ++i) {
      waves.at(i).terms += waves.at(i).imaginary;
    }
  }
};

}  // namespace warpglass::fdtd
