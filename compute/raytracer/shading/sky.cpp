#include "compute/raytracer/shading/sky.hpp"

#include <algorithm>
#include <numeric>

#include "compute/io/file_cache.hpp"

namespace warpglass::raytracer {
namespace {

/// Appends the words of a DiscreteDistribution. Returns the sum of the weights.
double append_distribution(const std::vector<double>& weights, std::vector<std::uint32_t>& words) {
  constexpr std::uint32_t whole = 0xffffffffU;
  constexpr int part_bits = 32 - DiscreteDistribution::guide_bits;
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<std::uint32_t> starts;
  double before = 0;
  for (const double weight : weights) {
    starts.push_back(sum > 0 ? static_cast<std::uint32_t>(before / sum * whole) : 0);
    before += weight;
  }
  words.insert(words.end(), starts.begin(), starts.end());
  words.push_back(whole);
  const auto outcome_of = [&](std::uint32_t number) {
    return static_cast<std::uint32_t>(std::ranges::upper_bound(starts, number) - starts.begin() - 1);
  };
  for (std::uint32_t part = 0; part < 1U << DiscreteDistribution::guide_bits; ++part) {
    words.push_back(outcome_of(part << part_bits) | outcome_of(min(((part + 1) << part_bits) - 1, whole - 1))
                                                        << 16);
  }
  return sum;
}

/// The mean brightness of each cell, as the bilinear filter spreads it.
std::vector<double> cell_brightness(const LinearPicture& picture, int columns, int rows) {
  constexpr std::array spread{0.125, 0.75, 0.125};
  std::vector<double> cells(static_cast<std::size_t>(columns) * rows);
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      const Vec3 pixel = picture.pixels[static_cast<std::size_t>(y) * picture.width + x];
      for (int i = 0; i < 9; ++i) {
        const std::int64_t row = clamped(y + i / 3 - 1, 0, picture.height - 1);
        const std::int64_t column = (x + i % 3 - 1 + picture.width) % picture.width;
        cells[(2 * row + 1) * rows / (2LL * picture.height) * columns +
              (2 * column + 1) * columns / (2LL * picture.width)] +=
            spread[i / 3] * spread[i % 3] * (pixel.x + pixel.y + pixel.z);
      }
    }
  }
  return cells;
}

/// Builds the sampling distribution with MIS compensation (Karlík and others, 2019): BSDF sampling finds the
/// dim parts well enough.
void prepare_sampling(Panorama& panorama) {
  constexpr int max_columns = 2048;
  constexpr double left_to_scattering = 0.5;  // as a fraction of the mean brightness
  constexpr double min_bright_fraction = 0.1;
  const auto cells_along = [](int pixels, int maximum) {
    return pixels / divide_rounding_up(pixels, maximum);
  };
  const int columns = cells_along(panorama.picture.width, max_columns);
  const int rows = cells_along(panorama.picture.height, max_columns / 2);
  const std::vector<double> cells = cell_brightness(panorama.picture, columns, rows);
  const auto area_of = [&](std::size_t cell) {
    const auto row = static_cast<int>(cell / columns);
    return (std::cos(pi * row / rows) - std::cos(pi * (row + 1) / rows)) / (2 * columns);
  };
  double mean = 0;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    mean += cells[cell] * area_of(cell);
  }

  double above_mean = 0;
  std::vector<double> row_weights;
  std::vector<std::uint32_t> column_starts;
  for (std::size_t first = 0; first < cells.size(); first += columns) {
    const double area = area_of(first);
    std::vector<double> weights(columns);
    for (int column = 0; column < columns; ++column) {
      weights[column] = area * max(cells[first + column] - left_to_scattering * mean, 0.0);
      above_mean += area * max(cells[first + column] - mean, 0.0);
    }
    row_weights.push_back(append_distribution(weights, column_starts));
  }
  if (above_mean > min_bright_fraction * mean) {
    panorama.columns = columns;
    panorama.rows = rows;
    append_distribution(row_weights, panorama.starts);
    panorama.starts.insert(panorama.starts.end(), column_starts.begin(), column_starts.end());
  }
}

Panorama load_panorama(const std::string& path) {
  constexpr float brightest = 1e12F;
  constexpr float largest_half = 65504;  // what overflowed in a 16-bit file was at least this
  Panorama panorama{read_linear_picture(path)};
  for (Vec3& pixel : panorama.picture.pixels) {
    for (int channel = 0; channel < 3; ++channel) {
      float& value = pixel[channel];
      panorama.had_bad_pixels = panorama.had_bad_pixels || !std::isfinite(value);
      value = clamped(value, 0.0F, std::isinf(value) ? largest_half : brightest);
    }
  }
  prepare_sampling(panorama);
  return panorama;
}

}  // namespace

std::shared_ptr<const Panorama> read_panorama(const std::string& path) {
  static FileCache<Panorama> cache;
  return cache.get(path, {}, [&] { return load_panorama(path); });
}

}  // namespace warpglass::raytracer
