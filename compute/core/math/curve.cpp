#include "compute/core/math/curve.hpp"

#include <algorithm>
#include <cmath>

namespace warpglass {

std::vector<double> scaled(std::vector<double> values, double factor) {
  for (double& value : values) {
    value *= factor;
  }
  return values;
}

double place_of_extreme(const std::vector<double>& x, const std::vector<double>& y, std::size_t i) {
  if (i == 0 || i + 1 >= std::min(x.size(), y.size())) {
    return x.at(i);
  }
  const double before = (y[i] - y[i - 1]) / (x[i] - x[i - 1]);
  const double after = (y[i + 1] - y[i]) / (x[i + 1] - x[i]);
  const double place = std::lerp(x[i - 1] + x[i], x[i] + x[i + 1], before / (before - after)) / 2;
  return std::isfinite(place) ? place : x[i];
}

Curve::Curve(const std::vector<double>& x, const std::vector<double>& y, double low, double high) {
  std::vector<CurvePoint> points;
  for (std::size_t i = 0; i < std::min(x.size(), y.size()); ++i) {
    if (std::isfinite(x[i]) && std::isfinite(y[i]) && x[i] >= low && x[i] <= high) {
      points.push_back({x[i], y[i]});
    }
  }
  if (!std::ranges::is_sorted(points, {}, &CurvePoint::x)) {
    std::ranges::sort(points, {}, &CurvePoint::x);
  }
  for (const CurvePoint point : points) {
    x_.push_back(point.x);
    y_.push_back(point.y);
  }
}

CurvePoint Curve::minimum() const {
  const auto lowest = std::ranges::min_element(y_);
  return {place_of_extreme(x_, y_, lowest - y_.begin()), *lowest};
}

CurvePoint Curve::maximum() const {
  const auto highest = std::ranges::max_element(y_);
  return {place_of_extreme(x_, y_, highest - y_.begin()), *highest};
}

double Curve::at(double x) const {
  if (is_at_end(x) || std::isnan(x)) {
    return x <= x_.front() ? y_.front() : y_.back();
  }
  const std::size_t next = std::ranges::upper_bound(x_, x) - x_.begin();
  return std::lerp(y_[next - 1], y_[next], (x - x_[next - 1]) / (x_[next] - x_[next - 1]));
}

std::optional<std::pair<double, double>> Curve::crossings(double x, double level) const {
  std::optional<double> below;
  for (std::size_t i = 1; i < x_.size(); ++i) {
    if ((y_[i - 1] < level) == (y_[i] < level)) {
      continue;
    }
    const double place = std::lerp(x_[i - 1], x_[i], (level - y_[i - 1]) / (y_[i] - y_[i - 1]));
    if (place > x) {
      return below ? std::optional(std::pair(*below, place)) : std::nullopt;
    }
    below = place;
  }
  return std::nullopt;
}

}  // namespace warpglass
