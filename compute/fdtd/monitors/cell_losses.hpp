#pragma once

// The kernels that turn a box of cells' phasors into ohmic losses, masses and SAR.

#include "compute/core/math/affine.hpp"
#include "compute/fdtd/monitors/cube_table.hpp"
#include "compute/fdtd/monitors/phasors.hpp"

namespace warpglass::fdtd {

/// What SAR needs to know of a kind of node, at one frequency.
struct KindLoss {
  Vec3d of_edges;  ///< The conductivities of its edges, as they are stepped.
  Vec3d of_cell;   ///< Those of the material in its cell, along the axes and across them.
  Vec3d off_diagonal;
  double density = 0;
  int material = 0;
};

/// A box of cells. Nodes and cells are numbered from its corner.
struct SarBox {
  Vec3i first;
  Vec3i cells;
  Vec3i grid_cells;
  Vector3<bool> wraps;
  Spacing spacing;
  double unit_volume = 0;
  const std::uint32_t* indices = nullptr;  ///< Each node's kind.
  const KindLoss* kinds = nullptr;

  WG_HOST_DEVICE std::size_t index(Vec3i node) const { return offset_in(cells + Vec3i{1, 1, 1}, node); }
  WG_HOST_DEVICE const KindLoss& kind(Vec3i node) const { return kinds[indices[index(node)]]; }

  /// A cell's volume, in unit cells.
  WG_HOST_DEVICE double volume(Vec3i cell) const {
    const Vec3i at = 2 * component_min(first + cell, grid_cells - Vec3i{1, 1, 1}) + Vec3i{1, 1, 1};
    return spacing.span(0, at.x) * spacing.span(1, at.y) * spacing.span(2, at.z);
  }

  WG_HOST_DEVICE double mass(Vec3i cell) const { return kind(cell).density * unit_volume * volume(cell); }
};

/// Finds the part of each row of nodes whose E some loss depends on.
struct FindLossySpans {
  SarBox box;
  RowSpan* spans;  ///< For the rows of the three components.

  WG_HOST_DEVICE void operator()(int row, int axis) const {
    const Vec3i nodes = box.cells + Vec3i{1, 1, 1};
    RowSpan span{nodes.z, 0};
    for (int z = 0; z < nodes.z; ++z) {
      if (box.kind(cell_in(nodes, z, row)).of_edges[axis] != 0) {
        span = {min(span.first, z), z + 1};
      }
    }
    spans[axis * nodes.x * nodes.y + row] = span;
  }
};

struct ListCells {
  SarBox box;
  float* kilograms;
  std::int32_t* materials;

  WG_HOST_DEVICE void operator()(int z, int row) const {
    const Vec3i cell = cell_in(box.cells, z, row);
    kilograms[offset_in(box.cells, cell)] = static_cast<float>(box.mass(cell));
    materials[offset_in(box.cells, cell)] = box.kind(cell).material;
  }
};

/// Stores each cell's time-averaged power. It reduces to their sum, with the loss of the edges whose cells
/// are all lossless.
struct ComputeLosses {
  SarBox box;
  const Phasor* fields;  ///< [axis][node]
  double to_watts;       ///< The factor for σ |E|² of the DFT sums, in unit cells.
  float* watts;

  WG_HOST_DEVICE Totals operator()(int z, int row) const {
    const Vec3i cell = cell_in(box.cells, z, row);
    const KindLoss& kind = box.kind(cell);
    const double volume = box.volume(cell);
    double sum = 0;
    double stray = 0;
    WG_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      for (int corner = 0; corner < 4; ++corner) {
        if (const double loss = of_edge(axis, cell + offset(axis, corner)); loss != 0) {
          const double around = around_edge(axis, cell + offset(axis, corner));
          (around > 0 ? sum : stray) += loss * (around > 0 ? kind.of_cell[axis] * volume / around : 0.25);
        }
      }
      if (kind.off_diagonal[axis] != 0) {
        const std::array<double, 2> a = mean_field(next_axis(axis), cell);
        const std::array<double, 2> b = mean_field(last_axis(axis), cell);
        sum += 2 * volume * kind.off_diagonal[axis] * (a[0] * b[0] + a[1] * b[1]);
      }
    }
    watts[offset_in(box.cells, cell)] = static_cast<float>(to_watts * sum);
    return {{to_watts * (sum + stray)}};
  }

  static WG_HOST_DEVICE Vec3i offset(int axis, int corner) {
    return corner / 2 * unit_vector<int>(next_axis(axis)) + corner % 2 * unit_vector<int>(last_axis(axis));
  }

  WG_HOST_DEVICE Phasor field(int axis, Vec3i node) const {
    return fields[axis * (box.index(box.cells) + 1) + box.index(node)];
  }

  WG_HOST_DEVICE std::array<double, 2> mean_field(int axis, Vec3i cell) const {
    std::array<double, 2> mean{};
    for (int corner = 0; corner < 4; ++corner) {
      const Phasor at = field(axis, cell + offset(axis, corner));
      mean = {mean[0] + 0.25 * at.re, mean[1] + 0.25 * at.im};
    }
    return mean;
  }

  /// An edge's σ |E|², times its volume.
  WG_HOST_DEVICE double of_edge(int axis, Vec3i node) const {
    const double conductivity = box.kind(node).of_edges[axis];
    if (conductivity == 0) {
      return 0;
    }
    const Phasor at = field(axis, node);
    return conductivity * (square<double>(at.re) + square<double>(at.im)) *
           box.spacing.volume(axis, component_min(box.first + node, box.grid_cells - unit_vector<int>(axis)));
  }

  /// Sums the conductivities times the volumes of the four cells around an edge. Cells below the box are
  /// taken to equal its first ones.
  WG_HOST_DEVICE double around_edge(int axis, Vec3i node) const {
    double sum = 0;
    for (int corner = 0; corner < 4; ++corner) {
      Vec3i cell = node - offset(axis, corner);
      WG_UNROLL
      for (int i = 0; i < 3; ++i) {
        cell[i] = cell[i] >= 0 ? cell[i] : (box.wraps[i] ? box.cells[i] - 1 : 0);
      }
      sum += box.kind(cell).of_cell[axis] * box.volume(cell);
    }
    return sum;
  }
};

/// Turns each cell's power into its SAR.
struct DivideByMass {
  SarBox box;
  float* values;

  WG_HOST_DEVICE void operator()(int z, int row) const {
    const Vec3i cell = cell_in(box.cells, z, row);
    const double mass = box.mass(cell);
    float& value = values[offset_in(box.cells, cell)];
    value = mass > 0 ? static_cast<float>(value / mass) : 0;
  }
};

}  // namespace warpglass::fdtd
