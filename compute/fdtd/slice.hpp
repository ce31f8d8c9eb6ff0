#pragma once

#include "compute/core/buffer.hpp"
#include "compute/core/simulation.hpp"
#include "compute/fdtd/kernels.hpp"
#include "compute/fdtd/model.hpp"

namespace warpglass::fdtd {

/// A scroll moves the slice by a cell a notch. Other gestures are left to the viewport.
bool navigate(Scene& scene, const Gesture& gesture);

/// The plane of the grid that is on show.
class Slice {
 public:
  Slice(const Scene& scene, const Model& model, Queue& queue);

  void apply(const Scene& scene);
  void rewind() { held_peak_ = 0; }

  FrameLayout layout() const;
  FrameNotes draw(const Fields& fields, double time, const PictureTarget& target);

  /// Reads what was last drawn.
  std::string inspect(PicturePoint point) const;
  void add_results(const Fields& fields, Results& results);

 private:
  struct View {
    Quantity quantity = Quantity::e_abs;
    bool total = true;
    int normal = 0;
    double position = 0;
    bool decibels = false;
    double range = 0;
  };

  int columns() const { return model_.grid.interior()[next_axis(view_.normal)]; }
  int rows() const { return model_.grid.interior()[last_axis(view_.normal)]; }
  double depth() const;

  /// Returns the largest size found.
  float sample(const Fields& fields);
  double top_of_scale(double peak, double time);

  const Model& model_;
  Queue& queue_;
  View view_;
  Buffer<SliceCell> cells_;
  Buffer<Rgba> sequential_;
  Buffer<Rgba> diverging_;
  double held_peak_ = 0;
  double held_at_ = 0;
};

}  // namespace warpglass::fdtd
