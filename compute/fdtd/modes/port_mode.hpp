#pragma once

#include "compute/fdtd/modes/guide_section.hpp"

namespace warpglass::fdtd {

/// A port's mode over a band. It is solved at Chebyshev points in the logarithm of the frequency, and
/// interpolated.
class PortMode {
 public:
  /// The mode at one frequency, with the power of 1 W.
  struct Solution {
    Phasors e;  ///< The transverse E, as coefficients of `e_basis`.
    Phasors h;  ///< H × the direction, in V/m, as coefficients of `h_basis`.
    std::complex<double> index;
    /// A line's power–current impedance, or else the wave impedance, in Ω.
    std::complex<double> impedance;
    std::complex<double> wavenumber;  ///< That of the difference equations, in 1/m.
    std::complex<double> overlap;     ///< The sum of e h over the edges' areas.
  };

  /// Throws InputError, at `where`, if there is no such mode over the whole band.
  PortMode(GuideSection section, int number, std::array<double, 2> band, const Diagnostic& where);

  const GuideSection& section() const { return section_; }
  std::array<double, 2> band() const { return band_; }
  const RealBasis& e_basis() const { return e_basis_; }
  const RealBasis& h_basis() const { return h_basis_; }
  bool is_line() const { return !currents_.empty(); }
  double share_at_rim() const { return share_at_rim_; }
  /// An estimate, which is 0 if it is far below the band.
  double cutoff() const { return cutoff_; }

  Solution at(double frequency) const;
  /// A field on the stencil's edges, at all of the sheet's samples.
  Phasors on_sheet(const Phasors& on_edges) const;
  /// What a SheetSource launches.
  Phasors launched(double frequency) const;

 private:
  /// Anchors lie from -1 to 1.
  double frequency_at(double place) const;
  std::vector<Eigenmode> solve_anchors(const Eigenmode& middle) const;
  void fix_sign(Eigenmode& mode, std::vector<double>& current_weights) const;
  void compress(const std::vector<Eigenmode>& modes, const std::vector<double>& current_weights);
  void estimate_cutoff(const std::vector<Eigenmode>& modes);

  GuideSection section_;
  std::array<double, 2> band_;
  std::array<double, 2> solved_band_;
  RealBasis e_basis_;
  RealBasis h_basis_;
  std::vector<Eigenmode> anchors_;  ///< With coefficients in place of fields.
  /// The sums of products over the edges' areas, for each vector of `e_basis_` with each of either basis.
  std::vector<Phasors> with_e_;
  std::vector<Phasors> with_h_;
  Phasors currents_;  ///< For each vector of `h_basis_`.
  double share_at_rim_ = 0;
  double cutoff_ = 0;
};

}  // namespace warpglass::fdtd
