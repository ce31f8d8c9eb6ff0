#pragma once

// The kernels of CubeAverager, which find the mass and the power in any cube from a summed-area table.

#include <limits>
#include <utility>

#include "compute/core/device/launch.hpp"
#include "compute/core/math/vec.hpp"

namespace warpglass::fdtd {

/// The offset of a cell in an array that is indexed [x][y][z].
WG_HOST_DEVICE inline std::size_t offset_in(Vec3i counts, Vec3i cell) {
  return (static_cast<std::size_t>(cell.x) * counts.y + cell.y) * counts.z + cell.z;
}

/// The cell of a launch over z and the rows.
WG_HOST_DEVICE inline Vec3i cell_in(Vec3i counts, int z, int row) {
  return {row / counts.y, row % counts.y, z};
}

struct CubeTable {
  static constexpr double max_air_fraction = 0.1;
  static constexpr double spread_of_volumes = 1.05;
  static constexpr double mass_tolerance = 1e-5;
  static constexpr double side_tolerance = 1e-4;  ///< The tolerance of a cube's side, in cells.

  struct Cube {
    double side = 0;
    Vec3d sums;
  };

  Vec3i counts;
  Vec3d* totals =
      nullptr;  ///< At the cells' corners: the mass, the power and the volume of tissue below them.

  WG_HOST_DEVICE std::size_t corner(Vec3i at) const { return offset_in(counts + Vec3i{1, 1, 1}, at); }

  /// The sums in a cube. The summed-area table is linear inside a cell, so interpolation counts partial cells
  /// exactly.
  WG_HOST_DEVICE Vec3d sums_in(Vec3d low, double side) const {
    std::array<std::array<int, 4>, 3> corners{};
    std::array<std::array<double, 4>, 3> weights{};
    WG_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      for (std::size_t end = 0; end < 2; ++end) {
        const double place = clamped(low[axis] + (end == 0 ? 0 : side), 0.0, 1.0 * counts[axis]);
        const int below = min(static_cast<int>(place), counts[axis] - 1);
        const double sign = end == 0 ? -1 : 1;
        corners[axis][2 * end] = below;
        corners[axis][2 * end + 1] = below + 1;
        weights[axis][2 * end] = sign * (below + 1 - place);
        weights[axis][2 * end + 1] = sign * (place - below);
      }
    }
    Vec3d sums;
    WG_UNROLL
    for (int i = 0; i < 16; ++i) {
      const Vec3d* row = &totals[corner({corners[0][i / 4], corners[1][i % 4], 0})];
      Vec3d along;
      for (int k = 0; k < 4; ++k) {
        along += weights[2][k] * row[corners[2][k]];
      }
      sums += weights[0][i / 4] * weights[1][i % 4] * along;
    }
    return sums;
  }

  /// Grows a cube to the mass, with `anchor` at the fractions `shares` of its sides. Its side is 0 if
  /// `longest` is too short.
  WG_HOST_DEVICE Cube grow(Vec3d anchor, Vec3d shares, double kilograms, double shortest,
                           double longest) const {
    constexpr int max_tries = 60;
    const double target = std::cbrt(kilograms);
    double low = 0;
    double high = std::numeric_limits<double>::infinity();
    double last_side = 0;
    double last_root = 0;
    double side = shortest;
    for (int i = 0; i < max_tries; ++i) {
      const Vec3d sums = sums_in(anchor - side * shares, side);
      if (std::abs(sums.x - kilograms) < mass_tolerance * kilograms) {
        return {side, sums};
      }
      if (sums.x < kilograms && side >= longest) {
        break;
      }
      // The mass's cube root is nearly linear in the side. Bisection guards the secant.
      (sums.x < kilograms ? low : high) = side;
      const double root = std::cbrt(sums.x);
      const double secant = side + (target - root) * (side - last_side) / (root - last_root);
      last_side = std::exchange(
          side, min(secant > low && secant < high && i % 8 != 7 ? secant : min(0.5 * (low + high), 2 * low),
                    longest));
      last_root = root;
    }
    return {};
  }

  /// Whether any cell from `low` up to `high` is tissue.
  WG_HOST_DEVICE bool has_tissue(Vec3i low, Vec3i high) const {
    double cells = 0;
    for (int which = 0; which < 8; ++which) {
      Vec3i at;
      int sign = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const bool is_high = (which >> axis & 1) != 0;
        at[axis] = clamped(is_high ? high[axis] : low[axis], 0, counts[axis]);
        sign = is_high ? sign : -sign;
      }
      cells += sign * totals[corner(at)].z;
    }
    return cells > 0;
  }

  /// Whether, as a cube grows about a cell by whole shells of cells, each face of each shell has tissue in
  /// it.
  WG_HOST_DEVICE bool faces_touch_tissue(Vec3i cell, double side, int first_shell) const {
    const auto last_shell = static_cast<int>(std::ceil(0.5 * (side - 1) - side_tolerance));
    for (int shell = first_shell; shell <= last_shell; ++shell) {
      for (int face = 0; face < 6; ++face) {
        Vec3i low = cell - Vec3i{shell, shell, shell};
        Vec3i high = cell + Vec3i{shell + 1, shell + 1, shell + 1};
        low[face / 2] = face % 2 == 0 ? low[face / 2] : high[face / 2] - 1;
        high[face / 2] = low[face / 2] + 1;
        if (!has_tissue(low, high)) {
          return false;
        }
      }
    }
    return true;
  }

  /// The highest mean among the smallest of the six cubes that have a cell at the centre of a face, or -1.
  WG_HOST_DEVICE double against_faces(Vec3i cell, double kilograms, double shortest, double longest) const {
    std::array<Cube, 6> cubes;
    for (int face = 0; face < 6; ++face) {
      Vec3d shares{0.5, 0.5, 0.5};
      shares[face / 2] = face % 2;
      cubes[face] = grow(cell.as<double>() + shares, shares, kilograms, min(shortest, longest), longest);
      longest =
          cubes[face].side > 0 ? min(longest, cubes[face].side * std::cbrt(spread_of_volumes)) : longest;
    }
    double highest = -1;
    for (const Cube& cube : cubes) {
      highest = cube.side > 0 && cube.side <= longest ? max(highest, cube.sums.y / cube.sums.x) : highest;
    }
    return highest;
  }
};

/// A box of values within a larger array.
struct CroppedCells {
  const float* values;
  Vec3i whole;
  Vec3i first;

  WG_HOST_DEVICE float at(Vec3i cell) const { return values[offset_in(whole, first + cell)]; }
};

/// The extent of the tissue in one row of cells, and its lightest and heaviest cell.
struct TissueRow {
  int first = 0;
  int end = 0;
  float lightest = std::numeric_limits<float>::max();
  float heaviest = 0;
};

struct MeasureTissueRows {
  const float* kilograms;
  int length;
  TissueRow* rows;

  WG_HOST_DEVICE void operator()(int row) const {
    TissueRow found{length};
    for (int z = 0; z < length; ++z) {
      if (const float mass = kilograms[static_cast<std::size_t>(row) * length + z]; mass > 0) {
        found = {min(found.first, z), z + 1, min(found.lightest, mass), max(found.heaviest, mass)};
      }
    }
    rows[row] = found;
  }
};

struct FillCubeTable {
  CubeTable table;
  CroppedCells kilograms;
  CroppedCells watts;

  WG_HOST_DEVICE void operator()(int z, int row) const {
    const Vec3i cell = cell_in(table.counts, z, row);
    const float mass = kilograms.at(cell);
    table.totals[table.corner(cell + Vec3i{1, 1, 1})] = mass > 0 ? Vec3d{mass, watts.at(cell), 1} : Vec3d{};
  }
};

/// Replaces the values of one line by their prefix sums.
template <class T>
struct SumAlongAxis {
  T* values;
  Vec3i counts;
  int axis;

  /// The line is at `minor` along the later of the other axes, and at `major` along the earlier.
  WG_HOST_DEVICE void operator()(int minor, int major) const {
    const Vec3i start =
        axis == 0 ? Vec3i{0, major, minor} : Vec3i{major, axis == 1 ? 0 : minor, axis == 1 ? minor : 0};
    const std::size_t stride = offset_in(counts, unit_vector<int>(axis));
    T* value = values + offset_in(counts, start);
    T sum{};
    for (int i = 0; i < counts[axis]; ++i, value += stride) {
      sum += *value;
      *value = sum;
    }
  }
};

/// What both steps of the averaging share. Each stores a cell's mean, or -1, and reduces to the highest.
struct CubeSearch {
  CubeTable table;
  CroppedCells cell_kilograms;
  double kilograms;
  double shortest;  ///< The side of a cube of the densest tissue.
  double longest;
  int* covers;  ///< For each cell, at its low corner, how many valid cubes contain it wholly.
  float* means;

  WG_HOST_DEVICE Totals store(Vec3i cell, double mean) const {
    means[offset_in(table.counts, cell)] = static_cast<float>(mean);
    return {{mean >= 0 ? 1.0 : 0.0}, static_cast<float>(max(mean, 0.0))};
  }
};

/// The first step: a cube about each cell. It leaves the differences of `covers`, which are then summed.
struct AverageCentredCubes : CubeSearch {
  WG_HOST_DEVICE Totals operator()(int z, int row) const {
    const Vec3i cell = cell_in(table.counts, z, row);
    const Vec3d middle{0.5, 0.5, 0.5};
    const float own = cell_kilograms.at(cell);
    const CubeTable::Cube cube = own > 0 ? table.grow(cell.as<double>() + middle, middle, kilograms,
                                                      std::cbrt(kilograms / own), longest)
                                         : CubeTable::Cube{};
    // The standard's cube starts as the largest that could not hold the mass even in the densest tissue.
    const int first_shell = 1 + static_cast<int>(0.5 * (shortest - 1));
    if (cube.side == 0 || cube.sums.z < (1 - CubeTable::max_air_fraction) * cube.side * square(cube.side) ||
        !table.faces_touch_tissue(cell, cube.side, first_shell)) {
      return store(cell, -1);
    }
    cover(cell, static_cast<int>(clamped(0.5 * (cube.side - 1) + CubeTable::side_tolerance, 0.0, 3e4)));
    return store(cell, cube.sums.y / cube.sums.x);
  }

  WG_HOST_DEVICE void cover(Vec3i cell, int reach) const {
    for (int which = 0; which < 8; ++which) {
      Vec3i at;
      int sign = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const bool high = (which >> axis & 1) != 0;
        at[axis] = clamped(cell[axis] + (high ? reach + 1 : -reach), 0, table.counts[axis]);
        sign = high ? -sign : sign;
      }
      add_atomically(covers[table.corner(at)], sign);
    }
  }
};

/// The second step, for the cells that no valid cube contains.
struct AverageSurfaceCubes : CubeSearch {
  WG_HOST_DEVICE Totals operator()(int z, int row) const {
    const Vec3i cell = cell_in(table.counts, z, row);
    const bool is_unused = cell_kilograms.at(cell) > 0 && covers[table.corner(cell)] == 0;
    return store(cell, is_unused ? table.against_faces(cell, kilograms, shortest, longest) : -1);
  }
};

/// Finds the first place in each row that has a value, or -1.
struct FindInRows {
  const float* values;
  int length;
  float wanted;
  int* places;

  WG_HOST_DEVICE void operator()(int row) const {
    places[row] = -1;
    for (int z = length - 1; z >= 0; --z) {
      if (values[static_cast<std::size_t>(row) * length + z] == wanted) {
        places[row] = z;
      }
    }
  }
};

}  // namespace warpglass::fdtd
