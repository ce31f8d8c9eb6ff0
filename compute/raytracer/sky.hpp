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

/// What a ray sees when it misses. A panorama's top is +y, its left edge -z, and its first quarter ends at
/// +x.
struct Sky {
  struct Light {
    Vec3 direction;
    Vec3 radiance;
    float density = 0;  ///< Of `sample`, per steradian.
  };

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

  WG_HOST_DEVICE Light along(Vec3 direction) const {
    if (pixels == nullptr) {
      return {direction, gradient.radiance(direction)};
    }
    const float sine = std::sqrt(square(direction.x) + square(direction.z));
    float u = angle_in_turns(direction.x, -direction.z) + turn;
    u -= std::floor(u);
    const float v = 2 * angle_in_turns(sine, direction.y);
    if (!is_sampled()) {
      return {direction, radiance_at(u, v)};
    }
    const auto row =
        static_cast<int>(clamped(v * static_cast<float>(rows), 0.0F, static_cast<float>(rows - 1)));
    const auto column =
        static_cast<int>(clamped(u * static_cast<float>(columns), 0.0F, static_cast<float>(columns - 1)));
    return {direction, radiance_at(u, v), density_of(row, column, sine)};
  }

  WG_HOST_DEVICE Light sample(Uniforms numbers) const {
    const Lottery::Draw row = Lottery{starts, rows}.draw(numbers.first);
    const Lottery::Draw column = columns_of(row.outcome).draw(numbers.second);
    const float u = (static_cast<float>(column.outcome) + column.rest) / static_cast<float>(columns);
    const float v = (static_cast<float>(row.outcome) + row.rest) / static_cast<float>(rows);
    const Vec3 meridian = on_circle(1, 0.5F * v, 0);
    const Vec3 around = on_circle(meridian.y, u - turn, meridian.x);
    return {{around.y, around.z, -around.x},
            radiance_at(u, v),
            density_of(row.outcome, column.outcome, meridian.y)};
  }

 private:
  /// atan2, over 2π. Hastings' polynomial for the arctangent is right to 2 × 10⁻⁸ radians, and has no branch.
  WG_HOST_DEVICE static float angle_in_turns(float y, float x) {
    const float ratio = lesser(std::abs(x), std::abs(y)) / greater(greater(std::abs(x), std::abs(y)), 1e-30F);
    const float s = square(ratio);
    const float high_terms =
        0.1065626393F + s * (-0.0752896400F + s * (0.0429096138F + s * (-0.0161657367F + s * 0.0028662257F)));
    float turns = ratio *
                  (1 + s * (-0.3333314528F + s * (0.1999355085F + s * (-0.1420889944F + s * high_terms)))) *
                  (0.5F / pi_f);
    turns = std::abs(y) > std::abs(x) ? 0.25F - turns : turns;
    return std::copysign(x < 0 ? 0.5F - turns : turns, y);
  }

  WG_HOST_DEVICE Lottery columns_of(int row) const {
    return {starts + rows + 1 + static_cast<std::ptrdiff_t>(row) * (columns + 1), columns};
  }

  WG_HOST_DEVICE float density_of(int row, int column, float sine) const {
    const float chance = Lottery{starts, rows}.chance(row) * columns_of(row).chance(column);
    return chance * static_cast<float>(rows * columns) / (2 * square(pi_f) * greater(sine, 1e-7F));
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
    return strength *
           mix(along_row(row), along_row(lesser(row + 1, height - 1)), y - static_cast<float>(row));
  }
};

}  // namespace warpglass::raytracer
