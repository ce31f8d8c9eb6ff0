#include <gmock/gmock.h>

#include "compute/core/capabilities/design.hpp"
#include "compute/core/device/buffer.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

constexpr Vec3d dipole_place{0.022, -0.012, 0.008};

struct SpatialFrame {
  FrameLayout layout;
  FrameNotes notes;
  std::vector<Rgba> pixels;
};

/// The near field of a dipole that is off the middle of an uneven box, and strongest at the dipole.
SpatialFrame near_field(const std::string& layout, Backend backend) {
  Run run(scene_of("fdtd", R"(
    grid = {size = [0.08, 0.06, 0.04], cell = 0.002}
    time.duration = 1.5e-9
    source = [{position = [0.022, -0.012, 0.008], polarization = [0, 0, 1], band = [0.5e9, 1.5e9]}]
    view = {component = "e_abs", axis = "z", position = 0.6})",
                   {"view.layout=" + layout}),
          backend);
  run.advance_to();
  Spatial& spatial = *run.capability<Spatial>();
  const FrameLayout size = spatial.spatial_layout();
  const Buffer<Rgba> pixels(run.queue(), static_cast<std::size_t>(size.width) * size.height);
  FrameNotes notes = spatial.draw_spatial(size.target_in(pixels.data()));
  return {size, std::move(notes), pixels.download()};
}

BACKEND_SUITE(FdtdInSpace);

TEST_P(FdtdInSpace, AVolumeIsDensestAtItsSource) {
  const SpatialFrame frame = near_field("volume", GetParam());
  const PlacedVolume volume = frame.notes.volume.value();
  const std::uint8_t densest = std::ranges::max(frame.pixels, {}, &Rgba::a).a;
  Bounds<double> found;
  for (int index = 0; index < std::ssize(frame.pixels); ++index) {
    const int x = index % frame.layout.width;
    const int y = index / frame.layout.width;
    const Vec3i texel{x % volume.counts.x, y % volume.counts.y,
                      x / volume.counts.x + y / volume.counts.y * volume.tiles_in_row};
    if (frame.pixels[index].a == densest) {
      Vec3d place;
      for (int axis = 0; axis < 3; ++axis) {
        place[axis] =
            std::lerp(volume.low[axis], volume.high[axis], (texel[axis] + 0.5) / volume.counts[axis]);
      }
      found = found.with(place);
    }
  }
  EXPECT_LT(length(found.center() - dipole_place), 0.003);
}

TEST_P(FdtdInSpace, ASliceIsBrightestUnderItsSource) {
  const SpatialFrame frame = near_field("slice", GetParam());
  const PlacedSlice slice = frame.notes.slices.at(0);
  const auto brightness = [](Rgba color) { return color.r + color.g + color.b; };
  const auto index =
      static_cast<int>(std::ranges::max_element(frame.pixels, {}, brightness) - frame.pixels.begin());
  const int row = index / frame.layout.width;
  const Vec3d place = slice.corner + (index % frame.layout.width + 0.5) / slice.pixels.width * slice.right +
                      (1 - (row + 0.5) / slice.pixels.height) * slice.up;
  EXPECT_LT(length(place - Vec3d{dipole_place.x, dipole_place.y, 0.004}), 0.004);
}

}  // namespace
}  // namespace warpglass::test
