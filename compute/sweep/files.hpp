#pragma once

#include <filesystem>

#include "compute/sweep/outcome.hpp"

namespace warpglass::sweep {

/// A run's figures.json, which is written last and so says that the run is complete.
void save_figures(const std::filesystem::path& folder, const std::vector<Figure>& figures,
                  const std::vector<std::string>& warnings);

/// Records the run if its folder has one that can be read.
void recall_figures(const std::filesystem::path& folder, Outcome& outcome, std::size_t run);
void forget_figures(const std::filesystem::path& folder);

/// A row for each run: its values, its figures, its folder and its error.
std::string to_csv(const Outcome& outcome);

/// Writes sweep.csv, summary.json, and plot.svg of the named figure or, if there is none, of a telling one.
void write_sweep_files(const std::filesystem::path& folder, const Outcome& outcome,
                       const std::string& plotted, int ranks);

}  // namespace warpglass::sweep
