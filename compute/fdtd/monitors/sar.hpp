#pragma once

#include "compute/fdtd/monitors/cell_losses.hpp"
#include "compute/fdtd/results/plots.hpp"
#include "compute/fdtd/solver/field_storage.hpp"

namespace warpglass::fdtd {

/// Values for a box of cells to display, on the back end. It may be empty.
struct Overlay {
  const float* values = nullptr;
  Box box{{}, {}};

  WG_HOST_DEVICE float at(Vec3i cell) const {
    const Vec3i from = cell - box.low;
    // Not as a maximum of negated integers: for sm_90, CUDA 13.0's assembler can drop one of the signs.
    const Vec3i size = box.size();
    const auto is_within = [](int at, int count) {
      return static_cast<unsigned>(at) < static_cast<unsigned>(count);
    };
    if (values == nullptr || !is_within(from.x, size.x) || !is_within(from.y, size.y) ||
        !is_within(from.z, size.z)) {
      return 0;
    }
    return values[(static_cast<std::size_t>(from.x) * size.y + from.y) * size.z + from.z];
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
  std::vector<std::string> plot_titles() const override { return {sar_spectrum().title(monitor_.name)}; }
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  /// The box with its materials' losses at a frequency. It is valid until the next call.
  SarBox box_at(std::size_t frequency);

  /// Stores each cell's power, and returns all the power that the box absorbs.
  double compute_losses(const SarBox& box, std::size_t frequency, Buffer<float>& watts);

  /// The cells' SAR as [frequency][x][y][z], their materials, and the tables.
  struct Analysis {
    std::vector<float> sar;
    std::vector<std::int32_t> materials;
    Table table;
    std::string by_material;
  };

  Analysis analyse();
  void summarize(std::size_t frequency, double absorbed, Analysis& analysis) const;

  std::vector<CellKind> kinds_;
  Buffer<std::uint32_t> indices_;
  std::array<Buffer<float>, 3> spans_;
  Buffer<KindLoss> losses_;

  // Once the run has ended, these are kept. The volumes are quick to compute again, and large.
  std::optional<Table> table_;
  Buffer<float> shown_;
};

}  // namespace warpglass::fdtd
