#include "compute/fdtd/monitors/cube_average.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "compute/core/device/parallel.hpp"

namespace warpglass::fdtd {
namespace {

constexpr double max_air_fraction = 0.1;
constexpr double spread_of_volumes = 1.05;
constexpr double mass_tolerance = 1e-5;
constexpr double side_tolerance = 1e-4;  ///< The tolerance of a cube's side, in cells.

/// Turns values into a 3-D summed-area table.
template <class T>
void accumulate_along_axes(std::vector<T>& values, Vec3i counts) {
  const std::int64_t row = counts.z;
  const std::int64_t plane = row * counts.y;
  parallel_for(counts.x, 1, [&](std::int64_t x, std::int64_t /*end*/) {
    T* const first = &values[x * plane];
    for (std::int64_t i = 0; i < plane; ++i) {
      first[i] += i % row > 0 ? first[i - 1] : T{};
    }
    for (std::int64_t i = row; i < plane; ++i) {
      first[i] += first[i - row];
    }
  });
  parallel_for(plane, 4096, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t x = 1; x < counts.x; ++x) {
      for (std::int64_t i = begin; i < end; ++i) {
        values[x * plane + i] += values[(x - 1) * plane + i];
      }
    }
  });
}

/// The highest of the peaks that `visit(cell)` returns.
template <class Visit>
CubeAverager::Peak highest_over(Vec3i counts, const Visit& visit) {
  std::vector<CubeAverager::Peak> peaks(counts.x, {-1});
  parallel_for(counts.x, 1, [&](std::int64_t x, std::int64_t /*end*/) {
    for (int i = 0; i < counts.y * counts.z; ++i) {
      const Vec3i cell{static_cast<int>(x), i / counts.z, i % counts.z};
      if (const double sar = visit(cell); sar > peaks[x].sar) {
        peaks[x] = {sar, cell};
      }
    }
  });
  return *std::max_element(peaks.begin(), peaks.end(),
                           [](const auto& a, const auto& b) { return a.sar < b.sar; });
}

}  // namespace

CubeAverager::CubeAverager(Vec3i counts, const std::vector<float>& kilograms, const std::vector<float>& watts)
    : counts_(counts),
      kilograms_(kilograms),
      totals_(corner(counts.x, counts.y, counts.z) + 1),
      lightest_(std::numeric_limits<float>::max()) {
  for (int row = 0; row < counts.x * counts.y; ++row) {
    for (int z = 0; z < counts.z; ++z) {
      const std::size_t i = static_cast<std::size_t>(row) * counts.z + z;
      if (kilograms[i] > 0) {
        totals_[corner(row / counts.y + 1, row % counts.y + 1, z + 1)] = {kilograms[i], watts[i], 1};
        heaviest_ = std::max(heaviest_, kilograms[i]);
        lightest_ = std::min(lightest_, kilograms[i]);
      }
    }
  }
  accumulate_along_axes(totals_, counts + Vec3i{1, 1, 1});
}

/// The sums in a cube. The summed-area table is linear inside a cell, so interpolation counts partial cells
/// exactly.
CubeAverager::Sums CubeAverager::sums_in(Vec3d low, double side) const {
  std::array<std::array<int, 4>, 3> corners{};
  std::array<std::array<double, 4>, 3> weights{};
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t end = 0; end < 2; ++end) {
      const double place = clamped(low[axis] + (end == 0 ? 0 : side), 0.0, 1.0 * counts_[axis]);
      const int below = std::min(static_cast<int>(place), counts_[axis] - 1);
      const double sign = end == 0 ? -1 : 1;
      corners[axis][2 * end] = below;
      corners[axis][2 * end + 1] = below + 1;
      weights[axis][2 * end] = sign * (below + 1 - place);
      weights[axis][2 * end + 1] = sign * (place - below);
    }
  }
  Sums sums;
  for (int i = 0; i < 16; ++i) {
    const Sums* row = &totals_[corner(corners[0][i / 4], corners[1][i % 4], 0)];
    Sums along;
    for (int k = 0; k < 4; ++k) {
      along += weights[2][k] * row[corners[2][k]];
    }
    sums += weights[0][i / 4] * weights[1][i % 4] * along;
  }
  return sums;
}

CubeAverager::Cube CubeAverager::grow(Vec3d anchor, Vec3d shares, double kilograms, double shortest,
                                      double longest) const {
  constexpr int max_tries = 60;
  const double target = std::cbrt(kilograms);
  double low = 0;
  double high = std::numeric_limits<double>::infinity();
  double last_side = 0;
  double last_root = 0;
  double side = shortest;
  for (int i = 0; i < max_tries; ++i) {
    const Sums sums = sums_in(anchor - side * shares, side);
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
bool CubeAverager::has_tissue(Vec3i low, Vec3i high) const {
  double cells = 0;
  for (int which = 0; which < 8; ++which) {
    Vec3i at;
    int sign = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_high = (which >> axis & 1) != 0;
      at[axis] = clamped(is_high ? high[axis] : low[axis], 0, counts_[axis]);
      sign = is_high ? sign : -sign;
    }
    cells += sign * totals_[corner(at.x, at.y, at.z)].z;
  }
  return cells > 0;
}

bool CubeAverager::faces_touch_tissue(Vec3i cell, double side, int first_shell) const {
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

double CubeAverager::against_faces(Vec3i cell, double kilograms, double shortest) const {
  std::array<Cube, 6> cubes;
  double longest = 2.0 * max_component(counts_);
  for (int face = 0; face < 6; ++face) {
    Vec3d shares{0.5, 0.5, 0.5};
    shares[face / 2] = face % 2;
    cubes.at(face) = grow(cell.as<double>() + shares, shares, kilograms, min(shortest, longest), longest);
    longest =
        cubes.at(face).side > 0 ? min(longest, cubes.at(face).side * std::cbrt(spread_of_volumes)) : longest;
  }
  double highest = -1;
  for (const Cube& cube : cubes) {
    highest = cube.side > 0 && cube.side <= longest ? std::max(highest, cube.sums.y / cube.sums.x) : highest;
  }
  return highest;
}

/// For each cell, at its low corner's index, how many valid cubes contain it wholly.
std::vector<std::int32_t> CubeAverager::cover(const std::vector<std::int16_t>& reaches) const {
  std::vector<std::int32_t> covers(totals_.size());
  for (std::size_t i = 0; i < reaches.size(); ++i) {
    const auto row = static_cast<int>(i / counts_.z);
    const Vec3i cell{row / counts_.y, row % counts_.y, static_cast<int>(i % counts_.z)};
    for (int which = 0; which < 8 && reaches[i] >= 0; ++which) {
      Vec3i at;
      int sign = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const bool high = (which >> axis & 1) != 0;
        at[axis] = clamped(cell[axis] + (high ? reaches[i] + 1 : -reaches[i]), 0, counts_[axis]);
        sign = high ? -sign : sign;
      }
      covers[corner(at.x, at.y, at.z)] += sign;
    }
  }
  accumulate_along_axes(covers, counts_ + Vec3i{1, 1, 1});
  return covers;
}

CubeAverager::Peak CubeAverager::peak(double kilograms) const {
  const Peak none{std::numeric_limits<double>::quiet_NaN()};
  if (totals_.back().x < kilograms * (1 - mass_tolerance)) {
    return none;
  }
  const Vec3d middle{0.5, 0.5, 0.5};
  const double longest = std::cbrt(kilograms / (lightest_ * (1 - max_air_fraction)));
  // The standard's cube starts as the largest that could not hold the mass even in the densest tissue.
  const int first_shell = 1 + static_cast<int>(0.5 * (std::cbrt(kilograms / heaviest_) - 1));
  std::vector<std::int16_t> reaches(kilograms_.size(), -1);
  const Peak centred = highest_over(counts_, [&](Vec3i cell) {
    const float own = kilograms_[cell_index(cell)];
    const Cube cube =
        own > 0 ? grow(cell.as<double>() + middle, middle, kilograms, std::cbrt(kilograms / own), longest)
                : Cube{};
    if (cube.side == 0 || cube.sums.z < (1 - max_air_fraction) * std::pow(cube.side, 3) ||
        !faces_touch_tissue(cell, cube.side, first_shell)) {
      return -1.0;
    }
    reaches[cell_index(cell)] =
        static_cast<std::int16_t>(clamped(0.5 * (cube.side - 1) + side_tolerance, 0.0, 3e4));
    return cube.sums.y / cube.sums.x;
  });

  const std::vector<std::int32_t> covers = cover(reaches);
  const Peak at_surface = highest_over(counts_, [&](Vec3i cell) {
    const bool unused = kilograms_[cell_index(cell)] > 0 && covers[corner(cell.x, cell.y, cell.z)] == 0;
    return unused ? against_faces(cell, kilograms, std::cbrt(kilograms / heaviest_)) : -1;
  });
  const Peak best = at_surface.sar > centred.sar ? at_surface : centred;
  return best.sar < 0 ? none : best;
}

}  // namespace warpglass::fdtd
