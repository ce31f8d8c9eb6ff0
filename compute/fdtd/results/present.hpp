#pragma once

#include <memory>

#include "compute/core/run/presentation.hpp"
#include "compute/core/scene/scene.hpp"

namespace warpglass::fdtd {

using SharedData = std::shared_ptr<const StoredData>;

/// A stored run's plots, under the titles that a running one has, and its fields and key figures.
Presentation present(const Scene& scene, const SharedData& data);

/// The fields that the monitors and the view stored.
std::vector<StoredField> stored_fields(const Scene& scene, const SharedData& data);

/// A far-field monitor's gain, or its directivity if it has no port, at one frequency.
class StoredPattern {
 public:
  /// The monitor's frequencies.
  static std::vector<double> frequencies(const StoredData& data, const std::string& name);

  StoredPattern(const StoredData& data, const std::string& name, std::size_t frequency);

  Plot plot() const;
  /// A surface about the origin whose radius, up to 1, and colour show the top 30 dB.
  ShapeMesh surface() const;

 private:
  /// Interpolates the power between the stored directions. θ may go past 180°.
  double decibels(double theta, double phi) const;

  bool is_gain_;
  int steps_ = 0;  ///< The steps in θ from pole to pole. φ has twice as many.
  std::vector<double> decibels_;
};

}  // namespace warpglass::fdtd
