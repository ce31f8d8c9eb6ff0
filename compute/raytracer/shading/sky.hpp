#pragma once

#include <memory>
#include <vector>

#include "compute/io/image/picture_file.hpp"
#include "compute/raytracer/shading/environment.hpp"
#include "compute/raytracer/shading/one_lane.hpp"
#include "compute/raytracer/shading/sampler.hpp"
#include "compute/raytracer/shading/scattering.hpp"

namespace warpglass::raytracer {

/// An equirectangular environment map, with the distribution that importance-samples its cells.
struct Panorama {
  LinearPicture picture;
  int columns = 0;  ///< The columns of cells, or 0 if the map is too uniform to be worth sampling.
  int rows = 0;
  /// The DiscreteDistribution of the rows, and then that of each row's columns.
  std::vector<std::uint32_t> starts;
  bool had_bad_pixels = false;

  std::size_t bytes() const {
    return picture.pixels.size() * sizeof(Vec3) + starts.size() * sizeof(starts[0]);
  }
};

/// Throws InputError.
std::shared_ptr<const Panorama> read_panorama(const std::string& path);

#include "compute/raytracer/shading/sources.inl"

/// The environment light, which escaped rays see.
struct Sky {
  Environment gradient;
  const Vec3* pixels = nullptr;
  int width = 0;
  int height = 0;
  float strength = 1;
  float turn = 0;  ///< The rotation about y, in turns.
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
            row_distribution().probability(row) *
                column_distributions().probability(row * column_distributions().words() + column)};
  }

  WG_HOST_DEVICE DiscreteDistribution row_distribution() const { return {starts, rows}; }
  WG_HOST_DEVICE DiscreteDistribution column_distributions() const {
    return {starts + row_distribution().words(), columns};
  }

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
    return strength * mix(along_row(row), along_row(min(row + 1, height - 1)), y - static_cast<float>(row));
  }
};

#include "compute/raytracer/shading/sky.inl"

}  // namespace warpglass::raytracer
