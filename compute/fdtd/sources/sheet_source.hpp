#pragma once

#include <functional>

#include "compute/core/device/buffer.hpp"
#include "compute/fdtd/modes/real_basis.hpp"
#include "compute/fdtd/modes/sheet_grid.hpp"
#include "compute/fdtd/physics/injection.hpp"

namespace warpglass::fdtd {

/// Fills [time step][term] with sums of profiles times their signals. One call takes one term and several
/// time steps.
struct ComputeSheetTerms {
  static constexpr int steps_at_once = 8;
  const int* places;
  const float* profiles;  ///< [rank][count]
  const float* signals;   ///< [step][rank]
  int count;
  int rank;
  int steps;
  int terms_in_step;
  float* terms;

  WG_HOST_DEVICE void operator()(int term, int group) const {
    float sums[steps_at_once]{};
    for (int r = 0; r < rank; ++r) {
      const float profile = profiles[static_cast<std::size_t>(r) * count + term];
      WG_UNROLL
      for (int i = 0; i < steps_at_once; ++i) {
        sums[i] += profile * signals[(group * steps_at_once + i) * rank + r];
      }
    }
    WG_UNROLL
    for (int i = 0; i < steps_at_once; ++i) {
      if (const int step = group * steps_at_once + i; step < steps) {
        terms[static_cast<std::size_t>(step) * terms_in_step + places[term]] = sums[i];
      }
    }
  }
};

/// Launches a wave one way from a rectangle, as one face of a total-field boundary. The wave changes with the
/// frequency, so it is a sum of a few fixed profiles, each with the pulse through a filter of its own.
class SheetSource {
 public:
  /// At a frequency, for an amplitude of 1: E at the sheet's samples, and then H × the direction half a cell
  /// behind them.
  using Profile = std::function<Phasors(double frequency)>;

  SheetSource(const SheetGrid& sheet, const Source& source, std::array<double, 2> band,
              const Profile& profile, Queue& queue);

  /// An upper bound on its memory.
  static double bytes(const FieldModel& model, const Source& source);
  /// The most time steps that it works out at once. It is even.
  int capacity() const { return capacity_; }
  WaveBoundary compute(std::int64_t first_step, int steps, double amplitude);

 private:
  void lay_out_face(const SheetGrid& sheet, const RealBasis& basis);
  void fit_filters(const std::vector<double>& frequencies, const std::vector<Phasors>& responses);

  Queue& queue_;
  const Source& source_;
  double time_step_;
  WaveBoundary boundary_;
  int capacity_ = 0;
  std::vector<double> delays_;
  std::vector<std::vector<double>> taps_;  ///< [rank][delay]
  Buffer<int> places_;
  Buffer<float> profiles_;
  Buffer<float> signals_;
  Buffer<float> terms_;
};

}  // namespace warpglass::fdtd
