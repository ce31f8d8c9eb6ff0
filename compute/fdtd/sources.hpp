#pragma once

#include "compute/fdtd/field_storage.hpp"

namespace warpglass::fdtd {

/// A source's share in one component of one mark.
struct Drive {
  int slot;
  int source;
  float weight;
};

/// The drives are sorted by slot, and the first of each slot adds them all, so no two threads collide.
struct SpreadSignals {
  const Drive* drives;
  int count;
  const float* signals;  ///< [step][source]
  int sources;
  float* rows;
  int row_length;

  WG_HOST_DEVICE void operator()(int first, int step) const {
    const int slot = drives[first].slot;
    if (first > 0 && drives[first - 1].slot == slot) {
      return;
    }
    float sum = 0;
    for (int i = first; i < count && drives[i].slot == slot; ++i) {
      sum += drives[i].weight * signals[step * sources + drives[i].source];
    }
    rows[step * row_length + slot] = sum;
  }
};

/// A model's plane waves, dipoles and ports, on the back end.
class Sources {
 public:
  Sources(const Model& model, Queue& queue, const std::array<Grading, 3>& gradings = {});

  static double table_bytes(const Model& model);

  /// No fewer than the cells that they mark.
  static double most_marks(const Model& model);

  /// The plane waves at a step, less those that stay outside the grid for so many steps from it.
  Incident incident_at(std::int64_t step, int steps = 1) const;

  /// The next step at which a wave comes or goes. Updates with and without one may round differently, so a
  /// run that stops there does not depend on how it is sliced.
  std::int64_t next_change(std::int64_t step) const;

  /// Asks for the cells that one trace of a scan drives. Call `connect` once the storage has marked them.
  void place(int trace, MarkedCells& cells);
  void connect(const FieldStorage& storage, int most_steps);

  /// Fills in the marks' drives for a run of steps.
  void drive(FieldStorage& storage, std::int64_t first_step, int steps);

 private:
  struct Wave {
    PlaneWave at_step_zero;
    Buffer<WaveSample> table;
    std::array<Buffer<float>, 3> fades;
    double first_step;
    double end_step;
  };

  /// Before the material's gain is known.
  struct Current {
    int slot;
    int source;
    double strength;  ///< As a curl, or as the field itself if it is forced.
    bool forced = false;
  };

  void add_wave(const Source& source, const std::array<Grading, 3>& gradings);
  void place_dipole(int index, Vec3d position, MarkedCells& cells);
  void place_port(int index, MarkedCells& cells);
  double signal(const Source& source, std::int64_t step) const;

  const Model& model_;
  Queue& queue_;
  std::vector<Wave> waves_;
  std::vector<Current> currents_;
  Buffer<Drive> drives_;
  Buffer<float> signals_;
  int rows_in_use_ = 0;  ///< Of the marks' drives: those after them are zero.
};

}  // namespace warpglass::fdtd
