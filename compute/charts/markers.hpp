#pragma once

// Reading numbers off a plot: markers, and the values at a cursor.

#include <limits>
#include <optional>

#include "compute/core/math/curve.hpp"
#include "compute/core/run/results.hpp"

namespace warpglass {

enum class MarkerKind : std::uint8_t { none, minimum, peak, bandwidth };

struct Marker {
  /// Its place, or a band's two edges. In a Smith chart, y is the magnitude.
  std::vector<CurvePoint> points;
  std::string text;
};

/// A curve's marker, from its part between `low` and `high`. Nothing if it has no such feature. A bandwidth
/// is where S11 is below −10 dB, and for any other curve where the power is above half its peak.
std::optional<Marker> find_marker(const Plot& plot, const Series& series, MarkerKind kind,
                                  double low = -std::numeric_limits<double>::infinity(),
                                  double high = std::numeric_limits<double>::infinity());

/// Each curve's value at an x, in one line. A Smith chart's are impedances.
std::string reading_at(const Plot& plot, double x);

}  // namespace warpglass
