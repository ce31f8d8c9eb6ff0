#pragma once

#include "compute/core/buffer.hpp"
#include "compute/fdtd/kernels.hpp"
#include "compute/fdtd/model.hpp"

namespace warpglass::fdtd {

/// A model's plane waves and dipoles, on the back end.
class Sources {
 public:
  Sources(const Model& model, Queue& queue);

  static double table_bytes(const Model& model);

  /// The plane waves that are inside the grid between a step and the next.
  Incident incident_at(std::int64_t step) const;

  /// Adds the dipoles' currents to the E that step `step` has just produced.
  void inject(const Fields& fields, std::int64_t step);

 private:
  struct Wave {
    PlaneWave at_step_zero;
    Buffer<WaveSample> table;
    double first_time;
    double last_time;
  };

  void add_wave(const Model& model, const Source& source);

  Queue& queue_;
  double time_step_;
  double quiet_time_;
  std::vector<Wave> waves_;
  Buffer<EdgeCurrent> currents_;
};

}  // namespace warpglass::fdtd
