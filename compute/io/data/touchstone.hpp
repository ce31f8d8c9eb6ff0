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

}  // namespace warpglass
