#pragma once

// Monitors that write a box of nodes or cells, as datasets and for ParaView.

#include "compute/fdtd/monitors/phasors.hpp"
#include "compute/fdtd/solver/field_storage.hpp"

namespace warpglass::fdtd {

/// The nodes of a monitor's box, every `stride` cells.
Vec3i node_counts(const Monitor& monitor);

/// Records the phasors of E and H on a plane or in a volume.
class VolumeMonitor final : public FrequencyMonitor {
 public:
  VolumeMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue);

  void add_results(Results& results) override;

 private:
  void add_field(Results& results, Volume& volume, int first_component) const;
};

/// Writes [x][y][z][axis] of E, and then the same of H in A/m.
struct SampleSnapshot {
  Fields fields;
  Lattice lattice;
  bool total;
  float* values;

  WG_HOST_DEVICE void operator()(int along, int row) const {
    float* const point = values + 3 * (static_cast<std::size_t>(row) * lattice.counts.z + along);
    for (int axis = 0; axis < 3; ++axis) {
      point[axis] = fields.at(axis, lattice.place(row, along), total);
      point[3 * lattice.points() + axis] =
          fields.at(3 + axis, lattice.place(row, along), total) / static_cast<float>(vacuum_impedance);
    }
  }
};

/// Records E and H at one instant.
class SnapshotMonitor final : public Recorder {
 public:
  SnapshotMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue);

  std::int64_t next_stop(std::int64_t steps) const override {
    return steps < monitor_.step ? monitor_.step : never;
  }
  void record(const Fields& fields, std::int64_t steps) override;
  void finish() override { values_.merge(); }
  void rewind() override { values_.zero(); }
  void serialize(StateArchive& archive) override { archive.buffer(values_); }
  void add_results(Results& results) override;

 private:
  const FieldModel& model_;
  const Monitor& monitor_;
  Queue& queue_;
  Lattice lattice_;
  Buffer<float> values_;
};

/// Records each cell's material, and which of its edges are PEC.
class MaterialsMonitor final : public Recorder {
 public:
  MaterialsMonitor(const FieldModel& model, const Monitor& monitor, const FieldStorage& storage)
      : model_(model), monitor_(monitor), storage_(storage) {}

  void add_results(Results& results) override;

 private:
  const FieldModel& model_;
  const Monitor& monitor_;
  const FieldStorage& storage_;
};

/// The Volume of a box's cells. Their centres' coordinates are added to the results as /NAME/x_m, y_m and
/// z_m.
Volume add_cell_axes(Results& results, const GridLines& lines, const std::string& name, const Box& box,
                     Vec3i stride = {1, 1, 1});

}  // namespace warpglass::fdtd
