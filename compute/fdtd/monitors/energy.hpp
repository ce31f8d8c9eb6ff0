#pragma once

#include <cmath>
#include "compute/core/device/launch.hpp"
#include "compute/fdtd/monitors/recorder.hpp"
#include "compute/fdtd/results/plots.hpp"
#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// The discrete energy ε E² + μ H(t − dt/2) · H(t + dt/2), outside the PML. Without loss or poles, the Yee
/// scheme conserves it exactly.
struct CellEnergy {
  Fields fields;
  Vec3i first;
  int rows;  ///< Along y.

  WG_HOST_DEVICE Totals operator()(int along, int row) const {
    const Grid& grid = fields.grid;
    const Vec3i node = first + (grid.flat ? Vec3i{row, along, 0} : Vec3i{row / rows, row % rows, along});
    Totals totals;
    WG_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int edge = fields.edge(axis, node);
      const double scale = fields.spacing.volume(axis, node);
      const double permeability = fields.permeabilities != nullptr ? fields.permeabilities[edge] : 1;
      totals.sums[0] += scale * fields.inertias[edge] * square<double>(fields.stored(axis, node));
      totals.sums[1] += fields.spacing.volume(3 + axis, node) * permeability * fields.stored(3 + axis, node) *
                        fields.next_h(axis, node);
    }
    return totals;
  }
};

/// Samples the grid's field energy at intervals. `record` throws RunError if it diverges.
class Energy final : public Recorder {
 public:
  Energy(const FieldModel& model, Queue& queue);

  std::int64_t next_stop(std::int64_t steps) const override;
  void record(const Fields& fields, std::int64_t steps) override;
  void rewind() override;
  void serialize(StateArchive& archive) override;
  std::vector<std::string> plot_titles() const override { return {energy_title}; }
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

  /// The latest energy over the peak energy. Its magnitude counts, since rounding can make a sum negative.
  double remaining_share() const { return peak_ > 0 ? std::abs(joules_.back()) / peak_ : 0; }

  /// Whether the sources have ended, and the energy has fallen to the scene's stopping threshold.
  bool has_decayed() const;

  /// Under continuous-wave sources, the relative change of the mean energy during the DFT window.
  double drift() const;

 private:
  const FieldModel& model_;
  Queue& queue_;
  std::int64_t driven_steps_;
  std::int64_t interval_;  ///< The time steps between sums, once the sources have ended.
  /// The steps that sample one period of the energy at each end of the DFT window.
  std::vector<std::int64_t> settling_steps_;
  std::vector<double> times_;
  std::vector<double> joules_;
  double peak_ = 0;
  double peak_while_driven_ = 0;
};

}  // namespace warpglass::fdtd
