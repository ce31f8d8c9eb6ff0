#pragma once

#include <complex>
#include <string>
#include <vector>

namespace warpglass {

/// S-parameters at rising frequencies.
struct Network {
  int ports = 0;
  std::vector<double> frequencies;           ///< In Hz.
  std::vector<double> resistances;           ///< Each port's reference, in Ω.
  std::vector<std::complex<double>> values;  ///< [frequency][row][column]

  std::complex<double> s(std::size_t frequency, int row, int column) const {
    return values[(frequency * ports + row) * ports + column];
  }
};

/// Whether a file's name ends in .sNp or .ts.
bool is_touchstone_file(const std::string& path);

/// Reads Touchstone 1 or 2: S-parameters of up to 100 ports, or one port's Y or Z. Throws InputError.
Network read_touchstone(const std::string& path);

/// A network as a Touchstone file, given each port's reference impedance as [frequency][port]. It is of
/// version 1 if all are one resistance, and of version 2 if each port has its own. Impedances that change
/// with the frequency go in "! Port Impedance" comments, which scikit-rf reads. The frequencies may be in any
/// order.
std::string touchstone_text(const Network& network, const std::vector<std::complex<double>>& impedances,
                            const std::string& note = "");

}  // namespace warpglass
