#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "compute/core/buffer.hpp"
#include "compute/fractal/deep/reference.hpp"
#include "compute/fractal/deep/track.hpp"

namespace warpglass::fractal {

/// Counts layers by perturbation, in slices. It keeps its reference orbit for as long as that can serve.
class Perturber {
 public:
  explicit Perturber(Queue& queue) : queue_(queue) {}

  void begin(const Subject& subject, Sampling sampling, Counts counts, bool in_double);

  /// A slice of the reference orbit or, once that is ready, of the pixels.
  void advance();

  bool has_reference() const { return has_reference_; }
  std::size_t reference_length() const { return reference_->size() - 1; }
  std::int64_t pixels_done() const { return static_cast<std::int64_t>(seen_.pixels_done); }

  /// Whether differences need an exponent apart from their float or double.
  bool is_extended() const;

 private:
  /// A reference in one precision on the back end, and the pixels that are under way there.
  template <class T>
  struct Tables {
    Buffer<Complex<T>> points;
    Buffer<WidePoint<T>> wide_points;
    Buffer<Skip<T>> skips;
    Buffer<Reach> reaches;
    int widest_reach = 0;
    Buffer<Track<T>> tracks;
  };

  void extend_reference();

  template <class T>
  Tables<T>& tables();

  template <class T>
  Course<T> course(const Tables<T>& tables) const;

  template <class T>
  void advance_pixels();

  Queue& queue_;
  Subject subject_;
  Sampling sampling_;
  Counts counts_{};
  bool in_double_ = true;

  std::unique_ptr<Reference> reference_;
  Scaled<Complex<double>> offset_;
  bool has_reference_ = false;
  std::variant<std::monostate, Tables<float>, Tables<double>> tables_;
  Buffer<Tally> tally_;
  Tally seen_;
};

}  // namespace warpglass::fractal
