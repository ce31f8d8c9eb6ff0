#include "compute/fractal/fractal.hpp"

#include <fmt/format.h>

#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/capabilities/interaction.hpp"
#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/capabilities/work_counter.hpp"
#include "compute/core/scene/image_section.hpp"
#include "compute/fractal/explore/julia_preview.hpp"
#include "compute/fractal/explore/minibrot.hpp"
#include "compute/fractal/explore/navigation.hpp"
#include "compute/fractal/locations/locations.hpp"
#include "compute/fractal/math/decimal.hpp"
#include "compute/fractal/render/exports.hpp"
#include "compute/fractal/render/plots.hpp"
#include "compute/fractal/render/renderer.hpp"

namespace warpglass::fractal {
namespace {

/// A long coordinate's first and last digits, which identify the location and the pixel.
std::string abridged(const std::string& decimal) {
  constexpr std::size_t kept = 12;
  return decimal.size() <= 2 * kept + 1
             ? decimal
             : decimal.substr(0, kept) + "…" + decimal.substr(decimal.size() - kept);
}

class Fractal final : public Simulation, public Previewable, public WorkCounter {
 public:
  Fractal(const Scene& scene, Queue& queue)
      : queue_(queue), settings_(read_settings(scene)), renderer_(queue, settings_, height()) {
    renderer_.mark_pending();
    rewind();
  }

  void advance(std::int64_t /*max_steps*/) override { renderer_.advance(); }
  void count_work() override { renderer_.count_work(); }

  Progress progress() const override {
    return {.steps = renderer_.layers_done(),
            .total_steps = renderer_.layers(),
            .part_of_step = renderer_.part_of_layer(),
            .work = static_cast<double>(renderer_.samples_done())};
  }

  void rewind() override { renderer_.begin(view()); }

  void apply(const Scene& scene) override {
    const FractalView old = std::exchange(settings_, read_settings(scene)).view;
    if (view() != old) {
      keep_as_backdrop(old);
      rewind();
    }
    renderer_.set_colors(settings_);
  }

  FrameLayout layout() const override { return {width(), height()}; }

  FrameNotes draw(const FrameTarget& target) override {
    has_been_shown_ = true;
    renderer_.draw(target.picture, backdrop_.data());
    return {.caption = fmt::format("radius {}, {}", decimal_text(view().radius, 3), renderer_.status())};
  }

  std::string inspect(PicturePoint point) override {
    const PixelIndex pixel(point, width(), height());
    if (!pixel.inside(width(), height())) {
      return "";
    }
    const std::int64_t count =
        renderer_.store().counts(static_cast<std::size_t>(pixel.row) * width() + pixel.column, 1).front();
    const auto [right, up] = Sampling{}.place<double>(pixel.column, pixel.row, width(), height());
    const auto [re, im] = point_at(view(), {2 * right / height(), 2 * up / height()}, view().spacing());
    const std::string fate = count < renderer_.limit() ? "escapes" : "still bounded";
    return fmt::format(
        "{} {}{}i: {}", abridged(re), im.starts_with('-') ? "" : "+", abridged(im),
        count == pending_count ? "not yet computed" : fmt::format("{} at iteration {}", fate, count));
  }

  Image preview(PicturePoint point) override {
    if (!settings_.previews_julia || !PixelIndex(point, width(), height()).inside(width(), height())) {
      return {};
    }
    const auto [re, im] = point_at(view(), point, scaled(1e-17));
    return julia_preview(settings_, {nearest_double(re), nearest_double(im)});
  }

  std::vector<std::string> plot_titles() const override { return {"Escape times", "Middle row"}; }

  Plot plot(std::size_t index) override {
    return index == 0 ? survival_plot(queue_, renderer_.store(), width(), height(), renderer_.limit())
                      : middle_row_plot(renderer_.store(), width(), height());
  }

  Results results() override {
    const CountStore& store = renderer_.store();
    const std::vector shape{static_cast<std::size_t>(height()), static_cast<std::size_t>(width())};
    std::vector<float> smoothing = store.offsets(0, pixels());
    const auto dataset_of = [&](auto counts) {
      for (std::size_t i = 0; i < counts.size(); ++i) {
        smoothing[i] = counts[i] < renderer_.limit() ? smoothing[i] - mean_offset : 0;
      }
      return Dataset{"/iterations", "1", shape, std::move(counts)};
    };

    Results results;
    results.datasets.push_back(store.is_wide() ? dataset_of(store.counts(0, pixels()))
                                               : dataset_of(store.low_counts(0, pixels())));
    results.datasets.push_back({"/smoothing", "1", shape, std::move(smoothing)});
    results.attributes.push_back({"/", "iteration_limit", renderer_.limit()});
    const auto count_channels = store.is_wide() ? std::vector<std::string>{"iterations", "iterations_high"}
                                                : std::vector<std::string>{"iterations"};
    results.images.push_back({.name = "counts",
                              .layers = {{"/iterations", count_channels}, {"/smoothing", {"smoothing"}}},
                              .on_request = true});
    return results;
  }

  std::vector<ArrayView> arrays() override {
    if (renderer_.store().is_wide()) {
      return {};
    }
    return {{"/iterations", renderer_.store().view().count, {height(), width()}, {width(), 1}}};
  }

 private:
  const FractalView& view() const { return settings_.view; }
  int width() const { return view().width; }
  int height() const { return view().height; }
  std::size_t pixels() const { return static_cast<std::size_t>(width()) * height(); }

  /// Reprojects the last picture, to stand in for each pixel until it is computed.
  void keep_as_backdrop(const FractalView& old) {
    if (has_been_shown_) {
      if (backdrop_.size() == 0) {
        shown_ = {queue_, pixels()};
      }
      renderer_.draw({width(), height(), shown_.data()}, backdrop_.data());
      if (backdrop_.size() == 0) {
        backdrop_ = {queue_, pixels()};
      }
      resample(queue_, old, shown_.data(), view(), backdrop_.data(), 1);
    }
    renderer_.mark_pending();
  }

  Queue& queue_;
  FractalSettings settings_;
  Renderer renderer_;
  bool has_been_shown_ = false;
  Buffer<Rgba> shown_;
  Buffer<Rgba> backdrop_;
};

Footprint footprint(const Scene& scene) {
  const Entry formula = scene.entry("formula");
  const bool is_wide = formula.number("max_iterations") > max_low_count;
  const double sample_bytes = bytes_per_pixel + (is_wide ? sizeof(std::int32_t) : 0);
  constexpr double backdrop_bytes = 2 * sizeof(Rgba);
  return image_footprint(scene, sample_bytes * scene.entry("image").number("samples") + backdrop_bytes,
                         is_wide ? 2 * sample_bytes : sample_bytes);
}

}  // namespace

const SimulationType& type() {
  static const Navigation navigation{
      .navigate = navigate,
      .view_sections = {"view", "formula"},
      .commands = {{"minibrot", "Zoom to the Nearest &Minibrot", "Ctrl+B", zoom_to_minibrot},
                   {"julia", "Switch to or from the &Julia Set", "Ctrl+J", switch_julia}}};
  static const StillImage still_image{resize_image, animate, render_in_bands, render_zoom_video};
  static const FileSupport file_support{
      .importers = {{"Kalles Fraktaler locations", ".kfr", read_kfr, write_kfr},
                    {"Fraktaler 3 locations", ".f3.toml", read_f3, write_f3}}};
  static const SimulationType fractal{
      .name = "fractal",
      .label = "Fractal",
      .rate_unit = "pixels/s",
      .sections = sections(),
      .check = check,
      .footprint = footprint,
      .create = create_simulation<Fractal>,
      .navigation = &navigation,
      .still_image = &still_image,
      .file_support = &file_support,
  };
  return fractal;
}

}  // namespace warpglass::fractal
