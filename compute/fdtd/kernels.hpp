#pragma once

// What runs on the back end beside the field updates: dipoles, monitors and the slice on show.

#include "compute/core/frame.hpp"
#include "compute/core/launch.hpp"
#include "compute/fdtd/pulse.hpp"
#include "compute/fdtd/solver.hpp"

namespace warpglass::fdtd {

/// A dipole's share on one edge.
struct EdgeCurrent {
  std::size_t cell;
  int axis;
  double strength;  ///< As a curl of the stored H.
  Pulse pulse;

  WG_HOST_DEVICE bool shares_edge_with(const EdgeCurrent& other) const {
    return cell == other.cell && axis == other.axis;
  }
};

/// The currents are sorted by edge, and the first of each edge adds them all, so no two threads collide.
struct InjectCurrents {
  Fields fields;
  const EdgeCurrent* currents;
  int count;
  double time;

  WG_HOST_DEVICE void operator()(int first) const {
    const EdgeCurrent& edge = currents[first];
    if (first > 0 && currents[first - 1].shares_edge_with(edge)) {
      return;
    }
    double sum = 0;
    for (int i = first; i < count && currents[i].shares_edge_with(edge); ++i) {
      sum += currents[i].strength * currents[i].pulse.at(time);
    }
    const float gain = fields.updates[3 * fields.materials[edge.cell] + edge.axis].gain;
    fields.component(edge.axis)[edge.cell] -= gain * static_cast<float>(sum);
  }
};

/// Writes [probe][component].
struct SampleProbes {
  Fields fields;
  const Vec3* places;
  float* samples;

  WG_HOST_DEVICE void operator()(int i) const {
    samples[i] = fields.at(i % field_components, places[i / field_components], true);
  }
};

struct Phasor {
  double re;
  double im;
};

/// exp(−2πi f t) dt for each frequency.
struct TurnPhasors {
  const double* frequencies;
  double time;
  double interval;
  Phasor* turns;

  WG_HOST_DEVICE void operator()(int i) const {
    const double angle = -2 * pi * frequencies[i] * time;
    turns[i] = {interval * std::cos(angle), interval * std::sin(angle)};
  }
};

/// A running Fourier transform into [frequency][point][component].
struct AccumulatePhasors {
  Fields fields;
  const Vec3* places;
  int points;
  int components;
  bool total;
  const Phasor* turns;
  int frequencies;
  Phasor* sums;

  WG_HOST_DEVICE void operator()(int i) const {
    const double value = fields.at(i % components, places[i / components], total);
    for (int frequency = 0; frequency < frequencies; ++frequency) {
      Phasor& sum = sums[static_cast<std::size_t>(frequency) * points * components + i];
      sum.re += value * turns[frequency].re;
      sum.im += value * turns[frequency].im;
    }
  }
};

/// |E| at some of a line's points and frequencies, for its plot.
struct PhasorMagnitudes {
  const Phasor* sums;
  int points;
  int point_stride;
  int frequency_stride;
  int points_kept;
  double* magnitudes;

  WG_HOST_DEVICE void operator()(int point, int frequency) const {
    const Phasor* e = sums + 3 * (static_cast<std::size_t>(frequency) * frequency_stride * points +
                                  static_cast<std::size_t>(point) * point_stride);
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      sum += square(e[axis].re) + square(e[axis].im);
    }
    magnitudes[frequency * points_kept + point] = std::sqrt(sum);
  }
};

/// ε E² and H(t − dt/2) · H(t + dt/2) inside the layers. Yee's scheme conserves their sum exactly.
struct CellEnergy {
  Fields fields;

  WG_HOST_DEVICE Totals operator()(int z, int row) const {
    const Grid& grid = fields.grid;
    const Vec3i node = grid.layers + Vec3i{row / grid.interior().y, row % grid.interior().y, z};
    const float* permittivity = fields.permittivities + std::size_t{3} * fields.materials[grid.index(node)];
    Totals totals;
    WG_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float h = fields.stored(3 + axis, node);
      totals.sums[0] += permittivity[axis] * square<double>(fields.stored(axis, node));
      totals.sums[1] += static_cast<double>(h) * advance_h(h, fields.curl_e(axis, node), fields.courant);
    }
    return totals;
  }
};

/// The first six are the field components.
enum class Quantity : std::uint8_t { ex, ey, ez, hx, hy, hz, e_abs, h_abs, permittivity };

struct SliceCell {
  float value;
  float medium;  ///< Equal for equal media, so that outlines can be drawn.
};

/// One layer of cells, at their centres, with the top row first.
struct SampleSlice {
  Fields fields;
  Quantity quantity;
  bool total;
  int normal;
  float depth;  ///< In cells.
  SliceCell* cells;

  WG_HOST_DEVICE Totals operator()(int column, int row) const {
    const Grid& grid = fields.grid;
    const int across = next_axis(normal);
    const int up = last_axis(normal);
    Vec3 place;
    place[normal] = depth;
    place[across] = static_cast<float>(grid.layers[across] + column) + 0.5F;
    place[up] = static_cast<float>(grid.cells[up] - grid.layers[up] - row) - 0.5F;

    Vec3i node = place.as<int>();
    node[normal] =
        clamped(node[normal], grid.periodic[normal] ? 0 : 1, grid.cells[normal] - 1) % grid.cells[normal];
    node[across] = lesser(greater(node[across], 1), grid.cells[across] - 1);  // off the walls
    node[up] = lesser(greater(node[up], 1), grid.cells[up] - 1);
    const int edge = 3 * fields.materials[grid.index(node)] + normal;

    const float value = quantity == Quantity::permittivity ? fields.permittivities[edge] : field_at(place);
    cells[static_cast<std::size_t>(row) * grid.interior()[across] + column] = {value,
                                                                               fields.updates[edge].gain};
    return {.peak = std::isfinite(value) ? std::abs(value) : 0};
  }

  WG_HOST_DEVICE float field_at(Vec3 place) const {
    const auto which = static_cast<int>(quantity);
    const int first = which < field_components ? which : 3 * (which - field_components);
    const float unit = first < 3 ? 1 : static_cast<float>(1 / vacuum_impedance);
    if (which < field_components) {
      return unit * fields.at(first, place, total);
    }
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      sum += square<double>(fields.at(first + axis, place, total));
    }
    return unit * static_cast<float>(std::sqrt(sum));
  }
};

/// Fits the slice into the picture, interpolates it, and outlines the objects.
struct ColorSlice {
  const SliceCell* cells;
  int columns;
  int rows;
  bool decibels;
  float low;
  float high;
  const Rgba* colors;
  PictureTarget target;

  WG_HOST_DEVICE SliceCell cell(float column, float row) const {
    return cells[static_cast<std::size_t>(clamped(static_cast<int>(row), 0, rows - 1)) * columns +
                 clamped(static_cast<int>(column), 0, columns - 1)];
  }

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const Vec3 size = Vec3i{columns, rows, 0}.as<float>();
    const Vec3 picture = Vec3i{target.width, target.height, 0}.as<float>();
    const float scale = greater(size.x / picture.x, size.y / picture.y);
    const Vec3 at = 0.5F * size + scale * (Vec3i{x, y, 0}.as<float>() + Vec3{0.5F, 0.5F, 0} - 0.5F * picture);
    if (at.x < 0 || at.y < 0 || at.x > size.x || at.y > size.y) {
      target.put(x, y, {});
      return;
    }

    const float left = std::floor(at.x - 0.5F);
    const float top = std::floor(at.y - 0.5F);
    const auto along_row = [&](float row) {
      const float first = cell(left, row).value;
      return first + (at.x - 0.5F - left) * (cell(left + 1, row).value - first);
    };
    const float upper = along_row(top);
    float value = upper + (at.y - 0.5F - top) * (along_row(top + 1) - upper);
    if (decibels) {
      value = 20 * std::log10(std::abs(value));
    }
    const float share = clamped((value - low) / (high - low), 0.0F, 1.0F);
    const Rgba color = colors[static_cast<int>(std::rint(share * (color_map_size - 1)))];

    const float reach = scale * greater(1.0F, picture.y / 700);
    const float medium = cell(at.x, at.y).medium;
    const bool on_outline =
        cell(at.x + reach, at.y).medium != medium || cell(at.x, at.y + reach).medium != medium;
    target.put(x, y, on_outline ? pack(mix(unpack(color), Vec3{1, 1, 1}, 0.45F)) : color);
  }
};

}  // namespace warpglass::fdtd
