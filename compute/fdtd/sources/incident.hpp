#pragma once

#include <algorithm>
#include <cstdint>

#include "compute/fdtd/physics/pack.hpp"
#include "compute/fdtd/physics/yee.hpp"

namespace warpglass::fdtd {

inline constexpr int max_plane_waves = 4;

/// Linear interpolation at this rate errs by 0.03% at 20 cells a wavelength.
inline constexpr int wave_samples_per_step = 4;

/// A waveform and its slope at one instant and one time step later, so that an update needs a single load.
struct alignas(16) WaveSample {
  float now;
  float now_slope;
  float next;
  float next_slope;
};

struct WaveValues {
  float now;
  float next;
};

/// An analytic plane wave at one time step, read from a table of its waveform that begins with zeros.
struct PlaneWave {
  Vec3 electric;  ///< Polarization times amplitude.
  Vec3 magnetic;
  Vec3 slowness;  ///< The delay for each cell travelled, in table samples.
  float fraction = 0;
  std::int64_t sample_at_node_zero = 0;
  const WaveSample* table = nullptr;
  std::int64_t last_sample = 0;

  /// The wave's attenuation in the PML, for each axis and each half cell. Null unless an object reaches into
  /// the PML.
  std::array<const float*, 3> fade{};

  /// The waveform at a position in cells, `later` table samples from now.
  WG_INLINE WaveValues at(Vec3 place, int later = 0) const {
    const float position =
        multiply_add(-slowness.z, place.z,
                     multiply_add(-slowness.y, place.y, multiply_add(-slowness.x, place.x, fraction)));
    const float whole = std::floor(position);
    const int index = static_cast<int>(sample_at_node_zero) + later + static_cast<int>(whole);
    const WaveSample sample = table[min(max(index, 0), static_cast<int>(last_sample))];
    const float between = position - whole;
    return {multiply_add(between, sample.now_slope, sample.now),
            multiply_add(between, sample.next_slope, sample.next)};
  }

  WG_INLINE float left_at(Vec3 place) const {
    const Vec3i half_cells = (2 * place).as<int>();
    return fade[0] == nullptr ? 1 : fade[0][half_cells.x] * fade[1][half_cells.y] * fade[2][half_cells.z];
  }

  WG_INLINE float amplitude(int component) const {
    return (component < 3 ? electric : magnetic)[component % 3];
  }
};

/// The incident field: the plane waves that are crossing the grid, from one time step on.
struct Incident {
  std::array<PlaneWave, max_plane_waves> waves{};
  int count = 0;
  /// A bit for each component that no wave has, so that its updates can be skipped.
  unsigned absent = 0;

  /// For a subdomain, where its nodes are in the whole grid. A flat grid's storage has x as its second axis.
  std::array<PlaneRange, 2> planes{};

  bool is_divided() const { return count > 0 && (planes[0].is_part() || planes[1].is_part()); }

  WG_INLINE Vec3 place_of(int component, Vec3i node) const {
    return Vec3i{planes[0].global(node.x), planes[1].global(node.y), node.z}.as<float>() + stagger(component);
  }

  WG_INLINE bool reaches(int component) const { return count > 0 && (absent >> component & 1U) == 0; }

  /// One component of the incident field at a node, `later` table samples from now.
  WG_HOST_DEVICE float field(int component, Vec3i node, int later = 0) const {
    const Vec3 place = place_of(component, node);
    float sum = 0;
    for (int i = 0; i < count; ++i) {
      const float amplitude = waves[i].amplitude(component);
      sum += amplitude != 0 ? amplitude * waves[i].left_at(place) * waves[i].at(place, later).now : 0;
    }
    return sum;
  }

  void skip(int steps) {
    for (int i = 0; i < count; ++i) {
      waves.at(i).sample_at_node_zero += std::int64_t{wave_samples_per_step} * steps;
    }
  }

  /// The scattered-field source term of an edge in this time step.
  WG_HOST_DEVICE float drive(int axis, Vec3i node, const EdgeUpdate& update) const {
    float sum = 0;
    for (int i = 0; i < count; ++i) {
      if (const float amplitude = waves[i].electric[axis]; amplitude != 0) {
        const WaveValues values = waves[i].at(place_of(axis, node));
        sum += amplitude * (update.incident_now * values.now + update.incident_next * values.next);
      }
    }
    return sum;
  }
};

}  // namespace warpglass::fdtd
