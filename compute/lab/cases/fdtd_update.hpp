#pragma once

// One step of FDTD on a periodic cube of tissues, whose side is a power of two. Each tissue has coefficients
// for each axis.

#include "compute/fdtd/solver/solver.hpp"
#include "compute/lab/measure/comparison.hpp"

namespace warpglass::lab::fdtd_update {

using fdtd::EdgeUpdate;
using fdtd::MaterialIndex;

inline constexpr float courant = 0.5F;
inline constexpr int tissues = 8;

/// The initial state of all variants. The fields are three arrays each, with z fastest.
struct Body {
  int side = 0;
  std::vector<float> e;
  std::vector<float> h;
  std::vector<MaterialIndex> tissue;
  std::vector<EdgeUpdate> coefficients;  ///< Three update coefficients for each tissue.
};

struct Cube {
  int side;
  const MaterialIndex* tissue;

  WG_HOST_DEVICE int cells() const { return side * side * side; }

  WG_HOST_DEVICE int index(int x, int y, int z) const {
    return ((x & (side - 1)) * side + (y & (side - 1))) * side + (z & (side - 1));
  }

  Stage stage_of_h() const { return {"update H", 36.0 * cells(), fdtd::flops_of_h * cells()}; }
  Stage stage_of_e() const { return {"update E", 38.0 * cells(), fdtd::flops_of_e * cells()}; }
};

struct Float3Field {
  static constexpr int floats_per_cell = 3;
  float* values;
  int cells;

  WG_HOST_DEVICE Vec3 load(int cell) const {
    const float* from = values + std::size_t{3} * cell;
    return {from[0], from[1], from[2]};
  }

  WG_HOST_DEVICE void store(int cell, Vec3 value) const {
    float* to = values + std::size_t{3} * cell;
    to[0] = value.x;
    to[1] = value.y;
    to[2] = value.z;
  }
};

struct Float4Field {
  static constexpr int floats_per_cell = 4;
  float* values;
  int cells;

  struct alignas(16) Cell {
    float x, y, z, padding;
  };

  WG_HOST_DEVICE Vec3 load(int cell) const {
    const Cell from = reinterpret_cast<const Cell*>(values)[cell];
    return {from.x, from.y, from.z};
  }

  WG_HOST_DEVICE void store(int cell, Vec3 value) const {
    reinterpret_cast<Cell*>(values)[cell] = {value.x, value.y, value.z, 0};
  }
};

struct SeparateField {
  static constexpr int floats_per_cell = 3;
  float* values;
  int cells;

  WG_HOST_DEVICE Vec3 load(int cell) const {
    const float* from = values + cell;
    return {from[0], from[cells], from[cells + cells]};
  }

  WG_HOST_DEVICE void store(int cell, Vec3 value) const {
    float* to = values + cell;
    to[0] = value.x;
    to[cells] = value.y;
    to[cells + cells] = value.z;
  }
};

struct GlobalTable {
  const EdgeUpdate* rows;

  WG_HOST_DEVICE EdgeUpdate operator[](int row) const { return rows[row]; }
};

/// The curl, by forward differences for `way` 1, and backward ones for -1.
template <int way, class Field>
WG_HOST_DEVICE Vec3 curl(const Cube& cube, const Field& field, Vec3i at) {
  const Vec3 here = field.load(cube.index(at.x, at.y, at.z));
  const Vec3 along_x = field.load(cube.index(at.x + way, at.y, at.z)) - here;
  const Vec3 along_y = field.load(cube.index(at.x, at.y + way, at.z)) - here;
  const Vec3 along_z = field.load(cube.index(at.x, at.y, at.z + way)) - here;
  return way * Vec3{along_y.z - along_z.y, along_z.x - along_x.z, along_x.y - along_y.x};
}

template <class Field>
WG_HOST_DEVICE void update_h(const Cube& cube, const Field& e, const Field& h, Vec3i at) {
  const int cell = cube.index(at.x, at.y, at.z);
  h.store(cell, h.load(cell) - courant * curl<1>(cube, e, at));
}

template <class Field, class Table>
WG_HOST_DEVICE void update_e(const Cube& cube, const Field& e, const Field& h, const Table& table, Vec3i at) {
  const int cell = cube.index(at.x, at.y, at.z);
  const int row = 3 * cube.tissue[cell];
  const EdgeUpdate x = table[row];
  const EdgeUpdate y = table[row + 1];
  const EdgeUpdate z = table[row + 2];
  e.store(cell,
          Vec3{x.keep, y.keep, z.keep} * e.load(cell) + Vec3{x.gain, y.gain, z.gain} * curl<-1>(cube, h, at));
}

enum class Layout : std::uint8_t { float3, float4, separate };
enum class Axis : std::uint8_t { slow, fast };
enum class Memory : std::uint8_t { global, constant, texture };

struct Approach {
  Layout layout = Layout::float3;
  Axis threads_along = Axis::fast;
  Memory coefficients = Memory::global;
};

/// The arrays of a plain variant, on its back end.
struct Arrays {
  Cube cube;
  float* e;
  float* h;
  const EdgeUpdate* coefficients;
};

/// Prepares the coefficients' memory, and returns what launches one step.
std::function<void()> plain_step_on_gpu(Queue& queue, const Arrays& arrays, Approach approach);

void measure(Workbench& bench, Case& into);

}  // namespace warpglass::lab::fdtd_update
