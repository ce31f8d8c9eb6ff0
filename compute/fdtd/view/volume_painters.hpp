#pragma once

// The volume rendering, on the back end.

#include "compute/fdtd/view/painters.hpp"

namespace warpglass::fdtd {

/// A coarse copy of the grid.
struct Texture {
  Vec3i counts;
  SliceCell* texels;

  WG_HOST_DEVICE SliceCell& at(Vec3i texel) const {
    return texels[(texel.x * counts.y + texel.y) * counts.z + texel.z];
  }
};

struct SampleTexture {
  DisplayedField shown;
  Raster raster;
  Texture texture;
  bool with_cell_materials;

  WG_HOST_DEVICE Totals operator()(int z, int row) const {
    const Vec3i texel{row / texture.counts.y, row % texture.counts.y, z};
    SliceCell& cell = texture.at(texel);
    cell.value = shown.value_at(raster.place_of(texel), 2);
    if (with_cell_materials) {
      cell.cell_material = shown.material_in({raster.place_of(texel, 0), raster.place_of(texel, 2)});
    }
    return size_of(cell.value);
  }
};

/// Orthographic volume ray casting, with an emission-absorption model for the field's magnitude. The objects'
/// surfaces are lit and translucent.
struct RenderVolume {
  Texture texture;
  Coloring coloring;
  Vec3 right;  ///< From the picture's centre to its edge, in texels.
  Vec3 up;
  Vec3 forward;  ///< One step along a ray.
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

  /// The cosine between the view and a surface's normal, which is estimated from the neighbouring texels'
  /// materials.
  WG_HOST_DEVICE float facing(Vec3i at, int cell_material) const {
    Vec3 normal;
    for (int i = 0; i < 27; ++i) {
      const Vec3i offset{i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1};
      normal += texel(at + offset).cell_material == cell_material ? offset.as<float>() : Vec3{};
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
      enter = max(enter, min(-start[axis] / slope, (size[axis] - start[axis]) / slope));
      leave = min(leave, max(-start[axis] / slope, (size[axis] - start[axis]) / slope));
    }
    pixels[y * side + x] = enter < leave ? pack(march(start + enter * forward, leave - enter)) : Rgba{};
  }

  /// A surface's opacity. When a field is shown, sources and probes are hidden, and other materials are
  /// faint.
  WG_HOST_DEVICE float opacity_of(int cell_material) const {
    if (cell_material == background || (cell_material >= probe_marker && !coloring.of_materials)) {
      return 0;
    }
    if (cell_material == metal_material || cell_material >= probe_marker) {
      return 0.9F;
    }
    return coloring.of_materials ? 0.55F : 0.12F;
  }

  WG_HOST_DEVICE Vec3 march(Vec3 start, float steps) const {
    const float density = 14 * length(forward) / static_cast<float>(max_component(texture.counts));
    Vec3 light;
    float clear = 1;
    const auto add = [&](Vec3 color, float opacity) {
      light += clear * opacity * color;
      clear *= 1 - opacity;
    };
    const Vec3 frame_color{0.45F, 0.47F, 0.5F};
    add(frame_color, on_frame(start) ? 0.8F : 0);
    int cell_material = background;
    for (int i = 0; static_cast<float>(i) < steps && clear > 0.02F; ++i) {
      const Vec3 place = start + min(static_cast<float>(i) + 0.5F, steps) * forward;
      if (const int here = texel(place.as<int>()).cell_material; here != cell_material) {
        cell_material = here;
        if (const float opacity = opacity_of(here); opacity > 0) {
          add((0.35F + 0.65F * facing(place.as<int>(), here)) * material_color(here), opacity);
        }
      }
      if (!coloring.of_materials) {
        const float share = coloring.share(value_at(place));
        add(unpack(coloring.color(share)), min(1.0F, density * coloring.density(share)));
      }
    }
    add(on_frame(start + steps * forward) ? frame_color : material_color(vacuum_material), 1);
    return light;
  }
};

/// Colours the texels as the tiles of a PlacedVolume, for OpenGL to render.
struct ColorTexels {
  Texture texture;
  Coloring coloring;
  int tiles_in_row;
  PictureTarget target;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const Vec3i counts = texture.counts;
    const Vec3i texel{x % counts.x, y % counts.y, y / counts.y * tiles_in_row + x / counts.x};
    Rgba color{0, 0, 0, 0};
    if (texel.z < counts.z) {
      const float share = coloring.share(texture.at(texel).value);
      color = coloring.color(share);
      color.a = byte_from_unit(coloring.density(share));
    }
    target.put(x, y, color);
  }
};

/// Fits a square picture into a panel.
struct PlacePicture {
  const Rgba* pixels;
  int side;
  PixelRect panel;
  PictureTarget target;

  WG_HOST_DEVICE Vec3 pixel(int x, int y) const {
    return x < 0 || y < 0 || x >= side || y >= side ? Vec3{} : unpack(pixels[y * side + x]);
  }

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const float scale = static_cast<float>(side) / static_cast<float>(min(panel.width, panel.height));
    const Vec3 at = 0.5F * (scale * Vec3i{2 * x + 1 - panel.width, 2 * y + 1 - panel.height, 0}.as<float>() +
                            Vec3i{side - 1, side - 1, 0}.as<float>());
    const Vec3i low = Vec3{std::floor(at.x), std::floor(at.y), 0}.as<int>();
    const Vec3 share = at - low.as<float>();
    const auto along_row = [&](int row) { return mix(pixel(low.x, row), pixel(low.x + 1, row), share.x); };
    target.put(panel.left + x, panel.top + y, pack(mix(along_row(low.y), along_row(low.y + 1), share.y)));
  }
};

}  // namespace warpglass::fdtd
