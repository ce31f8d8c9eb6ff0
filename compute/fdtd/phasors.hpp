#pragma once

#include <complex>

#include "compute/core/buffer.hpp"
#include "compute/fdtd/kernels.hpp"
#include "compute/fdtd/model.hpp"

namespace warpglass::fdtd {

/// Fourier transforms of the fields at some places, accumulated on the back end.
class Phasors {
 public:
  enum class Of : std::uint8_t { total_e, scattered_e_and_h };

  Phasors(const Model& model, Queue& queue, const std::vector<Vec3>& places,
          const std::vector<double>& frequencies, Of of);

  void record(const Fields& fields, std::int64_t steps);
  void rewind() { sums_.zero(); }

  /// Turns a sum into the phasor, for exp(iωt), that steady sources of the same amplitudes would give.
  std::complex<double> scale(std::size_t frequency) const;

  /// [point][component], scaled.
  std::vector<std::complex<double>> at(std::size_t frequency) const;

  const Phasor* sums() const { return sums_.data(); }

 private:
  const Model& model_;
  Queue& queue_;
  std::vector<double> frequencies_;
  int components_;
  int steps_between_samples_;
  Buffer<Vec3> places_;
  Buffer<double> device_frequencies_;
  Buffer<Phasor> turns_;
  Buffer<Phasor> sums_;
};

}  // namespace warpglass::fdtd
