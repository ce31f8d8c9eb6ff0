#pragma once

#include "compute/fdtd/results/plots.hpp"

namespace warpglass::fdtd {

/// "s21", or "s10_2" in a network of ten ports or more. Rows and columns count from 0.
std::string s_name(int row, int column, int ports);

std::vector<std::string> network_titles(const std::string& name);
Plot network_plot(const Columns& columns, int ports, std::size_t index);

/// The plots of a mode port's mode. Its number counts from 1.
std::vector<std::string> mode_titles(int port);
Plot mode_plot(const Columns& columns, std::size_t index);

}  // namespace warpglass::fdtd
