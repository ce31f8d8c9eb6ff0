#pragma once

#include "compute/fdtd/grid/material_grid.hpp"
#include "compute/fdtd/physics/cpml.hpp"
#include "compute/fdtd/sources/wave_layout.hpp"

namespace warpglass::fdtd {

/// A plane wave in flat layers, one frequency at a time, as the grid's own difference equations have it. It
/// is exact at normal incidence, and at any angle where the cells across the axis are equal.
class LayeredWave {
 public:
  using Complex = std::complex<double>;

  /// The six components' phasors for each node along the axis, at the other axes' origin.
  using Column = std::vector<std::array<Complex, field_components>>;

  /// With no `pml`, the last medium goes on for ever.
  LayeredWave(const FieldModel& model, const Source& wave, const WaveLayout& layout,
              const std::vector<int>& layers, const PmlGrading* pml);

  /// The field of a unit wave where it enters. It is empty if the grid cannot carry the frequency.
  Column solve(double frequency) const;

  /// From 1 well below the grid's cut-off frequency to 0 near it, where waves stand still.
  double passband(double frequency) const;

 private:
  struct Wavenumbers {
    double in_time;  ///< ω / c, as the time differences see it.
    std::array<double, 2> across;
    double along_squared;
  };

  Wavenumbers wavenumbers(double frequency) const;
  std::vector<std::array<Complex, field_components>> responses_at(double frequency,
                                                                  const Wavenumbers& k) const;
  Complex inverse_stretch(int node, bool of_h, double frequency) const;

  const FieldModel& model_;
  const Source& wave_;
  int axis_;
  bool is_upward_;
  bool ends_in_wall_;
  std::array<double, 2> cells_across_{};
  double widest_cell_ = 0;
  std::array<PmlProfile, 2> profiles_;
  std::vector<MaterialIndex> indices_;                             ///< For each node along the axis.
  std::vector<std::array<Material, field_components>> materials_;  ///< For each index.
};

}  // namespace warpglass::fdtd
