#pragma once

// Reading numbers off a sampled curve.

#include <limits>
#include <optional>
#include <vector>

namespace warpglass {

struct CurvePoint {
  double x = 0;
  double y = 0;
};

/// The S11 below which a port counts as matched.
inline constexpr double matched_decibels = -10;

std::vector<double> scaled(std::vector<double> values, double factor);

/// The place of the peak or the dip at sample `i`, by parabolic interpolation.
double place_of_extreme(const std::vector<double>& x, const std::vector<double>& y, std::size_t i);

class Curve {
 public:
  /// Keeps the finite points with x from `low` to `high`, in the order of x.
  Curve(const std::vector<double>& x, const std::vector<double>& y,
        double low = -std::numeric_limits<double>::infinity(),
        double high = std::numeric_limits<double>::infinity());

  bool is_empty() const { return x_.empty(); }
  bool is_at_end(double x) const { return x <= x_.front() || x >= x_.back(); }

  // These need a curve that is not empty. An extreme has its interpolated place, and its sample's value.
  CurvePoint minimum() const;
  CurvePoint maximum() const;
  /// The value by linear interpolation, or that of the nearer end.
  double at(double x) const;

  /// Where the curve first crosses a level on each side of `x`. Nothing if it does not on both.
  std::optional<std::pair<double, double>> crossings(double x, double level) const;

 private:
  std::vector<double> x_;
  std::vector<double> y_;
};

}  // namespace warpglass
