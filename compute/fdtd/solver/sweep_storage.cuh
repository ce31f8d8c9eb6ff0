#pragma once

// Where the tiled kernel keeps the PML's and the poles' states between the time steps of a sweep.

#include "compute/fdtd/physics/update.hpp"

// Offsets into shared and scratch memory are small, and 32 bits take fewer registers.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

namespace warpglass::fdtd {

using TileQuad = Pack<cells_per_thread>;

inline constexpr int quad_bytes = tile_memory::quad_bytes;

/// Poles' records and scratch memory interleave the quads of 32 threads.
inline constexpr int warp_quads_bytes = 32 * quad_bytes;

extern __shared__ float4 tile_storage[];

/// The shared memory at an offset in bytes.
template <class T = float4>
__device__ T& shared_at(int offset) {
  return *reinterpret_cast<T*>(reinterpret_cast<char*>(tile_storage) + offset);
}

// nvcc splits the copy of a quad into four, unless it goes through a float4.
__device__ inline TileQuad to_quad(float4 value) {
  return {{value.x, value.y, value.z, value.w}};
}

__device__ inline float4 from_quad(const TileQuad& quad) {
  return {quad[0], quad[1], quad[2], quad[3]};
}

__device__ inline TileQuad load_shared(int offset) {
  return to_quad(shared_at(offset));
}

__device__ inline void store_shared(int offset, const TileQuad& quad) {
  shared_at(offset) = from_quad(quad);
}

/// Passes by the L1 cache, which is left to the tables of coefficients.
__device__ inline TileQuad load_global(const float* from) {
  return to_quad(__ldcg(reinterpret_cast<const float4*>(from)));
}

__device__ inline void store_global(float* to, const TileQuad& quad) {
  __stwb(reinterpret_cast<float4*>(to), from_quad(quad));
}

/// What a thread's cells need in one plane, beyond the plain update. Branches cost a tile more than
/// arithmetic does, so the tests are made once, as the plane arrives.
enum PlaneFlag : std::uint8_t {
  in_any_pml = 1,
  in_pml_across_x = 2,
  on_tfsf = 4,  ///< They may be on a plane wave's total-field/scattered-field boundary.
  tagged = 8,
  owned = 16,
  has_poles = 32,
  has_face_poles = 64,
  uncommon = 128,  ///< They are not all of the solver's commonest kind.
};

/// Where a thread keeps the ψ of one PML, or E's poles: an offset into shared memory, or one of these.
inline constexpr int outside_pml = 0;
inline constexpr int in_scratch = -1;

/// What stays the same through a thread's march. Offsets are into shared memory, in bytes.
struct SweepPlaces {
  int psi_records[3];
  int pole_record;
  int profiles[3];  ///< For x, that of plane 0.
  int scratch;      ///< The offset of the thread's first quad in the scratch memory.

  /// A ring of these follows the profiles of the thread's row.
  __device__ PoleRow& pole_row(int plane, bool electric) const {
    const int slot = 2 * (plane & (tile_memory::pole_rows - 1)) + (electric ? 0 : 1);
    return shared_at<PoleRow>(profiles[1] + 2 * quad_bytes + slot * static_cast<int>(sizeof(PoleRow)));
  }
};

/// The storage policy of one time step of a sweep.
template <int step, int steps, bool graded, bool dispersive>
struct InSweep {
  static constexpr bool is_graded = graded;
  static constexpr bool is_dispersive = dispersive;
  static constexpr bool knows_common_poles = true;

  const Solver& solver;
  const SweepPlaces& places;
  int plane;  ///< Before any wrapping.
  unsigned flags;

  /// The offset of a plane's four ψ in a record.
  static __device__ int psi_slot(int plane) {
    return 4 * quad_bytes * static_cast<int>(static_cast<unsigned>(plane + 2 * (steps + 1)) % (steps + 1));
  }

  /// The offset of a plane's pole states in a record. The planes' slots are reused as soon as they are free.
  static __device__ int pole_slot(int plane, int quads) {
    return static_cast<int>(static_cast<unsigned>(plane + 2 * steps) % steps) * quads * warp_quads_bytes;
  }

  __device__ bool may_be_in_pml() const { return (flags & in_any_pml) != 0; }
  __device__ bool may_be_tagged() const { return (flags & tagged) != 0; }
  __device__ bool may_be_uncommon() const { return (flags & uncommon) != 0; }
  __device__ bool owns() const { return (flags & owned) != 0; }

  template <bool electric>
  __device__ bool may_have_poles() const {
    return (flags & (electric ? has_poles : has_face_poles)) != 0;
  }

  template <int axis>
  __device__ bool is_in_pml(const PmlLayers& /*layers*/, Vec3i /*node*/) const {
    return axis == 0 ? (flags & in_pml_across_x) != 0 : places.psi_records[axis] != outside_pml;
  }

  template <bool electric, int axis>
  __device__ void scale(const PmlLayers& /*layers*/, Vec3i /*node*/, TileQuad (&differences)[2]) const {
    const int at = profile<electric, axis>();
    const TileQuad factor = axis == 2 ? load_shared(at + 2 * quad_bytes) : TileQuad::all(shared_at(at).z);
    differences[0] = factor * differences[0];
    differences[1] = factor * differences[1];
  }

  template <bool electric, int axis, int N>
  __device__ PmlTerms<N> pml_terms(const PmlLayers& /*layers*/, Vec3i /*node*/) const {
    const int at = profile<electric, axis>();
    if constexpr (axis == 2) {
      return {load_shared(at), load_shared(at + quad_bytes)};
    } else {
      const float2 terms = shared_at<float2>(at);
      return {TileQuad::all(terms.x), TileQuad::all(terms.y)};
    }
  }

  template <bool electric, int axis>
  __device__ void recall(const PmlLayers& layers, Vec3i node, TileQuad (&psi)[2]) const {
    if (has_psi_record<axis>()) {
      psi[0] = load_shared(in_record<electric, axis>());
      psi[1] = load_shared(in_record<electric, axis>() + quad_bytes);
    } else if (step == 0) {
      const float* home = layers.memory + layers.index(node, axis);
      psi[0] = load_global(home);
      psi[1] = load_global(home + layers.volume());
    } else {
      psi[0] = load_global(scratch(4 * axis + (electric ? 2 : 0)));
      psi[1] = load_global(scratch(4 * axis + (electric ? 3 : 1)));
    }
  }

  template <bool electric, int axis>
  __device__ void keep(const PmlLayers& layers, Vec3i node, const TileQuad (&psi)[2]) const {
    if (step + 1 == steps) {
      if (owns()) {
        float* home = layers.memory + layers.shift + layers.index(node, axis);
        store_global(home, psi[0]);
        store_global(home + layers.volume(), psi[1]);
      }
    } else if (has_psi_record<axis>()) {
      store_shared(in_record<electric, axis>(), psi[0]);
      store_shared(in_record<electric, axis>() + quad_bytes, psi[1]);
    } else {
      store_global(scratch(4 * axis + (electric ? 2 : 0)), psi[0]);
      store_global(scratch(4 * axis + (electric ? 3 : 1)), psi[1]);
    }
  }

  template <bool electric>
  __device__ PoleStates pole_states(const Poles& poles, int /*row*/, int z) const {
    constexpr std::size_t stride = warp_quads_bytes / sizeof(float);
    const bool is_shared = electric && places.pole_record > 0;
    float* const kept = is_shared
                            ? &shared_at<float>(places.pole_record + pole_slot(plane, 3 * poles.states()))
                            : scratch(3 * (4 + (electric ? 0 : solver.poles.states())));
    PoleStates states{kept, stride, kept, stride};
    if (step == 0 || step + 1 == steps) {
      float* const home = poles.memory + places.pole_row(plane, electric).offset_of(z);
      if (step > 0) {
        states.to = owns() ? home + poles.shift : nullptr;
        states.to_stride = poles.stride;
      } else if (!is_shared) {
        states.from = home;
        states.from_stride = poles.stride;
      }
    }
    __builtin_assume(states.from != nullptr);
    return states;
  }

 private:
  template <int axis>
  __device__ bool has_psi_record() const {
    return !(dispersive && axis == 0) && places.psi_records[axis] > 0;
  }

  template <bool electric, int axis>
  __device__ int profile() const {
    return places.profiles[axis] +
           quad_bytes * ((axis == 0 ? 2 * plane : 0) + (electric ? (axis == 2 ? 3 : 1) : 0));
  }

  template <bool electric, int axis>
  __device__ int in_record() const {
    return places.psi_records[axis] + psi_slot(plane) + (electric ? 2 * quad_bytes : 0);
  }

  /// A warp's scratch memory is [plane][quad][thread].
  __device__ float* scratch(int quad) const {
    return solver.scratch + (places.scratch + pole_slot(plane, solver.scratch_quads()) / 4) +
           warp_quads_bytes / 4 * quad;
  }
};

}  // namespace warpglass::fdtd

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
