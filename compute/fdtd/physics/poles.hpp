#pragma once

// Dispersive media by auxiliary differential equations (ADE; Taflove and Hagness, chapter 9): ∂²P/∂t² + γ
// ∂P/∂t + ω₀² P = ε₀ Δ E, and τ ∂P/∂t + P = ε₀ Δ E. The trapezoidal rule keeps a passive material passive at
// any time step. A pole's instantaneous response goes into the edge's permittivity. The state holds the rest,
// so a step needs only the old E, and the state's change is the polarization current.

#include <cstddef>
#include <cstdint>

#include "compute/fdtd/grid/grid.hpp"
#include "compute/fdtd/physics/pack.hpp"

namespace warpglass::fdtd {

/// A Debye pole's update, with one state. It stores increments, which keep their precision for a slow pole.
template <class T>
struct alignas(2 * alignof(T)) RelaxationOf {
  T by_state;
  T by_field;

  WG_INLINE T advance(T& state, const T& field) const {
    const T change = multiply_add(by_state, state, by_field * field);
    state = state + change;
    return change;
  }
};

/// A Lorentz or Drude pole's update, whose states are a polarization and its rate.
template <class T>
struct alignas(2 * alignof(T)) ResonanceOf {
  T by_state;
  T by_rate;
  T by_field;
  T rate_by_state;
  T rate_by_rate;
  T rate_by_field;

  WG_INLINE T advance(T& state, T& rate, const T& field) const {
    const T change = multiply_add(by_state, state, multiply_add(by_rate, rate, by_field * field));
    rate = rate + multiply_add(rate_by_state, state, multiply_add(rate_by_rate, rate, rate_by_field * field));
    state = state + change;
    return change;
  }
};

using Relaxation = RelaxationOf<float>;
using Resonance = ResonanceOf<float>;

/// The part of a row that holds dispersive cells, in whole vectors, and where its states begin.
struct alignas(8) PoleRow {
  std::uint32_t first_vector = 0;
  std::uint16_t first = 0;
  std::uint16_t end = 0;

  WG_INLINE bool has(int z) const { return z >= first && z < end; }
  WG_INLINE std::size_t offset_of(int z) const {
    return std::size_t{first_vector} * cells_per_vector + (z - first);
  }
};

/// The ADE coefficients and states. Each edge of each material index has a fixed number of poles; spare ones
/// are zero.
struct Poles {
  const PoleRow* rows = nullptr;  ///< Null if nothing is dispersive.
  const Relaxation* relaxations = nullptr;
  const Resonance* resonances = nullptr;
  int relaxation_count = 0;
  int resonance_count = 0;
  std::size_t cells = 0;
  std::size_t stride = 0;                    ///< The distance from one state's array to the next.
  std::ptrdiff_t shift = 0;                  ///< How far the next sweep of tiles moves the arrays.
  float* memory = nullptr;                   ///< [axis][state][cell]
  const std::uint8_t* dispersive = nullptr;  ///< For each material index, whether any edge has poles.

  WG_HOST_DEVICE int states() const { return relaxation_count + 2 * resonance_count; }

  /// The first state of a cell, or null if it has none.
  WG_INLINE float* states_at(int row, int z) const {
    if (rows == nullptr) {
      return nullptr;
    }
    const PoleRow span = rows[row];
    return span.has(z) ? memory + span.offset_of(z) : nullptr;
  }

  /// Corrects an edge's states as if the last time step had seen `field` more. Returns the change of their
  /// current.
  WG_HOST_DEVICE float add_field(int edge, float* state, float field) const {
    float current = 0;
    for (int i = 0; i < relaxation_count; ++i, state += stride) {
      const float change = relaxations[edge * relaxation_count + i].by_field * field;
      *state += change;
      current += change;
    }
    for (int i = 0; i < resonance_count; ++i, state += 2 * stride) {
      const Resonance& pole = resonances[edge * resonance_count + i];
      state[0] += pole.by_field * field;
      state[stride] += pole.rate_by_field * field;
      current += pole.by_field * field;
    }
    return current;
  }

  /// One time step of an edge's poles, whose states lie `apart` floats apart. Returns their polarization
  /// current.
  WG_HOST_DEVICE float advance(int edge, float* state, std::size_t apart, float field) const {
    float current = 0;
    for (int i = 0; i < relaxation_count; ++i, state += apart) {
      current += relaxations[edge * relaxation_count + i].advance(*state, field);
    }
    for (int i = 0; i < resonance_count; ++i, state += 2 * apart) {
      current += resonances[edge * resonance_count + i].advance(state[0], state[apart], field);
    }
    return current;
  }
};

}  // namespace warpglass::fdtd
