#pragma once

// The volume rendering, on the back end.

#include "compute/fdtd/view/painters.hpp"

namespace warpglass::fdtd {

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
  Box box{{}, {}};
  Texture texture;
  bool with_fillings;

  WG_HOST_DEVICE Totals operator()(int z, int row) const {
    const Vec3i texel{row / texture.counts.y, row % texture.counts.y, z};
    const Vec3i first = box.low + texture.stride * texel;
    const Vec3 middle = first.as<float>() + 0.5F * static_cast<float>(texture.stride) * Vec3{1, 1, 1};
    SliceCell& cell = texture.at(texel);
    cell.value = shown.value_at(middle, 2);
    if (with_fillings && !shown.fields.owned.has(shown.cell_at(middle).x)) {
      cell.filling = 0;
    } else if (with_fillings) {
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
