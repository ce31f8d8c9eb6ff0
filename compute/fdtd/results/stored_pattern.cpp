#include <algorithm>
#include <utility>

#include "compute/core/errors.hpp"
#include "compute/fdtd/results/plots.hpp"
#include "compute/fdtd/results/present.hpp"

namespace warpglass::fdtd {

std::vector<double> StoredPattern::frequencies(const StoredData& data, const std::string& name) {
  return data.values("/" + name + ".summary/frequency_hz");
}

StoredPattern::StoredPattern(const StoredData& data, const std::string& name, std::size_t frequency)
    : is_gain_(data.has("/" + name + "/gain_dbi")) {
  const std::string path = "/" + name + (is_gain_ ? "/gain_dbi" : "/directivity_dbi");
  const std::size_t rows = data.has(path) ? data.shape(path).front() : 0;
  const std::size_t directions = rows / std::max<std::size_t>(frequencies(data, name).size(), 1);
  steps_ = static_cast<int>(std::sqrt(0.5 * static_cast<double>(directions)));
  if (steps_ == 0 || std::cmp_not_equal(2 * steps_ * (steps_ + 1), directions)) {
    throw InputError({}, path, "this is not a whole pattern");
  }
  decibels_ = data.read(path, {frequency * directions}, {directions});
}

double StoredPattern::decibels(double theta, double phi) const {
  if (theta > 180) {
    return decibels(360 - theta, phi + 180);
  }
  const double row = theta * steps_ / 180;
  const double column = phi * steps_ / 180;
  const int first_row = std::min(static_cast<int>(row), steps_ - 1);
  const auto first_column = static_cast<int>(column);
  const auto along_row = [&](int index) {
    const auto power = [&](int at) {
      return std::pow(10, decibels_[2 * steps_ * index + at % (2 * steps_)] / 10);
    };
    return std::lerp(power(first_column), power(first_column + 1), column - first_column);
  };
  return 10 * std::log10(std::lerp(along_row(first_row), along_row(first_row + 1), row - first_row));
}

Plot StoredPattern::plot() const {
  return pattern_plot(is_gain_, [this](const std::vector<std::array<double, 2>>& angles) {
    std::vector<double> values;
    values.reserve(angles.size());
    for (const auto& [theta, phi] : angles) {
      values.push_back(decibels(theta, phi));
    }
    return values;
  });
}

ShapeMesh StoredPattern::surface() const {
  constexpr int rings = 60;
  constexpr double decibels_shown = 30;
  const double peak = std::ranges::max(decibels_);
  const auto share_at = [&](double theta, double phi) {
    const double share = 1 + (decibels(clamped(theta, 0.0, 180.0), phi + 360) - peak) / decibels_shown;
    return share > 0 ? std::min(share, 1.0) : 0;
  };
  const auto point_at = [&](double theta, double phi) {
    return share_at(theta, phi) * euler_rotation({0, theta, phi}).z;
  };

  ShapeMesh mesh;
  for (int ring = 0; ring <= rings; ++ring) {
    for (int sector = 0; sector <= 2 * rings; ++sector) {
      const double theta = 180.0 * ring / rings;
      const double phi = 180.0 * sector / rings;
      const Vec3d normal = cross(point_at(theta + 2, phi) - point_at(theta - 2, phi),
                                 point_at(theta, phi + 2) - point_at(theta, phi - 2));
      mesh.add_vertex(
          point_at(theta, phi), ring % rings == 0 ? Vec3d{0, 0, 1} : normalized(normal),
          sequential_color_map()[std::lround(square(share_at(theta, phi)) * (color_map_size - 1))]);
    }
  }
  mesh.connect_grid(rings + 1, 2 * rings + 1);
  return mesh;
}

}  // namespace warpglass::fdtd
