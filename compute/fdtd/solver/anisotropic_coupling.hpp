#pragma once

// Fully anisotropic permittivity and conductivity, after Werner and Cary (2007). The ordinary Yee update
// applies the tensor's diagonal. Each node then averages its edges' fields, and solves ε c = −(ε − diag ε) E
// for a correction c. Each edge adds the mean of its two nodes' corrections. The whole operator is passive,
// so it is stable with any loss, poles and contrast.

#include "compute/core/device/buffer.hpp"
#include "compute/fdtd/grid/material_grid.hpp"
#include "compute/fdtd/solver/solver.hpp"

namespace warpglass::fdtd {

/// A 3×3 matrix, by rows.
using Rows = std::array<Vec3, 3>;

/// correction ← keep · correction + by_old · E(t) + by_new · E(t + dt) + by_poles · (their current)
struct NodeCoupling {
  Rows keep;
  Rows by_old;
  Rows by_new;
  Rows by_poles;
};

/// The bounding box of the nodes that have off-diagonal terms, and their state.
struct CoupledNodes {
  Vec3i low;
  Vec3i counts;
  const std::uint16_t* kinds = nullptr;  ///< 0 for a node that is not coupled.
  const NodeCoupling* couplings = nullptr;
  float* memory = nullptr;  ///< [correction, averaged field, and poles' states][axis][node]

  WG_HOST_DEVICE std::size_t volume() const {
    return static_cast<std::size_t>(counts.x) * counts.y * counts.z;
  }
  WG_HOST_DEVICE Vec3i node(int z, int row) const { return low + Vec3i{row / counts.y, row % counts.y, z}; }

  WG_HOST_DEVICE std::size_t index(Vec3i node) const {
    const Vec3i at = node - low;
    return (static_cast<std::size_t>(at.x) * counts.y + at.y) * counts.z + at.z;
  }

  WG_HOST_DEVICE float edge_correction(const Grid& grid, int axis, Vec3i node) const {
    const Vec3i next = grid.neighbor(node, axis, 1);
    const bool inside = next[axis] >= low[axis] && next[axis] < low[axis] + counts[axis];
    const float* corrections = memory + axis * volume();
    return 0.5F * (corrections[index(node)] + (inside ? corrections[index(next)] : 0));
  }
};

/// The Yee update treated the previous correction as part of the edge's field. This removes its contribution.
struct RemoveCorrections {
  Fields fields;
  Poles poles;
  CoupledNodes nodes;

  WG_HOST_DEVICE void operator()(int z, int row) const {
    const Vec3i node = nodes.node(z, row);
    const std::size_t cell = fields.grid.index(node);
    for (int axis = 0; axis < 3; ++axis) {
      const float correction = nodes.edge_correction(fields.grid, axis, node);
      if (correction == 0) {
        continue;
      }
      const int edge = fields.edge(axis, node);
      float current = 0;
      if (float* state = poles.states_at(static_cast<int>(cell / fields.grid.pitch),
                                         static_cast<int>(cell % fields.grid.pitch))) {
        current = poles.add_field(edge, state + poles.stride * poles.states() * fields.grid.slot(axis),
                                  -correction);
      }
      fields.component(axis)[cell] -=
          fields.updates[edge].keep * correction + fields.updates[edge].gain * current;
    }
  }
};

struct SolveCorrections {
  Fields fields;
  Poles poles;
  CoupledNodes nodes;

  WG_HOST_DEVICE void operator()(int z, int row) const {
    const Vec3i node = nodes.node(z, row);
    const int kind = nodes.kinds[nodes.index(node)];
    if (kind == 0) {
      return;
    }
    float* const memory = nodes.memory + nodes.index(node);
    const std::size_t volume = nodes.volume();
    Vec3 correction;
    Vec3 old_field;
    Vec3 new_field;
    Vec3 current;
    WG_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      correction[axis] = memory[axis * volume];
      old_field[axis] = memory[(3 + axis) * volume];
      // Each edge counts by its length, which keeps the operator symmetric on a graded grid.
      const Vec3i before = fields.grid.neighbor(node, axis, -1);
      const float own = fields.spacing.span(axis, 2 * node[axis] + 1);
      const float other = fields.spacing.span(axis, 2 * before[axis] + 1);
      new_field[axis] =
          (own * fields.stored(axis, node) + other * fields.stored(axis, before)) / (own + other);
      current[axis] =
          poles.advance(fields.edge(axis, node), memory + (6 + axis) * volume, 3 * volume, correction[axis]);
    }
    const NodeCoupling& coupling = nodes.couplings[kind];
    WG_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      memory[axis * volume] = dot(coupling.keep[axis], correction) + dot(coupling.by_old[axis], old_field) +
                              dot(coupling.by_new[axis], new_field) + dot(coupling.by_poles[axis], current);
      memory[(3 + axis) * volume] = new_field[axis];
    }
  }
};

struct AddCorrections {
  Fields fields;
  CoupledNodes nodes;

  WG_HOST_DEVICE void operator()(int z, int row) const {
    const Vec3i node = nodes.node(z, row);
    for (int axis = 0; axis < 3; ++axis) {
      fields.component(axis)[fields.grid.index(node)] += nodes.edge_correction(fields.grid, axis, node);
    }
  }
};

class AnisotropicCoupling {
 public:
  AnisotropicCoupling() = default;
  AnisotropicCoupling(const FieldModel& model, const MaterialGrid& sampled, int pole_states, Queue& queue);

  /// The bounding box of the objects that have a full tensor. It is empty if none has.
  static Box bounds(const FieldModel& model);

  bool empty() const { return kinds_.size() == 0; }
  const CoupledNodes& nodes() const { return nodes_; }
  Buffer<float>& state() { return memory_; }

  /// Applies the correction after a time step.
  void correct(Queue& queue, const Fields& fields, const Poles& poles) const;

 private:
  Buffer<std::uint16_t> kinds_;
  Buffer<NodeCoupling> couplings_;
  Buffer<float> memory_;
  CoupledNodes nodes_;
};

}  // namespace warpglass::fdtd
