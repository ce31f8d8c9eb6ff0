#pragma once

#include "compute/fdtd/monitors/cube_average.hpp"
#include "compute/fdtd/monitors/phasors.hpp"
#include "compute/fdtd/results/plots.hpp"
#include "compute/fdtd/solver/field_storage.hpp"

namespace warpglass::fdtd {

/// Values for a box of cells to display, on the back end. It may be empty.
struct Overlay {
  const float* values = nullptr;
  Box box{{}, {}};

  WG_HOST_DEVICE float at(Vec3i cell) const {
    const Vec3i from = cell - box.low;
    if (values == nullptr || max_component(-from) > 0 || max_component(cell - box.high) >= 0) {
      return 0;
    }
    return values[(static_cast<std::size_t>(from.x) * box.size().y + from.y) * box.size().z + from.z];
  }
};

/// The specific absorption rate (SAR). Each edge's loss goes to the four cells around it, in proportion to
/// their conductivities, so the cells' powers add up to what the grid absorbs.
class SarMonitor final : public FrequencyMonitor {
 public:
  SarMonitor(const FieldModel& model, const Monitor& monitor, const FieldStorage& storage, Queue& queue);

  /// SAR at the first frequency, once the run has ended.
  Overlay overlay();

  void rewind() override;
  void relabel() override { analysis_is_final_ = false; }
  std::vector<std::string> plot_titles() const override { return {sar_spectrum().title(monitor_.name)}; }
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  struct SarSummary {
    double kilograms = 0;
    double watts = 0;
    double peak = 0;  ///< The highest SAR of a single cell.
  };

  struct Analysis {
    std::vector<float> sar;  ///< [frequency][x][y][z]
    std::vector<std::int32_t> materials;
    Table table;
    std::string by_material;
  };

  std::vector<float> cell_watts(std::size_t frequency, const KindBox& kinds, double& total) const;
  void analyse(std::size_t frequency, const KindBox& kinds, Analysis& analysis) const;

  /// The analysis of the current fields. It is cached once the run has ended.
  const Analysis& analysis();

  const FieldStorage& storage_;
  std::optional<Analysis> analysis_;
  bool analysis_is_final_ = false;
  Buffer<float> shown_;
};

}  // namespace warpglass::fdtd
