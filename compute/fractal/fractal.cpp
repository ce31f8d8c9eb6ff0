#include "compute/fractal/fractal.hpp"

#include <fmt/format.h>

#include "compute/core/buffer.hpp"
#include "compute/core/image_section.hpp"
#include "compute/core/launch.hpp"
#include "compute/core/slice_sizer.hpp"
#include "compute/fractal/navigation.hpp"
#include "compute/fractal/palettes.hpp"
#include "compute/fractal/parameters.hpp"

namespace warpglass::fractal {
namespace {

/// No slice holds more pixels than could all reach the iteration limit in about a tenth of a second.
SliceSizer sizer_for(const Plane& plane, const Queue& queue) {
  const std::int64_t units = queue.on_gpu() ? gpu_info().multiprocessors : cpu_threads();
  const std::int64_t iterations_per_unit = queue.on_gpu() ? 1'000'000'000 : 200'000'000;
  const std::int64_t pixels_to_fill_a_unit = queue.on_gpu() ? 512 : 64;
  const std::int64_t pixels =
      units * std::max(iterations_per_unit / plane.max_iterations, pixels_to_fill_a_unit);
  return {pixels, pixels, units * pixels_to_fill_a_unit};
}

/// Bins that widen in proportion to the count. The last holds the points that never escape.
std::vector<int> histogram_edges(int max_iterations) {
  std::vector<int> edges;
  for (int edge = 1; edge < max_iterations; edge += std::max(1, edge / 8)) {
    edges.push_back(edge);
  }
  edges.push_back(max_iterations);
  return edges;
}

class Fractal final : public Simulation {
 public:
  Fractal(const Scene& scene, Queue& queue)
      : queue_(queue),
        settings_(read_settings(scene)),
        sweep_(plane().width, plane().height),
        sizer_(sizer_for(plane(), queue)),
        counts_(queue, sweep_.pixels()),
        offsets_(queue, sweep_.pixels()),
        palette_(queue, palette_colors(settings_.palette)) {}

  void advance(std::int64_t /*most_steps*/) override {
    const Stopwatch clock;
    slice_ = sweep_.take(sizer_.size());
    iterate_region(queue_, plane(), slice_, counts());
    queue_.wait();
    sizer_.record(slice_.pixels(), clock.seconds());
  }

  void count_work() override {
    queue_.add_work({.name = "iterate",
                     .flops = flops_per_iteration * count_iterations(queue_, plane(), slice_, counts())});
  }

  Progress progress() const override {
    const bool done = sweep_.remaining() == 0;
    return {.steps = done ? 1 : 0,
            .part_of_step = done ? 0 : sweep_.fraction_done(),
            .work = static_cast<double>(sweep_.pixels() - sweep_.remaining())};
  }

  void rewind() override { sweep_.begin_pass(); }

  void apply(const Scene& scene) override {
    const Settings old = std::exchange(settings_, read_settings(scene));
    if (settings_.palette != old.palette) {
      palette_.upload(palette_colors(settings_.palette));
    }
    if (plane().max_iterations != old.plane.max_iterations) {
      sizer_ = sizer_for(plane(), queue_);
    }
    if (plane() != old.plane) {
      rewind();
    }
  }

  FrameLayout layout() const override { return {plane().width, plane().height}; }

  FrameNotes draw(const FrameTarget& target) override {
    constexpr double flops_per_pixel = 8;
    const auto pixels = static_cast<double>(sweep_.pixels());
    launch(
        queue_, {"colour", (bytes_per_pixel + sizeof(Rgba)) * pixels, flops_per_pixel * pixels},
        {plane().width, plane().height, 16384},
        ColorPixels{counts(), plane().max_iterations, settings_.coloring, palette_.data(), target.picture});
    return {.caption = fmt::format("radius {:.3g}, {}", 0.5 * plane().spacing * plane().height,
                                   plane().needs_double ? "double" : "float")};
  }

  std::string inspect(PicturePoint point) override {
    const PixelIndex pixel(point, plane().width, plane().height);
    if (!pixel.inside(plane().width, plane().height)) {
      return "";
    }
    const int count = counts_.at(static_cast<std::size_t>(pixel.row) * plane().width + pixel.column);
    const int places = std::max(1, static_cast<int>(std::ceil(-std::log10(plane().spacing))));
    return fmt::format("{:.{}f} {:+.{}f}i: {} at iteration {}", plane().re_of(pixel.column), places,
                       plane().im_of(pixel.row), places,
                       count < plane().max_iterations ? "escapes" : "still bounded", count);
  }

  std::vector<std::string> plot_titles() const override { return {"Escape times", "Middle row"}; }
  Plot plot(std::size_t index) override { return index == 0 ? survival_plot() : row_plot(); }

  Results results() override {
    Results results;
    results.datasets.push_back(
        {"/iterations",
         "1",
         {static_cast<std::size_t>(plane().height), static_cast<std::size_t>(plane().width)},
         counts_.download()});
    return results;
  }

 private:
  const Plane& plane() const { return settings_.plane; }
  Counts counts() const { return {counts_.data(), offsets_.data()}; }

  /// Where this curve flattens, a higher iteration limit would no longer change the picture.
  Plot survival_plot() {
    const std::vector<int> edges = histogram_edges(plane().max_iterations);
    const Buffer<int> device_edges(queue_, edges);
    const Buffer<int> tallies(queue_, edges.size());
    launch(queue_, {"plot", 1.0 * sizeof(std::int32_t) * square(histogram_side)},
           {histogram_side, histogram_side},
           TallyCounts{counts_.data(), plane().width, plane().height, device_edges.data(), tallies.count(),
                       tallies.data()});

    Plot plot{.x_label = "Iterations", .y_label = "Not escaped (%)", .log_x = true, .series = {{"pixels"}}};
    plot.x.assign(edges.begin(), edges.end());
    int left = square(histogram_side);
    for (const int tally : tallies.download()) {
      plot.series[0].values.push_back(100.0 * left / square(histogram_side));
      left -= tally;
    }
    return plot;
  }

  Plot row_plot() {
    constexpr int most_columns = 8192;
    const int columns = std::min(plane().width, most_columns);
    const int first = (plane().width - columns) / 2;
    const auto row =
        counts_.download(static_cast<std::size_t>(plane().height / 2) * plane().width + first, columns);

    Plot plot{.x_label = "Column",
              .y_label = "Iterations",
              .log_y = true,
              .series = {{"count", {row.begin(), row.end()}}}};
    for (int i = 0; i < columns; ++i) {
      plot.x.push_back(first + i);
    }
    return plot;
  }

  Queue& queue_;
  Settings settings_;
  PixelSweep sweep_;
  SliceSizer sizer_;
  Region slice_;
  Buffer<std::int32_t> counts_;
  Buffer<float> offsets_;
  Buffer<Rgba> palette_;
};

}  // namespace

const SimulationType& type() {
  static const SimulationType fractal{
      .name = "fractal",
      .label = "Fractal",
      .rate_unit = "pixels/s",
      .sections = sections(),
      .check = check,
      .footprint =
          [](const Scene& scene) { return image_footprint(scene, bytes_per_pixel, sizeof(std::int32_t)); },
      .create = create_simulation<Fractal>,
      .navigate = navigate,
      .resize = resize_image,
      .animate = animate,
  };
  return fractal;
}

}  // namespace warpglass::fractal
