#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compute/core/graphics/camera.hpp"
#include "compute/core/graphics/color.hpp"

namespace warpglass {

/// Where a kernel puts its pixels: a mapped GL texture if there is a surface, else plain memory.
/// Row 0 is the top one.
struct PictureTarget {
  int width = 0;
  int height = 0;
  Rgba* pixels = nullptr;
  unsigned long long surface = 0;

  WG_HOST_DEVICE void put(int x, int y, Rgba color) const {
#ifdef __CUDA_ARCH__
    if (surface != 0) {
      surf2Dwrite(make_uchar4(color.r, color.g, color.b, color.a), surface, x * 4, y);
      return;
    }
#endif
    pixels[static_cast<std::size_t>(y) * width + x] = color;
  }
};

struct MeshVertex {
  Vec3 position;
  Vec3 normal;
  Rgba color;  ///< Alpha below 255 blends the surface into the backdrop.
};

/// The part of a mesh that does not change during a run.
struct MeshTopology {
  int vertices = 0;
  std::vector<std::uint32_t> triangles;  ///< Three vertex indices for each triangle.
};

/// Where a simulation draws a frame. The memory is on the simulation's back end.
struct FrameTarget {
  PictureTarget picture;
  MeshVertex* vertices = nullptr;
};

/// What a simulation draws: a picture of this size or, if there is a topology, a mesh.
struct FrameLayout {
  int width = 0;
  int height = 0;
  std::shared_ptr<const MeshTopology> mesh;

  std::size_t bytes() const {
    return mesh ? sizeof(MeshVertex) * mesh->vertices : sizeof(Rgba) * width * height;
  }

  FrameTarget target_in(void* memory) const {
    return {{width, height, static_cast<Rgba*>(memory)}, static_cast<MeshVertex*>(memory)};
  }
};

struct ColorBar {
  std::string label;
  double low = 0;
  double high = 1;
  std::vector<Rgba> colors;

  bool operator==(const ColorBar&) const = default;
};

/// The camera, and a bounding sphere that sizes the shadow map and the depth range.
struct MeshView {
  Camera camera;
  Vec3 center;
  float radius = 1;
};

/// A part of a picture, in pixels from its top left corner.
struct PixelRect {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
};

/// A part of a picture that shows a rectangle in the scene's space.
struct PlacedSlice {
  PixelRect pixels;
  Vec3d corner;  ///< The bottom left corner.
  Vec3d right;   ///< From that corner to its neighbours.
  Vec3d up;
};

/// A picture that holds a box of texels. Each layer along z is a tile, with x to the right and y down, and
/// the tiles fill rows. Alpha is the density, from 0 to 1.
struct PlacedVolume {
  Vec3i counts;
  int tiles_in_row = 1;
  Vec3d low;
  Vec3d high;
};

/// What the viewer needs to know about a frame beside its pixels or vertices.
struct FrameNotes {
  std::string caption;
  std::optional<ColorBar> color_bar;
  MeshView view;
  std::vector<PlacedSlice> slices;
  std::optional<PlacedVolume> volume;
};

struct Image {
  int width = 0;
  int height = 0;
  std::vector<Rgba> pixels;
};

inline constexpr int largest_picture_side = 1'000'000;

}  // namespace warpglass
