#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "compute/core/device/buffer.hpp"
#include "compute/fractal/perturbation/pixel_orbit.hpp"
#include "compute/fractal/perturbation/reference.hpp"

namespace warpglass::fractal {

/// Computes layers of counts by perturbation, in slices. It reuses its reference orbit for as long as that is
/// valid.
class PerturbationSolver {
 public:
  explicit PerturbationSolver(Queue& queue) : queue_(queue) {}

  void begin(const FractalView& view, Sampling sampling, Counts counts, bool in_double);

  /// Computes a slice of the reference orbit or, once that is ready, of the pixels.
  void advance();

  bool has_reference() const { return has_reference_; }
  std::size_t reference_length() const { return reference_->size() - 1; }
  std::int64_t pixels_done() const { return static_cast<std::int64_t>(seen_.pixels_done); }

  /// Whether δ needs an exponent apart from its float or double.
  bool is_extended() const;

 private:
  /// A reference orbit and its BLA table in one precision on the back end, and the pixels in progress there.
  template <class T>
  struct Tables {
    Buffer<Complex<T>> points;
    Buffer<FloatExpPoint<T>> wide_points;
    Buffer<BlaStep<T>> bla_steps;
    Buffer<ValidityRadius> validity_radii;
    int widest_validity_radius = 0;
    Buffer<PixelOrbit<T>> pixel_orbits;
  };

  void extend_reference();

  template <class T>
  Tables<T>& tables();

  template <class T>
  LayerParameters<T> parameters(const Tables<T>& tables) const;

  template <class T>
  void advance_pixels();

  Queue& queue_;
  FractalView view_;
  Sampling sampling_;
  Counts counts_{};
  bool in_double_ = true;

  std::unique_ptr<Reference> reference_;
  Scaled<Complex<double>> offset_;
  bool has_reference_ = false;
  std::variant<std::monostate, Tables<float>, Tables<double>> tables_;
  Buffer<LayerProgress> progress_;
  LayerProgress seen_;
};

}  // namespace warpglass::fractal
