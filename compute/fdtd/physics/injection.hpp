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

  /// `marches` says where the caller goes next: to the next plane along x, or to the next time step.
  template <bool electric, bool marches, int axis, int N>
  WG_INLINE void add_terms(Vec3i node, int step, Pack<N> (&differences)[2]) const {
    WG_EACH
    for (int side = 0; side < 2; ++side) {
      const int lane_on_face = (side == 0 ? low[axis] - (electric ? 0 : 1) : high[axis]) - node[axis];
      if (static_cast<unsigned>(lane_on_face) >= (axis == 2 ? N : 1)) {
        continue;
      }
      const FacePair& pair = faces[axis];
      const int offset = step * terms_in_step + node.x * pair.strides[0] + node.y * pair.strides[1] +
                         (axis == 2 ? 0 : node.z);
      Pack<N> added[2];
      WG_EACH
      for (int which = 0; which < 2; ++which) {
        const int first = pair.first[electric ? 1 : 0][side][which];
        const int component = (electric ? 3 : 0) + (which == 0 ? next_axis(axis) : last_axis(axis));
        const Vec3i halves = half_cells(component, {});
        const auto is_inside = [&](int along) {
          return along == axis || (node[along] >= low[along] && node[along] + halves[along] <= high[along]);
        };

        // The first terms are zeros. Loading them in place of none lets both loads overlap.
        const float* term = terms + (first >= 0 && is_inside(0) && is_inside(1) ? first + offset : 0);
        added[which] = axis == 2 ? Pack<N>::only(lane_on_face, *term) : Pack<N>::load(term);
#ifdef __CUDA_ARCH__
        asm volatile("prefetch.global.L1 [%0];" ::"l"(term + (marches ? pair.strides[0] : terms_in_step)));
#endif
      }
      differences[0] = differences[0] + added[0];
      differences[1] = differences[1] + added[1];
    }
  }

  template <bool electric, bool marches, int N>
  WG_INLINE void add_terms(Vec3i node, int step, Pack<N> (&differences)[3][2]) const {
    add_terms<electric, marches, 2>(node, step, differences[2]);
    add_terms<electric, marches, 1>(node, step, differences[1]);
    add_terms<electric, marches, 0>(node, step, differences[0]);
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

  WG_INLINE bool is_row_quiet(Vec3i node) const {
    const Vec3i at = global(node);
    return at.x >= quiet_low.x && at.x <= quiet_high.x && at.y >= quiet_low.y && at.y <= quiet_high.y;
  }
  WG_INLINE bool is_span_quiet(int z, int length) const {
    return z >= quiet_low.z && z + length - 1 <= quiet_high.z;
  }

  /// `step` is relative to the current time step. The first wave is apart, so that its members are constants.
  template <bool electric, bool marches, int N>
  WG_INLINE void add_terms(Vec3i node, int step, Pack<N> (&differences)[3][2]) const {
    node = global(node);
    waves[0].template add_terms<electric, marches>(node, step, differences);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int i = 1; i < count; ++i) {
      waves[i].template add_terms<electric, marches>(node, step, differences);
    }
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
