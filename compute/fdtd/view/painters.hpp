#pragma once

// Kernels that sample the fields into slices and colour them.

#include "compute/core/device/launch.hpp"
#include "compute/core/graphics/frame.hpp"
#include "compute/fdtd/monitors/sar.hpp"
#include "compute/fdtd/view/quantity.hpp"
#include "compute/fdtd/view/raster.hpp"

namespace warpglass::fdtd {

struct SliceCell {
  float value;
  int cell_material;
};

/// The quantity being displayed, which can be sampled at any position.
struct DisplayedField {
  Fields fields;
  Quantity quantity;
  bool total;
  Overlay sar;

  /// The stepped grid's cell at a position in it, clamped away from the walls, whose edges have no material.
  WG_HOST_DEVICE Vec3i cell_at(Vec3 place) const {
    const Grid& grid = fields.grid;
    Vec3i cell = place.as<int>();
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = min(max(cell[axis], grid.periodic[axis] ? 0 : 1), grid.cells[axis] - 1);
    }
    return cell;
  }

  WG_HOST_DEVICE int cell_material_at(Vec3i cell) const {
    return fields.owned.has(cell.x) ? fields.cell_materials[fields.materials[fields.index(cell)]] : 0;
  }

  /// The material in the middle of a box of cells. A wire, a sheet or a source anywhere in it comes first.
  WG_HOST_DEVICE int material_in(const Bounds<float>& in_model) const {
    const Bounds<float> box = Bounds<float>{}
                                  .with(fields.folding.stepped(in_model.low))
                                  .with(fields.folding.stepped(in_model.high));
    const Vec3i middle = cell_at(box.center());
    if (!fields.owned.has(middle.x)) {
      return 0;
    }
    int shown = cell_material_at(middle);
    const Vec3i first = cell_at(box.low);
    const Vec3i last = component_max(first, cell_at(box.high - Vec3{0.01F, 0.01F, 0.01F}));
    for (Vec3i cell = first; cell.x <= last.x; ++cell.x) {
      for (cell.y = first.y; cell.y <= last.y; ++cell.y) {
        for (cell.z = first.z; cell.z <= last.z; ++cell.z) {
          const int own =
              fields.held.has(cell.x) ? fields.cell_materials[fields.materials[fields.index(cell)]] : 0;
          shown = own >= probe_marker || (own == metal_material && shown < probe_marker) ? own : shown;
        }
      }
    }
    return shown;
  }

  WG_HOST_DEVICE float value_at(Vec3 place, int normal) const {
    if (quantity >= Quantity::permittivity) {
      const Vec3 stepped = fields.folding.stepped(place);
      const Vec3i cell = cell_at(stepped);
      if (!fields.owned.has(cell.x)) {
        return 0;
      }
      return quantity == Quantity::permittivity
                 ? fields.permittivities[fields.edge(normal, cell)]
                 : (quantity == Quantity::sar ? sar.at(cell + fields.folding.shift)
                                              : static_cast<float>(cell_material_at(cell)));
    }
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

WG_HOST_DEVICE inline Totals size_of(float value) {
  return {.peak = std::isfinite(value) ? std::abs(value) : 0};
}

/// Metal is grey, a source red and a probe green. Other materials are a golden angle apart in hue.
WG_HOST_DEVICE inline Vec3 material_color(int cell_material) {
  if (cell_material == vacuum_material || cell_material == metal_material) {
    return cell_material == vacuum_material ? Vec3{0.07F, 0.08F, 0.1F} : Vec3{0.82F, 0.83F, 0.86F};
  }
  if (cell_material >= probe_marker) {
    return cell_material == source_marker ? Vec3{1, 0.25F, 0.2F} : Vec3{0.3F, 0.95F, 0.45F};
  }
  const float hue = 2.39996F * static_cast<float>(cell_material);
  return Vec3{0.55F, 0.55F, 0.55F} +
         0.25F * Vec3{std::cos(hue), std::cos(hue - 2.0944F), std::cos(hue + 2.0944F)};
}

struct Coloring {
  bool of_materials;
  bool is_signed;
  float decibels;  ///< The decibels for a factor of ten, or 0 for a linear scale.
  float low;
  float high;
  const Rgba* colors;

  WG_HOST_DEVICE float share(float value) const {
    return clamped(((decibels > 0 ? decibels * std::log10(std::abs(value)) : value) - low) / (high - low),
                   0.0F, 1.0F);
  }

  /// How strongly a volume glows and absorbs, from 0 to 1.
  WG_HOST_DEVICE float density(float share) const {
    const float strength = square(is_signed ? 2 * share - 1 : share);
    return decibels > 0 ? square(strength) : strength;
  }

  WG_HOST_DEVICE Rgba color(float share) const {
    return colors[static_cast<int>(std::rint(share * (color_map_size - 1)))];
  }
};

/// One layer of pixels, at their centres, with the top row first.
struct SampleSlice {
  DisplayedField shown;
  Raster raster;
  int normal;
  float depth;  ///< The slice's position along its normal, in cells.
  SliceCell* cells;

  WG_HOST_DEVICE Totals operator()(int column, int row) const {
    const int across = next_axis(normal);
    const int up = last_axis(normal);
    Vec3 place;
    place[normal] = depth;
    place[across] = raster.place(across, 2 * column + 1);
    place[up] = raster.place(up, 2 * (raster.counts[up] - row) - 1);
    const float value = shown.value_at(place, normal);
    Bounds<float> around{place, place};
    around.low[across] = raster.place(across, 2 * column);
    around.high[across] = raster.place(across, 2 * column + 2);
    around.low[up] = raster.place(up, 2 * (raster.counts[up] - row - 1));
    around.high[up] = raster.place(up, 2 * (raster.counts[up] - row));
    cells[static_cast<std::size_t>(row) * raster.counts[across] + column] = {value,
                                                                             shown.material_in(around)};
    return size_of(value);
  }
};

struct ClearPicture {
  PictureTarget target;
  WG_HOST_DEVICE void operator()(int x, int y) const { target.put(x, y, {}); }
};

/// Fits a table of cells into a panel, interpolates it, and outlines the objects.
struct ColorSlice {
  const SliceCell* cells;
  int columns;
  int rows;
  float aspect;  ///< A cell's height over its width.
  Coloring coloring;
  PixelRect panel;
  PictureTarget target;

  WG_HOST_DEVICE SliceCell cell(float column, float row) const {
    return cells[static_cast<std::size_t>(clamped(static_cast<int>(row), 0, rows - 1)) * columns +
                 clamped(static_cast<int>(column), 0, columns - 1)];
  }

  WG_HOST_DEVICE void operator()(int x, int y) const {
    target.put(panel.left + x, panel.top + y, color_at(x, y));
  }

  WG_HOST_DEVICE Rgba color_at(int x, int y) const {
    const Vec3 size = Vec3i{columns, rows, 0}.as<float>();
    const Vec3 picture = Vec3i{panel.width, panel.height, 0}.as<float>();
    const Vec3 scale = max(size.x / picture.x, aspect * size.y / picture.y) * Vec3{1, 1 / aspect, 0};
    const Vec3 at = 0.5F * size + scale * (Vec3i{x, y, 0}.as<float>() + Vec3{0.5F, 0.5F, 0} - 0.5F * picture);
    if (at.x < 0 || at.y < 0 || at.x > size.x || at.y > size.y) {
      return {};
    }
    const int cell_material = cell(at.x, at.y).cell_material;
    if (coloring.of_materials) {
      return pack(material_color(cell_material));
    }

    const float left = std::floor(at.x - 0.5F);
    const float top = std::floor(at.y - 0.5F);
    const auto along_row = [&](float row) {
      const float first = cell(left, row).value;
      return first + (at.x - 0.5F - left) * (cell(left + 1, row).value - first);
    };
    const float upper = along_row(top);
    const Rgba color =
        coloring.color(coloring.share(upper + (at.y - 0.5F - top) * (along_row(top + 1) - upper)));

    const Vec3 reach = max(1.0F, picture.y / 700) * scale;
    const auto differs = [&](int other) {
      return other != cell_material && max(other, cell_material) < probe_marker;
    };
    const bool on_outline = differs(cell(at.x + reach.x, at.y).cell_material) ||
                            differs(cell(at.x, at.y + reach.y).cell_material);
    return on_outline ? pack(mix(unpack(color), Vec3{1, 1, 1}, 0.45F)) : color;
  }
};

}  // namespace warpglass::fdtd
