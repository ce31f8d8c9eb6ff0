#pragma once

#include "compute/core/launch.hpp"
#include "compute/fdtd/model.hpp"
#include "compute/fdtd/recorder.hpp"

namespace warpglass::fdtd {

/// ε E² and μ H(t − dt/2) · H(t + dt/2) between the layers. Without loss or poles, Yee's scheme conserves
/// their sum exactly.
struct CellEnergy {
  Fields fields;
  int planes_skipped = 0;

  WG_HOST_DEVICE Totals operator()(int along, int row) const {
    const Grid& grid = fields.grid;
    const int rows = grid.interior().y;
    const Vec3i node = grid.layers + Vec3i{planes_skipped, 0, 0} +
                       (grid.flat ? Vec3i{row, along, 0} : Vec3i{row / rows, row % rows, along});
    Totals totals;
    WG_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int edge = fields.edge(axis, node);
      const double scale = square(fields.unstretch[axis]);
      const double permeability = fields.permeabilities != nullptr ? fields.permeabilities[edge] : 1;
      totals.sums[0] += scale * fields.permittivities[edge] * square<double>(fields.stored(axis, node));
      totals.sums[1] += scale * permeability * fields.stored(3 + axis, node) * fields.next_h(axis, node);
    }
    return totals;
  }
};

/// The energy of the field that the grid holds, now and then. `record` throws RunError if it blows up.
class Energy final : public Recorder {
 public:
  Energy(const Model& model, Queue& queue);

  std::int64_t next_stop(std::int64_t steps) const override;
  void record(const Fields& fields, std::int64_t steps) override;
  void rewind() override;
  void transfer(StateArchive& archive) override;
  std::vector<std::string> plot_titles() const override { return {"Energy"}; }
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

  /// The last value over the highest.
  double remaining_share() const { return peak_ > 0 ? joules_.back() / peak_ : 0; }

  /// Whether the sources have ended, and the energy has fallen to where the scene says to stop.
  bool has_decayed() const;

  /// Under steady sources: by what share the mean energy changed during the transforms' window.
  double drift() const;

 private:
  const Model& model_;
  Queue& queue_;
  std::int64_t driven_steps_;
  std::vector<std::int64_t> settling_steps_;  ///< A period of the energy's swing at each end of that window.
  std::vector<double> times_;
  std::vector<double> joules_;
  double peak_ = 0;
  double peak_while_driven_ = 0;
};

}  // namespace warpglass::fdtd
