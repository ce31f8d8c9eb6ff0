#pragma once

#include "compute/fractal/render/count_store.hpp"
#include "compute/fractal/render/escape_time_solver.hpp"
#include "compute/fractal/scene/parameters.hpp"

namespace warpglass::fractal {

/// Computes and colours a picture, or a band of its rows, with every layer of samples.
class Renderer {
 public:
  /// Allocates for pictures of the settings' width and samples, in bands of up to `max_rows` rows.
  Renderer(Queue& queue, const FractalSettings& settings, int max_rows);

  /// Starts on a view, without some rows at its top and bottom.
  void begin(const FractalView& view, int rows_above = 0, int rows_below = 0);
  void advance();
  void count_work() { counter_.count_work(); }

  /// Advances to the end, reporting the fraction done.
  void finish(const ProgressReport& report);

  int layers() const { return sampling_.layers; }
  int layers_done() const { return sampling_.layer; }
  bool finished() const { return layers_done() == layers(); }
  std::int64_t samples_done() const;

  /// The fraction done of the current layer, including its reference orbit.
  double part_of_layer() const;

  /// The iteration limit, after any automatic increase.
  std::int64_t limit() const { return view_.rule.limit; }
  const CountStore& store() const { return store_; }

  /// The method or, while the pixels wait, what they wait for.
  std::string status() const;

  void set_colors(const FractalSettings& settings);

  /// Draws into a target of the band's size. Pixels that are still pending show the backdrop, if there is
  /// one.
  void draw(const PictureTarget& target, const Rgba* backdrop = nullptr, float pixels_shown = 1) const;
  void mark_pending();

 private:
  int rows() const { return view_.height - sampling_.rows_above - sampling_.rows_below; }
  std::int64_t pixels() const { return std::int64_t{view_.width} * rows(); }
  FractalView trial() const;
  void begin_pass();

  Queue& queue_;
  FractalView view_;
  Sampling sampling_;
  CountStore store_;
  EscapeTimeSolver counter_;
  bool waited_for_reference_ = false;

  std::optional<CountStore> trial_store_;
  bool on_trial_ = false;

  Coloring coloring_;
  std::vector<Rgba> colors_;
  Buffer<Rgba> palette_;
};

}  // namespace warpglass::fractal
