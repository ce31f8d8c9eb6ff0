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

/// The PML's coefficients at a pack's cells.
template <int N>
struct PmlTerms {
  Pack<N> decay;
  Pack<N> weight;
};

/// Where a pack's pole states come from and go to. They are numbered by axis, and then by state.
struct PoleStates {
  const float* from = nullptr;  ///< Null if it has none.
  std::size_t from_stride = 0;
  float* to = nullptr;  ///< Null if nothing needs them again.
  std::size_t to_stride = 0;
};

/// The storage policy that updates the PML's and the poles' states in place. A policy also says which physics
/// there is code for: `full_physics` adds graded cells, permeability and poles.
template <bool full_physics>
struct InPlace {
  static constexpr bool is_graded = full_physics;  ///< Whether cells may differ in size or permeability.
  static constexpr bool is_dispersive = full_physics;
  static constexpr bool knows_common_poles =
      false;  ///< Whether to use the solver's commonest dispersive kind.

  template <int axis, int N>
  static WG_INLINE Pack<N> along(const float* profile, Vec3i node) {
    return axis == 2 ? Pack<N>::load(profile + node.z) : Pack<N>::all(profile[node[axis]]);
  }

  template <bool electric, int axis, int N>
  WG_INLINE void scale(const PmlLayers& layers, Vec3i node, Pack<N> (&differences)[2]) const {
    if (layers.scale != nullptr) {
      const Pack<N> factor = along<axis, N>(layers.scale, node);
      differences[0] = factor * differences[0];
      differences[1] = factor * differences[1];
    }
  }

  /// Quick tests that a tiled kernel has made ahead. If one is false, its exact test is left out.
  WG_INLINE bool may_be_in_pml() const { return true; }
  WG_INLINE bool may_be_tagged() const { return true; }
  WG_INLINE bool may_be_uncommon() const { return true; }

  template <bool electric>
  WG_INLINE bool may_have_poles() const {
    return true;
  }

  template <int axis>
  WG_INLINE bool is_in_pml(const PmlLayers& layers, Vec3i node) const {
    return layers.hold(node[axis]);
  }

  template <bool electric, int axis, int N>
  WG_INLINE PmlTerms<N> pml_terms(const PmlLayers& layers, Vec3i node) const {
    return {along<axis, N>(layers.decay, node), along<axis, N>(layers.weight, node)};
  }

  template <bool electric, int axis, int N>
  WG_INLINE void recall(const PmlLayers& layers, Vec3i node, Pack<N> (&psi)[2]) const {
    const float* home = layers.memory + layers.index(node, axis);
    psi[0] = Pack<N>::load(home);
    psi[1] = Pack<N>::load(home + layers.volume());
  }

  template <bool electric, int axis, int N>
  WG_INLINE void keep(const PmlLayers& layers, Vec3i node, const Pack<N> (&psi)[2]) const {
    float* home = layers.memory + layers.index(node, axis);
    psi[0].store(home);
    psi[1].store(home + layers.volume());
  }

  template <bool electric>
  WG_INLINE PoleStates pole_states(const Poles& poles, int row, int z) const {
    float* home = poles.states_at(row, z);
    return {home, poles.stride, home, poles.stride};
  }

  /// Whether this thread's update is the one that is stored. In a tile's overlap it is not.
  WG_INLINE bool owns() const { return true; }
};

template <bool electric, int N, class Memory>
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
  WG_INLINE void operator()(Derivatives<N>& differences, Components<N>& values) const {
    stretch(differences);
    finish(differences, values);
  }

  /// Turns differences into derivatives, in the PML's stretched coordinates.
  WG_INLINE void stretch(Derivatives<N>& derivatives) const {
    if constexpr (Memory::is_graded) {
      memory_.template scale<electric, 2>(own_layers(2), node_, derivatives[2]);
      memory_.template scale<electric, 1>(own_layers(1), node_, derivatives[1]);
      memory_.template scale<electric, 0>(own_layers(0), node_, derivatives[0]);
    }
    if (memory_.may_be_in_pml()) {
      absorb<2>(derivatives[2]);
      absorb<1>(derivatives[1]);
      absorb<0>(derivatives[0]);
    }
  }

  WG_INLINE void finish(const Derivatives<N>& derivatives, Components<N>& values) const {
    apply({curl_of<electric>(derivatives, 0), curl_of<electric>(derivatives, 1),
           curl_of<electric>(derivatives, 2)},
          values);
  }

  /// Applies the update to the curls, which already include the PML's ψ.
  WG_INLINE void apply(const Components<N>& curls, Components<N>& values) const {
    Components<N> net{curls[0], curls[1], curls[2]};
    if constexpr (Memory::is_dispersive && (electric || Memory::is_graded)) {
      if (memory_.template may_have_poles<electric>()) {
        const int row = node_.x * solver_.fields.grid.cells.y + node_.y;
        const PoleStates states = memory_.template pole_states<electric>(own_poles(), row, node_.z);
        if (states.from != nullptr) {
          polarize(states, values, net);
        }
      }
    }
    advance(net, values);
    if (memory_.may_be_tagged() && materials_.bound() >= solver_.tagged_cells.first) {
      drive_and_sample(values);
    }
  }

 private:
  static constexpr int first_component = electric ? 0 : 3;

  WG_INLINE const Poles& own_poles() const { return electric ? solver_.poles : solver_.face_poles; }
  WG_INLINE const PmlLayers& own_layers(int axis) const {
    return (electric ? solver_.pml_of_e : solver_.pml_of_h)[axis];
  }

  template <int axis>
  WG_INLINE void absorb(Values (&derivatives)[2]) const {
    const PmlLayers& layers = own_layers(axis);
    if (!memory_.template is_in_pml<axis>(layers, node_)) {
      return;
    }
    const PmlTerms<N> terms = memory_.template pml_terms<electric, axis, N>(layers, node_);
    Values psi[2];
    memory_.template recall<electric, axis>(layers, node_, psi);
    WG_EACH
    for (int i = 0; i < 2; ++i) {
      derivatives[i] = derivatives[i] + convolve(psi[i], derivatives[i], terms.decay, terms.weight);
    }
    memory_.template keep<electric, axis>(layers, node_, psi);
  }

  /// Gathers `count` floats for each lane from its material's row of a table.
  template <int count, class Row>
  WG_INLINE void look_up(const Row* table, int rows_per_material, Values* result) const {
    struct alignas(2 * sizeof(float)) Floats {
      float values[count];
    };
    const auto* rows = reinterpret_cast<const char*>(table);
    WG_EACH
    for (int lane = 0; lane < N; ++lane) {
      if (lane == 1 && uniform_) {
        break;
      }
      const std::size_t offset = std::size_t{static_cast<unsigned>(materials_[lane])} *
                                 static_cast<unsigned>(rows_per_material * sizeof(Row));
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

  WG_INLINE void advance(const Components<N>& curls, Components<N>& values) const {
    const Fields& fields = solver_.fields;
    const CommonKind& common = solver_.commonest;
    if (!electric && (!Memory::is_graded || fields.face_updates == nullptr)) {
      WG_EACH
      for (int axis = 0; axis < 3; ++axis) {
        values[axis] = multiply_add(Values::all(fields.courant), curls[axis], values[axis]);
      }
    } else if (memory_.may_be_uncommon()) {
      WG_EACH
      for (int axis = 0; axis < 3; ++axis) {
        Values update[2];
        look_up<2>((electric ? fields.updates : fields.face_updates) + axis, 3, update);
        values[axis] = multiply_add(update[0], values[axis], update[1] * curls[axis]);
      }
    } else {
      WG_EACH
      for (int axis = 0; axis < 3; ++axis) {
        const EdgeUpdate& update = (electric ? common.updates : common.face_updates)[axis];
        values[axis] =
            multiply_add(Values::all(update.keep), values[axis], Values::all(update.gain) * curls[axis]);
      }
    }
  }

  /// Advances the poles, and takes their polarization currents from the curls. Tissues have two or three
  /// Debye poles. With their number known, a GPU needs no arithmetic for addresses, and its loads overlap.
  WG_INLINE void polarize(const PoleStates& states, const Components<N>& field, Components<N>& curls) const {
    const Poles& poles = own_poles();
    if constexpr (electric && N == cells_per_thread) {
      if (poles.resonance_count == 0 && poles.relaxation_count == 3) {
        are_common_poles() ? relax_all<3, true>(states, field, curls)
                           : relax_all<3, false>(states, field, curls);
        return;
      }
      if (poles.resonance_count == 0 && poles.relaxation_count == 2) {
        are_common_poles() ? relax_all<2, true>(states, field, curls)
                           : relax_all<2, false>(states, field, curls);
        return;
      }
    }
    WG_EACH
    for (int axis = 0; axis < 3; ++axis) {
      Values current = Values::all(0);
      int which = axis * poles.states();
      WG_ROLLED
      for (int i = 0; i < poles.relaxation_count; ++i, ++which) {
        Values state = Values::load(states.from + which * states.from_stride);
        current = current + relaxation(axis, i, poles.relaxation_count).advance(state, field[axis]);
        keep_pole(states, which, state);
      }
      if constexpr (electric) {
        WG_ROLLED
        for (int i = 0; i < poles.resonance_count; ++i, which += 2) {
          Values state = Values::load(states.from + which * states.from_stride);
          Values rate = Values::load(states.from + (which + 1) * states.from_stride);
          current = current + resonance(axis, i).advance(state, rate, field[axis]);
          keep_pole(states, which, state);
          keep_pole(states, which + 1, rate);
        }
      }
      curls[axis] = curls[axis] - current;
    }
  }

  /// A warp decides as one, or it would take both paths.
  WG_INLINE bool are_common_poles() const {
#ifdef __CUDA_ARCH__
    return Memory::knows_common_poles &&
           __all_sync(__activemask(), materials_.words[0] == solver_.commonest_dispersive.quad) != 0;
#else
    return false;
#endif
  }

  template <int count, bool is_common>
  WG_INLINE void relax_all(PoleStates states, const Components<N>& field, Components<N>& curls) const {
    const bool is_kept = states.to != nullptr;
    WG_EACH
    for (int axis = 0; axis < 3; ++axis) {
      Values loaded[count];
      WG_EACH
      for (int i = 0; i < count; ++i, states.from += states.from_stride) {
        loaded[i] = Values::load(states.from);
      }
      Values current = Values::all(0);
      WG_EACH
      for (int i = 0; i < count; ++i, states.to += states.to_stride) {
        const Relaxation& common = solver_.commonest_dispersive.relaxations[axis * count + i];
        const RelaxationOf<Values> pole =
            is_common ? RelaxationOf<Values>{Values::all(common.by_state), Values::all(common.by_field)}
                      : relaxation(axis, i, count);
        current = current + pole.advance(loaded[i], field[axis]);
        if (is_kept) {
          loaded[i].store(states.to);
        }
      }
      curls[axis] = curls[axis] - current;
    }
  }

  WG_INLINE RelaxationOf<Values> relaxation(int axis, int pole, int count) const {
    Values terms[2];
    look_up<2>(&own_poles().relaxations[axis * count + pole], 3 * count, terms);
    return {terms[0], terms[1]};
  }

  WG_INLINE ResonanceOf<Values> resonance(int axis, int pole) const {
    const Poles& poles = own_poles();
    Values terms[6];
    look_up<6>(&poles.resonances[axis * poles.resonance_count + pole], 3 * poles.resonance_count, terms);
    return {terms[0], terms[1], terms[2], terms[3], terms[4], terms[5]};
  }

  static WG_INLINE void keep_pole(const PoleStates& states, int which, const Values& state) {
    if (states.to != nullptr) {
      state.store(states.to + which * states.to_stride);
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
