#pragma once

#include <algorithm>
#include <cstdint>

#include "compute/fdtd/yee.hpp"

namespace warpglass::fdtd {

inline constexpr int most_plane_waves = 4;

/// Linear interpolation at this rate errs by 0.03% at 20 cells a wavelength.
inline constexpr int wave_samples_per_step = 4;

/// A waveform and its slope at one instant and one step later, so that an update takes a single load.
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

/// A plane wave at one time step, read from a table of its waveform that begins with zeros.
struct PlaneWave {
  Vec3 electric;  ///< Polarization times amplitude.
  Vec3 magnetic;
  Vec3 slowness;  ///< Samples of delay for each cell travelled.
  float fraction = 0;
  std::int64_t sample_at_node_zero = 0;
  const WaveSample* table = nullptr;
  std::int64_t last_sample = 0;

  /// `place` is in cells.
  WG_HOST_DEVICE WaveValues at(Vec3 place) const {
    const float position = fraction - dot(slowness, place);
    const float whole = std::floor(position);
    const WaveSample sample =
        table[clamped<std::int64_t>(sample_at_node_zero + static_cast<int>(whole), 0, last_sample)];
    const float between = position - whole;
    return {sample.now + between * sample.now_slope, sample.next + between * sample.next_slope};
  }
};

/// The waves that are crossing the grid at one time step.
struct Incident {
  std::array<PlaneWave, most_plane_waves> waves{};
  int count = 0;

  WG_HOST_DEVICE float field(int component, Vec3i node) const {
    float sum = 0;
    for (int i = 0; i < count; ++i) {
      const float amplitude = (component < 3 ? waves[i].electric : waves[i].magnetic)[component % 3];
      sum += amplitude != 0 ? amplitude * waves[i].at(node.as<float>() + stagger(component)).now : 0;
    }
    return sum;
  }

  /// Whether any wave has an E component along the axis.
  bool has(int axis) const {
    return std::any_of(waves.begin(), waves.begin() + count,
                       [&](const PlaneWave& wave) { return wave.electric[axis] != 0; });
  }

  /// What the waves add to a scattering edge in this step.
  WG_HOST_DEVICE float drive(int axis, Vec3i node, const EdgeUpdate& update) const {
    float sum = 0;
    for (int i = 0; i < count; ++i) {
      if (const float amplitude = waves[i].electric[axis]; amplitude != 0) {
        const WaveValues values = waves[i].at(node.as<float>() + stagger(axis));
        sum += amplitude * (update.incident_now * values.now + update.incident_next * values.next);
      }
    }
    return sum;
  }
};

}  // namespace warpglass::fdtd
