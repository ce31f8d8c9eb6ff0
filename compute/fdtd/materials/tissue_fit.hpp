#pragma once

#include "compute/fdtd/materials/debye_fit.hpp"
#include "compute/fdtd/materials/tissues.hpp"

namespace warpglass::fdtd {

struct TissueFit : DebyeFit {
  const Tissue* tissue = nullptr;
};

/// Fits Debye poles to the tissues' Cole–Cole models.
inline std::vector<TissueFit> fit_tissues(const std::vector<const Tissue*>& tissues, double low, double high,
                                          double tolerance) {
  std::vector<Spectrum> spectra;
  spectra.reserve(tissues.size());
  for (const Tissue* tissue : tissues) {
    spectra.emplace_back([tissue](double frequency) { return tissue->permittivity_at(frequency); });
  }
  std::vector<TissueFit> fits;
  for (DebyeFit& fit : fit_debye_poles(spectra, low, high, tolerance)) {
    const Tissue* tissue = tissues[fits.size()];
    fit.material.name = tissue->name;
    fit.material.density = tissue->density;
    fits.push_back({std::move(fit), tissue});
  }
  return fits;
}

}  // namespace warpglass::fdtd
