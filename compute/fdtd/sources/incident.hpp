#pragma once

// Plane waves by the total-field/scattered-field method (TF/SF; Taflove and Hagness, chapter 5). Inside a
// wave's box the grid holds the total field, and no source, so metal is opaque to rounding. Outside it, the
// grid holds the total less the background wave, which is read from a table.

#include <array>
#include <cstdint>

#include "compute/fdtd/physics/pack.hpp"
#include "compute/fdtd/physics/yee.hpp"

namespace warpglass::fdtd {

inline constexpr int max_plane_waves = 4;

/// A table has this many samples in the band's shortest period. Cubic interpolation then errs by 4e-5.
inline constexpr int samples_per_period = 32;

/// A time in table samples, with 32 fractional bits. Integers make it independent of how a run is sliced.
using TableTime = std::int64_t;
inline constexpr double one_table_sample = 4294967296.0;

/// The waveform of each component at each node along one axis, from the time that the wave's front gets
/// there.
struct WaveTable {
  const float* values = nullptr;
  std::array<int, field_components> first_rows{};  ///< A component's row for node 0, or -1 if it is zero.
  int length = 0;
  bool repeats = false;  ///< Whether the last period goes on for ever. Otherwise the waveforms end in zeros.

  WG_INLINE float at(int row, TableTime time) const {
    const std::int64_t whole = time >> 32;
    const int last = length - 3;
    const std::int64_t looped = last - samples_per_period + ((whole - last) & (samples_per_period - 1));
    if (whole < 1 || (whole >= last && !repeats)) {
      return 0;
    }
    const float* sample = values + std::int64_t{row} * length + (whole < last ? whole : looped);
    const float t = static_cast<float>(static_cast<std::uint32_t>(time)) * 0x1p-32F;

    // Lagrange's cubic, as the chord and its correction by the second differences.
    const float here = sample[0];
    const float next = sample[1];
    const float bend = (2 - t) * (sample[-1] - 2 * here + next) + (1 + t) * (here - 2 * next + sample[2]);
    return here + t * (next - here + (t - 1) * (1.0F / 6) * bend);
  }
};

/// One plane wave at one time step.
struct PlaneWave {
  static constexpr int unbounded = 1 << 28;

  /// The wave with what the model's flat layers reflect and transmit, and the wave alone.
  WaveTable background;
  WaveTable free;
  int axis = 0;  ///< The axis along which the tables' rows lie.

  /// The front's delay at each half cell along each axis, or null for none. Entries go one period either way.
  std::array<const TableTime*, 3> delays{};
  Vec3i cells;

  /// The first and the last node of the total-field region.
  Vec3i low;
  Vec3i high;

  TableTime now = 0;
  TableTime half_step = 0;
  TableTime quarter_period = 0;  ///< With Bloch walls, how much later the wave's imaginary part is.

  WG_INLINE bool is_inside(int along, int half_cell) const {
    return half_cell >= 2 * low[along] && half_cell <= 2 * high[along];
  }

  /// A component at a position in half cells, `half_steps` after E's time.
  WG_INLINE float read(const WaveTable& table, int component, Vec3i at, int half_steps) const {
    TableTime time = now + half_steps * half_step;
    WG_EACH
    for (int along = 0; along < 3; ++along) {
      time -= delays[along] != nullptr ? delays[along][at[along]] : 0;
    }
    const int first_row = table.first_rows[component];
    return first_row < 0 ? 0 : table.at(first_row + at[axis] / 2, time);
  }

  /// What the next update of H adds to a node's difference of one of E's components, where it crosses the
  /// boundary.
  WG_INLINE float term_for_h(int along, int component, Vec3i node) const {
    Vec3i at = half_cells(component, node);
    const bool is_low = node[along] == low[along] - 1;
    if ((!is_low && node[along] != high[along]) || !is_inside(next_axis(along), at[next_axis(along)]) ||
        !is_inside(last_axis(along), at[last_axis(along)])) {
      return 0;
    }
    at[along] = 2 * (is_low ? low : high)[along];
    return (is_low ? -1.0F : 1.0F) * read(background, component, at, 0);
  }
};

/// The plane waves that are crossing the grid, from one time step on.
struct Incident {
  std::array<PlaneWave, max_plane_waves> waves{};
  int count = 0;

  WG_HOST_DEVICE float term_for_h(int along, int component, Vec3i node) const {
    float sum = 0;
    for (int i = 0; i < count; ++i) {
      sum += waves[i].term_for_h(along, component, node);
    }
    return sum;
  }

  /// What turns a stored value into the total field, or into the scattered field, which lacks the free waves.
  WG_HOST_DEVICE float added(int component, Vec3i node, Vec3i periods, int half_steps, bool total) const {
    const Vec3i own = half_cells(component, node);
    float sum = 0;
    for (int i = 0; i < count; ++i) {
      const PlaneWave& wave = waves[i];
      Vec3i at = own + 2 * periods * wave.cells;
      at[wave.axis] = own[wave.axis];
      if (!wave.is_inside(0, own.x) || !wave.is_inside(1, own.y) || !wave.is_inside(2, own.z)) {
        sum += wave.read(wave.background, component, at, half_steps);
      }
      sum -= total ? 0 : wave.read(wave.free, component, at, half_steps);
    }
    return sum;
  }

  void skip(int steps) {
    for (int i = 0; i < count; ++i) {
      waves.at(i).now += 2 * waves.at(i).half_step * steps;
    }
  }

  /// Turns the waves into their imaginary parts.
  WG_HOST_DEVICE void turn_quarter() {
    for (int i = 0; i < count; ++i) {
      waves[i].now -= waves[i].quarter_period;
    }
  }
};

}  // namespace warpglass::fdtd
