#include "compute/fractal/render/renderer.hpp"

#include <fmt/format.h>

namespace warpglass::fractal {
namespace {

/// The automatic iteration limit is tried on a picture of about this many pixels.
constexpr int trial_pixels = 8192;
constexpr int limit_growth = 4;
constexpr std::int64_t highest_automatic_limit = 1'000'000'000'000;

/// A limit is too low while undecided points remain, and points still escape in its last three quarters or
/// none has escaped at all.
bool is_too_low(std::int64_t limit, const std::vector<std::int64_t>& counts,
                const std::vector<float>& offsets) {
  std::size_t undecided = 0;
  std::size_t escaped = 0;
  std::size_t late = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const bool stays = counts[i] >= limit;
    undecided += stays && offsets[i] >= static_cast<float>(limit) ? 1 : 0;
    escaped += stays ? 0 : 1;
    late += !stays && counts[i] > limit / limit_growth ? 1 : 0;
  }
  const std::size_t few = counts.size() / 500;
  return undecided > few && (late > few || escaped == 0);
}

}  // namespace

Renderer::Renderer(Queue& queue, const FractalSettings& settings, int max_rows)
    : queue_(queue),
      view_(settings.view),
      sampling_{.layers = settings.samples},
      store_(queue, static_cast<std::size_t>(settings.view.width) * max_rows * settings.samples),
      counter_(queue),
      palette_(queue, palette_size) {
  set_colors(settings);
}

void Renderer::begin(const FractalView& view, int rows_above, int rows_below) {
  view_ = view;
  sampling_ = {rows_above, rows_below, 0, layers()};
  on_trial_ = view.rule.raises_limit;
  waited_for_reference_ = false;
  begin_pass();
}

FractalView Renderer::trial() const {
  FractalView small = view_;
  const double share = std::min(1.0, std::sqrt(1.0 * trial_pixels / small.width / small.height));
  small.height = clamped(static_cast<int>(share * small.height), 1, trial_pixels);
  small.width = clamped(static_cast<int>(share * small.width), 1, trial_pixels / small.height);
  small.rule.shortcuts = true;
  return small;
}

void Renderer::begin_pass() {
  store_.prepare_for(limit());
  if (on_trial_) {
    CountStore& small = trial_store_ ? *trial_store_ : trial_store_.emplace(queue_, trial_pixels);
    small.prepare_for(limit());
    counter_.begin(trial(), {}, small.view());
  } else {
    counter_.begin(view_, sampling_, store_.view().from(sampling_.layer * pixels()));
  }
}

void Renderer::advance() {
  counter_.advance();
  waited_for_reference_ = waited_for_reference_ || counter_.reference_so_far();
  if (!counter_.finished()) {
    return;
  }
  if (on_trial_) {
    const std::size_t size = counter_.pixels_done();
    on_trial_ = limit() < highest_automatic_limit &&
                is_too_low(limit(), trial_store_->counts(0, size), trial_store_->offsets(0, size));
    view_.rule.limit *= on_trial_ ? limit_growth : 1;
  } else {
    ++sampling_.layer;
    waited_for_reference_ = false;
  }
  if (!finished()) {
    queue_.run_untimed([this] { count_work(); });
    begin_pass();
  }
}

void Renderer::finish(const ProgressReport& report) {
  while (!finished()) {
    advance();
    report((layers_done() + part_of_layer()) / layers());
  }
}

std::int64_t Renderer::samples_done() const {
  return layers_done() * pixels() + (on_trial_ || finished() ? 0 : counter_.pixels_done());
}

double Renderer::part_of_layer() const {
  const double reference_share = waited_for_reference_ ? 0.5 : 0;
  if (const auto length = counter_.reference_so_far()) {
    return reference_share * std::min(1.0, static_cast<double>(*length) / static_cast<double>(limit()));
  }
  const auto done = static_cast<double>(samples_done() - layers_done() * pixels());
  return reference_share + (1 - reference_share) * done / static_cast<double>(pixels());
}

std::string Renderer::status() const {
  if (const auto length = counter_.reference_so_far()) {
    return fmt::format("computing the reference orbit: {} of at most {} iterations", *length, limit());
  }
  if (on_trial_) {
    return fmt::format("trying a limit of {} iterations", limit());
  }
  return counter_.method_text() + (view_.rule.raises_limit ? fmt::format(", limit {}", limit()) : "");
}

void Renderer::set_colors(const FractalSettings& settings) {
  coloring_ = settings.coloring;
  if (settings.colors != colors_) {
    colors_ = settings.colors;
    palette_.upload(colors_);
  }
}

void Renderer::draw(const PictureTarget& target, const Rgba* backdrop, float pixels_shown) const {
  Sampling ready = sampling_;
  ready.layer = std::max(0, layers_done() - 1);
  const auto all = static_cast<double>(pixels());
  const double samples = all * (ready.layer + 1);
  const double flops_per_sample = coloring_.needs_neighbours() ? 90 : 8;
  launch(
      queue_, {"colour", bytes_per_pixel * samples + sizeof(Rgba) * all, flops_per_sample * samples},
      {view_.width, rows(), 16384},
      ColorPixels{store_.view(), limit(), coloring_, palette_.data(), target, ready, backdrop, pixels_shown});
}

void Renderer::mark_pending() {
  launch(queue_, {"clear", sizeof(std::int32_t) * static_cast<double>(pixels())},
         {view_.width, rows(), 65536}, MarkPending{store_.view().count, view_.width});
}

}  // namespace warpglass::fractal
