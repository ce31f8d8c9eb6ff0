#pragma once

#include "compute/core/device/buffer.hpp"
#include "compute/fdtd/physics/injection.hpp"
#include "compute/fdtd/sources/tabulated_wave.hpp"

namespace warpglass::fdtd {

/// The terms should stay in the cache, but the CPU's sweeps need this many time steps.
inline constexpr double max_term_bytes = 8e6;
inline constexpr int fewest_steps_on_cpu = 8;

/// How many time steps of terms are worked out at once. It is even.
inline int steps_of_terms(int terms_in_step, const Queue& queue) {
  constexpr int most_steps = 512;
  const double fitting = max_term_bytes / (sizeof(float) * static_cast<double>(terms_in_step));
  return static_cast<int>(clamped<double>(fitting, queue.on_gpu() ? 2 : fewest_steps_on_cpu, most_steps)) /
         2 * 2;
}

/// Where one term is read from a wave's table.
struct alignas(16) TermSource {
  TableTime delay = 0;
  int row = 0;
  float sign = 0;
};

/// Fills [time step][term]. One call takes one term and several time steps.
struct ComputeBoundaryTerms {
  static constexpr int steps_at_once = 8;

  WaveTable table;
  const TermSource* sources;
  int count;
  int steps;
  TableTime now;
  TableTime time_step;
  float* terms;

  WG_HOST_DEVICE void operator()(int term, int group) const {
    const TermSource source = sources[term];
    for (int step = group * steps_at_once; step < min(steps, (group + 1) * steps_at_once); ++step) {
      terms[static_cast<std::size_t>(step) * count + term] =
          source.sign * table.at(source.row, now + step * time_step - source.delay);
    }
  }
};

/// One plane wave's terms on its total-field boundary.
class BoundaryTerms {
 public:
  BoundaryTerms(const FieldModel& model, const TabulatedWave& wave, Queue& queue);

  /// An upper bound on its memory.
  static double bytes(const FieldModel& model, const Source& source);

  /// The most time steps that it works out at once. It is even.
  int capacity() const { return capacity_; }

  /// Works out the terms of some time steps, from that of `wave` on.
  WaveBoundary compute(const PlaneWave& wave, int steps);

 private:
  void add_face(const Grid& grid, const TabulatedWave& wave, int slot, std::vector<TermSource>& sources);

  Queue& queue_;
  WaveBoundary boundary_;
  int capacity_ = 0;
  Buffer<TermSource> sources_;
  Buffer<float> terms_;
};

}  // namespace warpglass::fdtd
