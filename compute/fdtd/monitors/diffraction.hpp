#pragma once

#include "compute/fdtd/monitors/surface.hpp"

namespace warpglass::fdtd {

std::optional<std::string> why_no_diffraction(const FieldModel& model);

/// The diffraction orders of a periodic cell under a plane wave, from the Fourier series of the field on a
/// plane near each of its ends.
class DiffractionMonitor final : public SurfaceMonitor {
 public:
  DiffractionMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue);

  /// The plane on the side that the wave comes from, or on the other.
  static Box plane_of(const FieldModel& model, bool is_entry);

  std::vector<std::string> plot_titles() const override {
    return {diffraction_spectrum().title(monitor_.name)};
  }
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  /// The orders, and their sums at each frequency.
  std::array<Table, 2> tables() const;
  /// Returns the share of the power in all of one side's orders, and that in order 0.
  std::array<double, 2> add_orders(std::size_t frequency, bool is_entry, Table& table) const;

  SurfaceMonitor total_at_entry_;
  SurfaceMonitor total_at_exit_;
};

}  // namespace warpglass::fdtd
