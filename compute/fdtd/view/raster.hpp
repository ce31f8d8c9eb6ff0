#pragma once

#include "compute/core/device/buffer.hpp"
#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// Equal pixels or texels over the region inside the PML. On a uniform grid they are whole cells.
struct Raster {
  Vec3i counts;
  std::array<const float*, 3>
      places{};  ///< Along each axis, the place in cells of each boundary and each middle.

  WG_HOST_DEVICE float place(int axis, int half) const {
    return (axis == 0 ? places[0] : (axis == 1 ? places[1] : places[2]))[half];
  }

  /// With 0 for `half`, the pixel's low corner; with 1 its middle; and with 2 its high corner.
  WG_HOST_DEVICE Vec3 place_of(Vec3i pixel, int half = 1) const {
    return {place(0, 2 * pixel.x + half), place(1, 2 * pixel.y + half), place(2, 2 * pixel.z + half)};
  }
};

class RasterStorage {
 public:
  RasterStorage() = default;

  /// The pixels are as fine as the cells, with at most `max_count` along an axis.
  RasterStorage(const FieldModel& model, int max_count, Queue& queue);

  const Raster& raster() const { return raster_; }
  Vec3d sides() const { return sides_; }  ///< A pixel's, in metres.

 private:
  Raster raster_;
  Vec3d sides_;
  std::array<Buffer<float>, 3> places_;
};

/// The most pixels along a side of a slice.
int max_slice_pixels(const FieldModel& model);

}  // namespace warpglass::fdtd
