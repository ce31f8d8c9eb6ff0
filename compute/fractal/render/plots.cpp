#include "compute/fractal/render/plots.hpp"

#include <bit>

#include "compute/core/device/launch.hpp"
#include "compute/fractal/render/histogram.hpp"

namespace warpglass::fractal {
namespace {

/// Logarithmic histogram bins. The last holds the points that never escape.
std::vector<int> histogram_edges(int limit) {
  std::vector<int> edges;
  for (int edge = 1; edge < limit; edge += std::max(1, edge / 8)) {
    edges.push_back(edge);
  }
  edges.push_back(limit);
  return edges;
}

}  // namespace

Plot survival_plot(Queue& queue, const CountStore& store, int width, int height, std::int64_t limit) {
  const int shift = std::max<int>(0, std::bit_width(static_cast<std::uint64_t>(limit)) + 1L - low_count_bits);
  const std::vector<int> edges = histogram_edges(static_cast<int>(limit >> shift));
  const Buffer<int> device_edges(queue, edges);
  const Buffer<int> tallies(queue, edges.size());
  launch(queue, {"plot", 1.0 * sizeof(std::int32_t) * square(histogram_side)},
         {histogram_side, histogram_side},
         HistogramCounts{store.view().count, width, height, device_edges.data(), tallies.count(),
                         tallies.data(), store.view().high, shift});

  Plot plot{.x_label = "Iterations", .y_label = "Not escaped (%)", .log_x = true, .series = {{"pixels"}}};
  for (const int edge : edges) {
    plot.x.push_back(std::ldexp(edge, shift));
  }
  int left = square(histogram_side);
  for (const int count : tallies.download()) {
    plot.series[0].values.push_back(100.0 * left / square(histogram_side));
    left -= count;
  }
  return plot;
}

Plot middle_row_plot(const CountStore& store, int width, int height) {
  constexpr int max_columns = 8192;
  const int columns = std::min(width, max_columns);
  const int first = (width - columns) / 2;
  const auto row = store.counts(static_cast<std::size_t>(height / 2) * width + first, columns);

  Plot plot{.x_label = "Column", .y_label = "Iterations", .log_y = true, .series = {{"count"}}};
  for (int i = 0; i < columns; ++i) {
    if (row[i] != pending_count) {
      plot.x.push_back(first + i);
      plot.series[0].values.push_back(static_cast<double>(row[i]));
    }
  }
  return plot;
}

}  // namespace warpglass::fractal
