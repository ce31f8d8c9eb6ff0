#pragma once

#include <memory>
#include <vector>

#include "compute/io/picture_file.hpp"
#include "compute/raytracer/integrators.hpp"
#include "compute/raytracer/sampler.hpp"

namespace warpglass::raytracer {

/// A panorama, and the chances with which its cells are sampled.
struct Panorama {
  LinearPicture picture;
  int columns = 0;  ///< Of cells. 0 if it is so even that it is not worth sampling.
  int rows = 0;
  std::vector<std::uint32_t> starts;  ///< A Lottery of the rows, and then one of the columns for each row.
  bool had_bad_pixels = false;

  std::size_t bytes() const {
    return picture.pixels.size() * sizeof(Vec3) + starts.size() * sizeof(starts[0]);
  }
};

/// Throws InputError.
std::shared_ptr<const Panorama> read_panorama(const std::string& path);

/// Appends a Lottery's starts. Returns the sum of the weights.
double append_lottery(const std::vector<double>& weights, std::vector<std::uint32_t>& starts);

#include "compute/raytracer/laws/sources.inl"

/// What a ray sees when it misses.
struct Sky {
  Environment gradient;
  const Vec3* pixels = nullptr;
  int width = 0;
  int height = 0;
  float strength = 1;
  float turn = 0;  ///< About y, in whole turns.
  const std::uint32_t* starts = nullptr;
  int columns = 0;
  int rows = 0;

  WG_HOST_DEVICE bool is_sampled() const { return columns > 0; }

  WG_HOST_DEVICE SkyPoint at(float u, float v) const {
    if (!is_sampled()) {
      return {radiance_at(u, v)};
    }
    const auto row =
        static_cast<int>(clamped(v * static_cast<float>(rows), 0.0F, static_cast<float>(rows - 1)));
    const auto column =
        static_cast<int>(clamped(u * static_cast<float>(columns), 0.0F, static_cast<float>(columns - 1)));
    return {radiance_at(u, v),
            row_lottery().chance(row) * column_lotteries().chance(row * (columns + 1) + column)};
  }

  WG_HOST_DEVICE Lottery row_lottery() const { return {starts, rows}; }
  WG_HOST_DEVICE Lottery column_lotteries() const { return {starts + rows + 1, columns}; }

  WG_HOST_DEVICE Vec3 radiance_at(float u, float v) const {
    const float x = clamped(u, 0.0F, 1.0F) * static_cast<float>(width) + 0.5F;
    const float y = clamped(v * static_cast<float>(height) - 0.5F, 0.0F, static_cast<float>(height - 1));
    const auto column = static_cast<int>(x);
    const auto row = static_cast<int>(y);
    const auto along_row = [&](int index) {
      const Vec3* line = pixels + static_cast<std::size_t>(index) * width;
      return mix(line[column > 0 ? column - 1 : width - 1], line[column < width ? column : 0],
                 x - static_cast<float>(column));
    };
    return strength *
           mix(along_row(row), along_row(lesser(row + 1, height - 1)), y - static_cast<float>(row));
  }
};

#include "compute/raytracer/laws/sky.inl"

}  // namespace warpglass::raytracer
