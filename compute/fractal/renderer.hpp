#pragma once

#include "compute/fractal/count_store.hpp"
#include "compute/fractal/counter.hpp"
#include "compute/fractal/parameters.hpp"

namespace warpglass::fractal {

/// The counts of a picture, or of a band of its rows, with every layer of samples, and their colours.
class Renderer {
 public:
  /// For pictures of the settings' width and samples, in bands of up to so many rows.
  Renderer(Queue& queue, const Settings& settings, int most_rows);

  /// Starts on a subject, less some rows at its top and bottom.
  void begin(const Subject& subject, int rows_above = 0, int rows_below = 0);
  void advance();
  void count_work() { counter_.count_work(); }

  /// Advances to the end, telling the fraction done.
  void finish(const ProgressReport& report);

  int layers() const { return sampling_.layers; }
  int layers_done() const { return sampling_.layer; }
  bool finished() const { return layers_done() == layers(); }
  std::int64_t samples_done() const;

  /// Of the layer under way, with a share for its reference orbit.
  double part_of_layer() const;

  /// As it has been raised, if the rule allows that.
  std::int64_t limit() const { return subject_.rule.limit; }
  const CountStore& store() const { return store_; }

  /// The method or, while the pixels wait, what they wait for.
  std::string status() const;

  void set_colors(const Settings& settings);

  /// The target has the band's size. Pixels that are still pending show the backdrop, if there is one.
  void draw(const PictureTarget& target, const Rgba* backdrop = nullptr, float pixels_shown = 1) const;
  void mark_pending();

 private:
  int rows() const { return subject_.height - sampling_.rows_above - sampling_.rows_below; }
  std::int64_t pixels() const { return std::int64_t{subject_.width} * rows(); }
  Subject trial() const;
  void begin_pass();

  Queue& queue_;
  Subject subject_;
  Sampling sampling_;
  CountStore store_;
  Counter counter_;
  bool waited_for_reference_ = false;

  std::optional<CountStore> trial_store_;
  bool on_trial_ = false;

  Coloring coloring_;
  std::vector<Rgba> colors_;
  Buffer<Rgba> palette_;
};

}  // namespace warpglass::fractal
