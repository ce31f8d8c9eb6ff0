#pragma once

#include "compute/fdtd/modes/port_modes.hpp"
#include "compute/fdtd/solver/field_storage.hpp"
#include "compute/fdtd/sources/boundary_terms.hpp"
#include "compute/fdtd/sources/pass.hpp"
#include "compute/fdtd/sources/sheet_source.hpp"

namespace warpglass::fdtd {

/// One source's weight in one component of one tagged cell.
struct Drive {
  int slot;
  int source;
  float weight;
};

/// Writes the source terms. Drives are sorted by slot, and the first of each slot sums them all, so it needs
/// no atomics.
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

/// A model's sources, on the back end.
class Sources {
 public:
  Sources(const FieldModel& model, const FieldStorage& storage, const PortModes& modes, Queue& queue);

  static double table_bytes(const FieldModel& model);

  /// An upper bound on the cells that the sources tag.
  static double max_tagged_cells(const FieldModel& model);

  /// The plane waves that are on the grid at a time step.
  Incident incident_at(std::int64_t step) const;

  /// The next time step at which a wave enters or leaves, or its terms run out.
  std::int64_t next_change(std::int64_t step) const;

  /// Works out the boundary terms of plane waves, modes and beams for `steps` time steps.
  Injection inject(std::int64_t step, int steps);

  const std::vector<TabulatedWave>& waves() const { return waves_; }

  /// Registers the cells that one pass drives. Call `connect` once the storage has tagged them.
  void place(const Pass& pass, TaggedCellList& cells);
  void connect(const FieldStorage& storage, int max_steps);

  /// Computes the tagged cells' source terms for `steps` time steps.
  void drive(FieldStorage& storage, std::int64_t first_step, int steps);

 private:
  /// A source term, before the material's update coefficient is applied.
  struct Current {
    int slot;
    int source;
    double strength;  ///< In the units of the curl or, for a hard source, of the field.
    bool forced = false;
  };

  std::array<double, 2> active_steps(const TabulatedWave& wave) const;
  bool is_active(const TabulatedWave& wave, std::int64_t step) const;
  std::array<double, 2> active_steps(int sheet) const;
  bool is_active(int sheet, std::int64_t step) const;
  void place_dipole(int index, Vec3d position, TaggedCellList& cells);
  void place_port(int index, TaggedCellList& cells);
  double signal(const Source& source, std::int64_t step) const;

  const FieldModel& model_;
  const FieldModel& stepped_;
  Queue& queue_;
  Pass pass_;
  std::vector<TabulatedWave> waves_;
  std::vector<BoundaryTerms> boundaries_;  ///< One for each wave.
  std::map<int, SheetSource> sheets_;      ///< By their sources' indices.
  std::vector<Current> currents_;
  Buffer<Drive> drives_;
  Buffer<float> signals_;
  int rows_in_use_ = 0;  ///< The rows of source terms that may be non-zero.
};

}  // namespace warpglass::fdtd
