#pragma once

// Half a time step of the Yee scheme (Yee, 1966) for a pack of cells:
//   H ← H − (dt/μ) ∇×E,   E ← keep · E + gain · (∇×H − J),
// with graded cells, the CPML, dispersion and sources. Every back end and every tiling calls
// this. They own only their loops, their neighbours, and where the PML's and the poles' states are stored.

#include "compute/fdtd/solver/solver.hpp"

namespace warpglass::fdtd {

template <int N>
struct alignas(sizeof(MaterialIndex) * N) MaterialPack {
  std::uint64_t words[N / 4];

  static WG_INLINE MaterialPack load(const MaterialIndex* from) {
#ifdef __CUDA_ARCH__
    return *reinterpret_cast<const MaterialPack*>(from);
#else
    MaterialPack pack;
    std::memcpy(&pack, from, sizeof(pack));
    return pack;
#endif
  }

  WG_INLINE int operator[](int lane) const {
    return static_cast<MaterialIndex>(words[lane / 4] >> (lane % 4 * 16));
  }

  /// Whether all lanes have one material. On a GPU the test would cost more than it saves.
  WG_INLINE bool known_uniform() const {
#ifdef __CUDA_ARCH__
    return false;
#else
    return words[0] == (words[0] << 16 | words[0] >> 48) && words[0] == words[N / 4 - 1];
#endif
  }

  /// An upper bound on the lanes' material indices.
  WG_INLINE int bound() const {
    const std::uint64_t all = words[0] | words[N / 4 - 1];
    const auto halves = static_cast<std::uint32_t>(all | all >> 32);
    return static_cast<MaterialIndex>(halves | halves >> 16);
  }
};

/// [a][0] is the difference along a of the component next_axis(a), and [a][1] that of last_axis(a).
template <int N>
using Derivatives = Pack<N>[3][2];

template <int N>
using Components = Pack<N>[3];

/// One component of the curl of H, or of minus the curl of E.
template <bool electric, int N>
WG_INLINE Pack<N> curl_of(const Derivatives<N>& derivatives, int axis) {
  const Pack<N>& gained = derivatives[next_axis(axis)][0];
  const Pack<N>& lost = derivatives[last_axis(axis)][1];
  return electric ? gained - lost : lost - gained;
}

/// The storage policy that updates the PML's and the poles' states in place.
struct InPlace {
  template <int N>
  WG_INLINE void recall(const float* home, int /*which*/, Pack<N>& memory) const {
    memory = Pack<N>::load(home);
  }

  template <int N>
  WG_INLINE void keep(float* home, int /*which*/, const Pack<N>& memory) const {
    memory.store(home);
  }

  WG_INLINE std::ptrdiff_t poles_from() const { return 0; }
  WG_INLINE std::ptrdiff_t poles_to() const { return 0; }

  /// Whether H's poles are a time step behind, with the H of that step still in the fields.
  static constexpr bool replays_face_poles = false;

  /// Whether this thread's update is the one that is stored. In a tile's overlap it is not.
  WG_INLINE bool owns() const { return true; }
};

/// `full_physics` adds graded cells, permeability and poles.
template <bool electric, bool full_physics, int N, class Memory>
class HalfStep {
 public:
  using Values = Pack<N>;

  /// `step` is relative to the solver's current time step.
  WG_INLINE HalfStep(const Solver& solver, Vec3i node, int step, MaterialPack<N> materials,
                     const Memory& memory)
      : solver_(solver),
        node_(node),
        step_(step),
        materials_(materials),
        uniform_(materials.known_uniform()),
        memory_(memory) {}

  /// The differences must already include the plane waves' terms.
  WG_INLINE void operator()(Derivatives<N>& derivatives, Components<N>& values) const {
    absorb<2>(derivatives[2]);
    absorb<1>(derivatives[1]);
    absorb<0>(derivatives[0]);
    finish({curl_of<electric>(derivatives, 0), curl_of<electric>(derivatives, 1),
            curl_of<electric>(derivatives, 2)},
           values);
  }

  /// Applies the update to the curls, which already include the PML's ψ.
  WG_INLINE void finish(const Components<N>& curls, Components<N>& values) const {
    const int row = node_.x * solver_.fields.grid.cells.y + node_.y;
    float* const poles = full_physics ? own_poles().states_at(row, node_.z) : nullptr;
    advance<0>(curls[0], poles, values[0]);
    advance<1>(curls[1], poles, values[1]);
    advance<2>(curls[2], poles, values[2]);
    if (materials_.bound() >= solver_.tagged_cells.first) {
      drive_and_sample(values);
    }
  }

 private:
  static constexpr int first_component = electric ? 0 : 3;

  WG_INLINE const Poles& own_poles() const { return electric ? solver_.poles : solver_.face_poles; }

  /// Turns differences into derivatives, in the PML's stretched coordinates.
  template <int axis>
  WG_INLINE void absorb(Values (&derivatives)[2]) const {
    const PmlLayers& layers = (electric ? solver_.pml_of_e : solver_.pml_of_h)[axis];
    const int place = node_[axis];
    if (full_physics && layers.scale != nullptr) {
      const Values scale = axis == 2 ? Values::load(layers.scale + place) : Values::all(layers.scale[place]);
      derivatives[0] = scale * derivatives[0];
      derivatives[1] = scale * derivatives[1];
    }
    if (!layers.hold(place)) {
      return;
    }
    float* const home = layers.memory + layers.index(node_, axis);
    Values memory[2];
    WG_EACH
    for (int i = 0; i < 2; ++i) {
      memory_.recall(home + i * layers.volume(), 2 * (first_component + axis) + i, memory[i]);
    }
    const Values decay = axis == 2 ? Values::load(layers.decay + place) : Values::all(layers.decay[place]);
    const Values weight = axis == 2 ? Values::load(layers.weight + place) : Values::all(layers.weight[place]);
    WG_EACH
    for (int i = 0; i < 2; ++i) {
      derivatives[i] = derivatives[i] + convolve(memory[i], derivatives[i], decay, weight);
      memory_.keep(home + i * layers.volume(), 2 * (first_component + axis) + i, memory[i]);
    }
  }

  /// Gathers `count` floats for each lane from its material's row of a table.
  template <int count, class Row>
  WG_INLINE void look_up(const Row* table, int rows_per_material, Values* result) const {
    struct alignas(min(alignof(Row), count * sizeof(float))) Floats {
      float values[count];
    };
    const auto* rows = reinterpret_cast<const char*>(table);
    WG_EACH
    for (int lane = 0; lane < N; ++lane) {
      if (lane == 1 && uniform_) {
        break;
      }
      const int offset = materials_[lane] * rows_per_material * static_cast<int>(sizeof(Row));
#ifdef __CUDA_ARCH__
      const Floats row = *reinterpret_cast<const Floats*>(rows + offset);
#else
      Floats row;
      std::memcpy(row.values, rows + offset, sizeof(row.values));
#endif
      WG_EACH
      for (int i = 0; i < count; ++i) {
        if (lane == 0) {
          result[i] = Values::all(row.values[i]);
        } else {
          result[i].set(lane, row.values[i]);
        }
      }
    }
  }

  template <int axis>
  WG_INLINE void advance(Values curl, float* poles, Values& value) const {
    const Fields& fields = solver_.fields;

    if (!electric && (!full_physics || fields.face_updates == nullptr)) {
      value = multiply_add(Values::all(fields.courant), curl, value);
      return;
    }

    Values update[2];
    look_up<2>((electric ? fields.updates : fields.face_updates) + axis, 3, update);
    if (poles != nullptr) {
      curl = curl - polarize(axis, poles, value);
    }
    value = multiply_add(update[0], value, update[1] * curl);
  }

  WG_INLINE Values polarize(int axis, float* state, const Values& field) const {
    const Poles& poles = own_poles();
    state += poles.cells * poles.states() * axis;
    const auto count = poles.relaxation_count;
    Values current = Values::all(0);
    for (int i = 0; i < count; ++i, state += poles.cells) {
      constexpr bool replays = !electric && Memory::replays_face_poles;
      Values polarization = Values::load(state + (replays ? 0 : memory_.poles_from()));
      Values pole[2];
      look_up<2>(&poles.relaxations[axis * count + i], 3 * count, pole);
      if constexpr (replays) {
        const Fields& fields = solver_.fields;
        RelaxationOf<Values>{pole[0], pole[1]}.advance(
            polarization,
            Values::load(fields.values + (3 + axis) * fields.component_stride + fields.grid.index(node_)));
      }
      current = current + RelaxationOf<Values>{pole[0], pole[1]}.advance(polarization, field);
      keep_pole(state, polarization);
    }
    for (int i = 0; electric && i < poles.resonance_count; ++i, state += 2 * poles.cells) {
      Values polarization = Values::load(state + memory_.poles_from());
      Values rate = Values::load(state + poles.cells + memory_.poles_from());
      Values pole[6];
      look_up<6>(&poles.resonances[axis * poles.resonance_count + i], 3 * poles.resonance_count, pole);
      current = current + ResonanceOf<Values>{pole[0], pole[1], pole[2], pole[3], pole[4], pole[5]}.advance(
                              polarization, rate, field);
      keep_pole(state, polarization);
      keep_pole(state + poles.cells, rate);
    }
    return current;
  }

  WG_INLINE void keep_pole(float* state, const Values& values) const {
    if (memory_.owns()) {
      values.store(state + memory_.poles_to());
    }
  }

  WG_INLINE void drive_and_sample(Components<N>& values) const {
    const TaggedCells& tagged_cells = solver_.tagged_cells;
    WG_EACH
    for (int lane = 0; lane < N; ++lane) {
      const int tag_index = materials_[lane] - tagged_cells.first;
      if (tag_index < 0) {
        continue;
      }
      const int first = step_ * tagged_cells.row() + field_components * tag_index + first_component;
      WG_EACH
      for (int axis = 0; axis < 3; ++axis) {
        values[axis].set(lane, values[axis][lane] + tagged_cells.drives[first + axis]);
        if (memory_.owns()) {
          tagged_cells.samples[first + axis] = values[axis][lane];
        }
      }
    }
  }

  const Solver& solver_;
  Vec3i node_;
  int step_;
  MaterialPack<N> materials_;
  bool uniform_;
  const Memory& memory_;
};

/// A forward difference of E for H's update, or a backward difference of H for E's.
template <bool electric, int N>
WG_INLINE Pack<N> difference(const Pack<N>& here, const Pack<N>& neighbor) {
  return electric ? here - neighbor : neighbor - here;
}

/// Each lane's neighbour along the row, given the one that lies outside the pack.
template <bool electric, int N>
WG_INLINE Pack<N> shifted(const Pack<N>& here, float beyond) {
  Pack<N> result = Pack<N>::all(beyond);
  WG_EACH
  for (int lane = 0; lane + 1 < N; ++lane) {
    result.set(electric ? lane + 1 : lane, here[electric ? lane : lane + 1]);
  }
  return result;
}

/// `shifted`, from a row in memory. The row's last cell, which wraps, may be in any lane.
template <bool electric, int N>
WG_INLINE Pack<N> shifted_in_row(const Pack<N>& here, const float* row, int z, int length) {
  if constexpr (electric) {
    return shifted<true>(here, row[(z == 0 ? length : z) - 1]);
  } else {
    const float beyond = row[z + N >= length ? 0 : z + N];
    Pack<N> result = shifted<false>(here, beyond);
    WG_EACH
    for (int lane = 0; lane + 1 < N; ++lane) {
      result.set(lane, z + lane + 1 == length ? beyond : result[lane]);
    }
    return result;
  }
}

}  // namespace warpglass::fdtd
