#pragma once

// What turns the fields into pictures, on the back end.

#include "compute/core/frame.hpp"
#include "compute/core/launch.hpp"
#include "compute/fdtd/monitors/sar.hpp"

namespace warpglass::fdtd {

/// The first six are the field components.
enum class Quantity : std::uint8_t { ex, ey, ez, hx, hy, hz, e_abs, h_abs, permittivity, sar, material };

struct SliceCell {
  float value;
  int filling;
};

/// What is on show, at any place.
struct Shown {
  Fields fields;
  Quantity quantity;
  bool total;
  Overlay sar;

  /// Off the walls, whose edges have no material.
  WG_HOST_DEVICE Vec3i cell_at(Vec3 place) const {
    const Grid& grid = fields.grid;
    Vec3i cell = place.as<int>();
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = lesser(greater(cell[axis], grid.periodic[axis] ? 0 : 1), grid.cells[axis] - 1);
    }
    return cell;
  }

  WG_HOST_DEVICE int filling_at(Vec3i cell) const {
    return fields.fillings[fields.materials[fields.grid.index(cell)]];
  }

  WG_HOST_DEVICE float value_at(Vec3 place, int normal) const {
    if (quantity >= Quantity::permittivity) {
      const Vec3i cell = cell_at(place);
      return quantity == Quantity::permittivity
                 ? fields.permittivities[fields.edge(normal, cell)]
                 : (quantity == Quantity::sar ? sar.at(cell) : static_cast<float>(filling_at(cell)));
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
WG_HOST_DEVICE inline Vec3 filling_color(int filling) {
  if (filling == vacuum_material || filling == metal_material) {
    return filling == vacuum_material ? Vec3{0.07F, 0.08F, 0.1F} : Vec3{0.82F, 0.83F, 0.86F};
  }
  if (filling >= probe_filling) {
    return filling == source_filling ? Vec3{1, 0.25F, 0.2F} : Vec3{0.3F, 0.95F, 0.45F};
  }
  const float hue = 2.39996F * static_cast<float>(filling);
  return Vec3{0.55F, 0.55F, 0.55F} +
         0.25F * Vec3{std::cos(hue), std::cos(hue - 2.0944F), std::cos(hue + 2.0944F)};
}

struct Coloring {
  bool of_materials;
  bool is_signed;
  float decibels;  ///< For each tenfold, or 0 for a linear scale.
  float low;
  float high;
  const Rgba* colors;

  WG_HOST_DEVICE float share(float value) const {
    return clamped(((decibels > 0 ? decibels * std::log10(std::abs(value)) : value) - low) / (high - low),
                   0.0F, 1.0F);
  }

  WG_HOST_DEVICE Rgba color(float share) const {
    return colors[static_cast<int>(std::rint(share * (color_map_size - 1)))];
  }
};

/// A part of the picture.
struct Panel {
  int left;
  int top;
  int width;
  int height;
};

/// One layer of cells, at their centres, with the top row first.
struct SampleSlice {
  Shown shown;
  Box box;
  int normal;
  float depth;  ///< In cells.
  SliceCell* cells;

  WG_HOST_DEVICE Totals operator()(int column, int row) const {
    const int across = next_axis(normal);
    const int up = last_axis(normal);
    Vec3 place;
    place[normal] = depth;
    place[across] = static_cast<float>(box.low[across] + column) + 0.5F;
    place[up] = static_cast<float>(box.high[up] - row) - 0.5F;
    const float value = shown.value_at(place, normal);
    cells[static_cast<std::size_t>(row) * box.sides()[across] + column] = {
        value, shown.filling_at(shown.cell_at(place))};
    return size_of(value);
  }
};

/// Fits a table of cells into a panel, interpolates it, and outlines the objects.
struct ColorSlice {
  const SliceCell* cells;
  int columns;
  int rows;
  float aspect;  ///< A cell's height over its width.
  Coloring coloring;
  Panel panel;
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
    const Vec3 scale = greater(size.x / picture.x, aspect * size.y / picture.y) * Vec3{1, 1 / aspect, 0};
    const Vec3 at = 0.5F * size + scale * (Vec3i{x, y, 0}.as<float>() + Vec3{0.5F, 0.5F, 0} - 0.5F * picture);
    if (at.x < 0 || at.y < 0 || at.x > size.x || at.y > size.y) {
      return {};
    }
    const int filling = cell(at.x, at.y).filling;
    if (coloring.of_materials) {
      return pack(filling_color(filling));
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

    const Vec3 reach = greater(1.0F, picture.y / 700) * scale;
    const auto differs = [&](int other) {
      return other != filling && greater(other, filling) < probe_filling;
    };
    const bool on_outline =
        differs(cell(at.x + reach.x, at.y).filling) || differs(cell(at.x, at.y + reach.y).filling);
    return on_outline ? pack(mix(unpack(color), Vec3{1, 1, 1}, 0.45F)) : color;
  }
};

/// A coarse copy of the grid: each texel stands for `stride` cells a side.
struct Texture {
  Vec3i counts;
  int stride;
  SliceCell* texels;

  WG_HOST_DEVICE SliceCell& at(Vec3i texel) const {
    return texels[(texel.x * counts.y + texel.y) * counts.z + texel.z];
  }
};

struct SampleTexture {
  Shown shown;
  Box box;
  Texture texture;
  bool with_fillings;

  WG_HOST_DEVICE Totals operator()(int z, int row) const {
    const Vec3i texel{row / texture.counts.y, row % texture.counts.y, z};
    const Vec3i first = box.low + texture.stride * texel;
    const Vec3 middle = first.as<float>() + 0.5F * static_cast<float>(texture.stride) * Vec3{1, 1, 1};
    SliceCell& cell = texture.at(texel);
    cell.value = shown.value_at(middle, 2);
    if (with_fillings) {
      // A wire or a source must not fall between the texels.
      cell.filling = shown.filling_at(shown.cell_at(middle));
      const int side = texture.stride;
      for (int i = 0; i < side * side * side; ++i) {
        const int filling = shown.filling_at(
            shown.cell_at((first + Vec3i{i / side / side, i / side % side, i % side}).as<float>()));
        cell.filling = filling >= probe_filling || (filling == metal_material && cell.filling < probe_filling)
                           ? filling
                           : cell.filling;
      }
    }
    return size_of(cell.value);
  }
};

/// Parallel rays through the texture. The field glows and absorbs in proportion to its size, and the
/// objects' surfaces are lit, and thin enough to see through.
struct RenderVolume {
  Texture texture;
  Coloring coloring;
  Vec3 right;  ///< In texels, from the picture's middle to its edge.
  Vec3 up;
  Vec3 forward;  ///< One step.
  int background;
  int side;
  Rgba* pixels;

  WG_HOST_DEVICE SliceCell texel(Vec3i at) const {
    const Vec3i last = texture.counts - Vec3i{1, 1, 1};
    return texture.at({clamped(at.x, 0, last.x), clamped(at.y, 0, last.y), clamped(at.z, 0, last.z)});
  }

  WG_HOST_DEVICE float value_at(Vec3 place) const {
    const Vec3i low = (place + Vec3{0.5F, 0.5F, 0.5F}).as<int>() - Vec3i{1, 1, 1};
    const Vec3 share = place - Vec3{0.5F, 0.5F, 0.5F} - low.as<float>();
    float sum = 0;
    WG_EACH
    for (int i = 0; i < 8; ++i) {
      const Vec3i corner{i / 4, i / 2 % 2, i % 2};
      sum += texel(low + corner).value * (corner.x != 0 ? share.x : 1 - share.x) *
             (corner.y != 0 ? share.y : 1 - share.y) * (corner.z != 0 ? share.z : 1 - share.z);
    }
    return sum;
  }

  /// How squarely a surface faces the eye, from which neighbours are of the same filling.
  WG_HOST_DEVICE float facing(Vec3i at, int filling) const {
    Vec3 normal;
    for (int i = 0; i < 27; ++i) {
      const Vec3i offset{i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1};
      normal += texel(at + offset).filling == filling ? offset.as<float>() : Vec3{};
    }
    return length(normal) > 0 ? std::abs(dot(normalized(normal), normalized(forward))) : 0.7F;
  }

  WG_HOST_DEVICE bool on_frame(Vec3 place) const {
    const float width = 2.5F * length(right) / static_cast<float>(side);
    int faces = 0;
    for (int axis = 0; axis < 3; ++axis) {
      faces += place[axis] < width || place[axis] > static_cast<float>(texture.counts[axis]) - width ? 1 : 0;
    }
    return faces >= 2;
  }

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const Vec3 size = texture.counts.as<float>();
    const Vec3 across = Vec3i{2 * x + 1 - side, side - 1 - 2 * y, 0}.as<float>() / static_cast<float>(side);
    const Vec3 start = 0.5F * size + across.x * right + across.y * up;
    float enter = -1e9F;
    float leave = 1e9F;
    for (int axis = 0; axis < 3; ++axis) {
      const float slope = std::abs(forward[axis]) > 1e-6F ? forward[axis] : 1e-6F;
      enter = greater(enter, lesser(-start[axis] / slope, (size[axis] - start[axis]) / slope));
      leave = lesser(leave, greater(-start[axis] / slope, (size[axis] - start[axis]) / slope));
    }
    pixels[y * side + x] = enter < leave ? pack(march(start + enter * forward, leave - enter)) : Rgba{};
  }

  /// Of a surface. Beside a field, sources and probes are left out, and other materials are faint.
  WG_HOST_DEVICE float opacity_of(int filling) const {
    if (filling == background || (filling >= probe_filling && !coloring.of_materials)) {
      return 0;
    }
    if (filling == metal_material || filling >= probe_filling) {
      return 0.9F;
    }
    return coloring.of_materials ? 0.55F : 0.12F;
  }

  WG_HOST_DEVICE Vec3 march(Vec3 start, float steps) const {
    const float density = 14 * length(forward) / static_cast<float>(largest(texture.counts));
    Vec3 light;
    float clear = 1;
    const auto add = [&](Vec3 color, float opacity) {
      light += clear * opacity * color;
      clear *= 1 - opacity;
    };
    const Vec3 frame_color{0.45F, 0.47F, 0.5F};
    add(frame_color, on_frame(start) ? 0.8F : 0);
    int filling = background;
    for (int i = 0; static_cast<float>(i) < steps && clear > 0.02F; ++i) {
      const Vec3 place = start + lesser(static_cast<float>(i) + 0.5F, steps) * forward;
      if (const int here = texel(place.as<int>()).filling; here != filling) {
        filling = here;
        if (const float opacity = opacity_of(here); opacity > 0) {
          add((0.35F + 0.65F * facing(place.as<int>(), here)) * filling_color(here), opacity);
        }
      }
      if (!coloring.of_materials) {
        const float share = coloring.share(value_at(place));
        const float strength = coloring.is_signed ? std::abs(2 * share - 1) : share;
        add(unpack(coloring.color(share)),
            lesser(1.0F, density * square(strength) * (coloring.decibels > 0 ? square(strength) : 1)));
      }
    }
    add(on_frame(start + steps * forward) ? frame_color : filling_color(vacuum_material), 1);
    return light;
  }
};

/// Fits a square picture into a panel.
struct PlacePicture {
  const Rgba* pixels;
  int side;
  Panel panel;
  PictureTarget target;

  WG_HOST_DEVICE Vec3 pixel(int x, int y) const {
    return x < 0 || y < 0 || x >= side || y >= side ? Vec3{} : unpack(pixels[y * side + x]);
  }

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const float scale = static_cast<float>(side) / static_cast<float>(lesser(panel.width, panel.height));
    const Vec3 at = 0.5F * (scale * Vec3i{2 * x + 1 - panel.width, 2 * y + 1 - panel.height, 0}.as<float>() +
                            Vec3i{side - 1, side - 1, 0}.as<float>());
    const Vec3i low = Vec3{std::floor(at.x), std::floor(at.y), 0}.as<int>();
    const Vec3 share = at - low.as<float>();
    const auto along_row = [&](int row) { return mix(pixel(low.x, row), pixel(low.x + 1, row), share.x); };
    target.put(panel.left + x, panel.top + y, pack(mix(along_row(low.y), along_row(low.y + 1), share.y)));
  }
};

}  // namespace warpglass::fdtd
