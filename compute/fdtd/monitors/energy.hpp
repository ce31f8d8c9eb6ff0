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

  WG_INLINE Totals operator()(int along, int row) const {
    const Grid& grid = fields.grid;
    const Vec3i node = first + (grid.flat ? Vec3i{row, along, 0} : Vec3i{row / rows, row % rows, along});
    const std::size_t here = fields.index(node);
    const int material = fields.materials[here];

    // All the loads come first, so that a GPU overlaps them.
    Vec3 e;
    Vec3 h;
    Vec3 ahead[2];  // along each axis, E of the next axis and of the last one
    WG_EACH
    for (int axis = 0; axis < 3; ++axis) {
      const std::size_t next = fields.index(grid.neighbor(node, axis, 1));
      e[axis] = fields.component(axis)[here];
      h[axis] = fields.component(3 + axis)[here];
      ahead[0][axis] = fields.component(next_axis(axis))[next];
      ahead[1][axis] = fields.component(last_axis(axis))[next];
    }

    Totals totals;
    WG_EACH
    for (int axis = 0; axis < 3; ++axis) {
      const int u = next_axis(axis);
      const int v = last_axis(axis);
      const float curl = fields.derivative(v, u, node, ahead[0][u] - e[v]) -
                         fields.derivative(u, v, node, ahead[1][v] - e[u]);
      const int edge = 3 * material + grid.slot(axis);
      const double scale = fields.spacing.volume(axis, node);
      const double permeability = fields.permeabilities != nullptr ? fields.permeabilities[edge] : 1;
      totals.sums[0] += scale * fields.inertias[edge] * square<double>(e[axis]);
      totals.sums[1] += fields.spacing.volume(3 + axis, node) * permeability * h[axis] *
                        fields.advanced_h(h[axis], curl, edge);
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
