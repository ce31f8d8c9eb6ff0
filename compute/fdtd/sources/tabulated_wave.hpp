#pragma once

#include "compute/core/device/buffer.hpp"
#include "compute/fdtd/sources/incident.hpp"
#include "compute/fdtd/sources/layered_wave.hpp"

namespace warpglass::fdtd {

/// A plane wave's tables on the back end, synthesized from its solution at each frequency.
class TabulatedWave {
 public:
  TabulatedWave(const FieldModel& model, const Source& source, const std::array<PmlGrading, 3>& gradings,
                Queue& queue);

  /// The memory of its tables, unless layers ring for long.
  static double bytes(const FieldModel& model, const Source& source);

  /// The wave at a time step. `frequency` is that of the Bloch walls, or 0.
  PlaneWave at(std::int64_t step, double frequency) const;

  /// The delay of its front at a position in half cells.
  TableTime delay_at(Vec3i at) const {
    return delay_along(0, at.x) + delay_along(1, at.y) + delay_along(2, at.z);
  }

  /// When it first and last is anywhere on the grid.
  double start() const { return start_; }
  double end() const { return end_; }

  /// When flat layers have stopped ringing, or 0 if there are none.
  double ringing_time() const { return has_layers_ ? end_ : 0; }

  /// The share of its peak at which the layers still rang where the table was cut off.
  double truncation() const { return truncation_; }

 private:
  WaveTable tabulate(const LayeredWave& wave, const LayeredWave& free, const WaveLayout& layout,
                     Queue& queue);
  TableTime delay_along(int axis, int half_cell) const;
  void add_delays(Queue& queue);

  const FieldModel& model_;
  const Source& source_;
  double interval_;  ///< Between a table's samples.
  double origin_;    ///< The time of their first, at the model's origin.
  PlaneWave wave_;
  std::vector<Buffer<float>> tables_;
  std::array<Buffer<TableTime>, 3> delays_;
  bool has_layers_ = false;
  double start_ = 0;
  double end_ = 0;
  double truncation_ = 0;
};

}  // namespace warpglass::fdtd
