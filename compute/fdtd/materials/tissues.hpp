#pragma once

#include <array>
#include <complex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace warpglass::fdtd {

/// A Cole–Cole term: χ = strength / (1 + (iω time)^(1 − spread))
struct ColeCole {
  double strength;
  double time;
  double spread;
};

struct Tissue {
  const char* name;
  double density;
  double permittivity;  ///< ε∞.
  double conductivity;  ///< The ionic conductivity, in S/m.
  std::array<ColeCole, 4> terms;

  /// The complex relative permittivity, for exp(iωt).
  std::complex<double> permittivity_at(double frequency) const;
};

/// Gabriel's tissues, with names such as `grey_matter`. Its `fat` is not infiltrated.
std::span<const Tissue> gabriel_tissues();

/// The IT'IS database's tissues, such as `Brain (Grey Matter)`. Its `Fat` is Gabriel's `fat_infiltrated`.
std::span<const Tissue> itis_tissues();

/// Finds a tissue in either list by its exact name. Returns null if there is none.
const Tissue* find_tissue(std::string_view name);

/// The database's name for a phantom's label, whatever its case, punctuation and order of words. A cavity
/// gives "vacuum".
std::optional<std::string> itis_name_of(std::string_view label);

}  // namespace warpglass::fdtd
