#include "compute/charts/markers.hpp"

#include <gmock/gmock.h>

#include <complex>

namespace warpglass::test {
namespace {

constexpr double tuned_ghz = 2.4537;
constexpr double quality = 20;

/// A series RLC circuit of 45 Ω on a 50 Ω line, sampled every 5 MHz.
Plot resonator_s11() {
  Plot plot{
      .x_label = "Frequency (GHz)", .y_label = "|S11| (dB)", .series = {{}}, .reference_resistance = 50};
  for (int step = 0; step <= 200; ++step) {
    const double f = plot.x.emplace_back(2 + 0.005 * step);
    const std::complex impedance(45.0, 45 * quality * (f / tuned_ghz - tuned_ghz / f));
    plot.series[0].values.push_back(20 * std::log10(std::abs((impedance - 50.0) / (impedance + 50.0))));
  }
  return plot;
}

TEST(Markers, AMinimumIsFoundBetweenTheSamples) {
  const Plot plot = resonator_s11();
  const CurvePoint point = find_marker(plot, plot.series[0], MarkerKind::minimum).value().points.at(0);
  EXPECT_NEAR(point.x, tuned_ghz, 2e-4);
  EXPECT_EQ(point.y, plot.series[0].values.at(91)) << "the depth is that of the nearest sample, at 2.455 GHz";
}

TEST(Markers, AMatchedBandIsAsWideAsTheCircuitSays) {
  const Plot plot = resonator_s11();
  const std::vector<CurvePoint> edges =
      find_marker(plot, plot.series[0], MarkerKind::bandwidth).value().points;
  const double reactance = std::sqrt((0.1 * 95 * 95 - 5 * 5) / 0.9);  // where |S11|² is 0.1
  EXPECT_NEAR(edges.at(1).x - edges.at(0).x, tuned_ghz * reactance / (45 * quality), 2e-4);
  EXPECT_FALSE(find_marker(plot, plot.series[0], MarkerKind::bandwidth, 2.7, 3));
}

TEST(Markers, TheCursorReadsASmithChartAsAnImpedance) {
  const Plot smith{.x_label = "Frequency (GHz)",
                   .x = {1, 2},
                   .series = {{.name = "S11", .values = {0.2, 0}, .imaginary = {0.4, 0}}},
                   .smith = true,
                   .reference_resistance = 50};
  EXPECT_THAT(reading_at(smith, 1), ::testing::HasSubstr("50.0 + j50.0 Ω"));
}

}  // namespace
}  // namespace warpglass::test
