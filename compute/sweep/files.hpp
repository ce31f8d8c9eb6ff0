#pragma once

#include <filesystem>

#include "compute/io/results/output_set.hpp"
#include "compute/sweep/outcome.hpp"

namespace warpglass::sweep {

/// A run's file that says that it is complete.
inline constexpr const char* figures_file = "figures.json";
std::string figures_json(const std::vector<Figure>& figures, const std::vector<std::string>& warnings);

/// Records the run if its folder has one that can be read.
void recall_figures(const std::filesystem::path& folder, Outcome& outcome, std::size_t run);
void forget_figures(const std::filesystem::path& folder);

/// A row for each run: its values, its figures, its folder and its error.
std::string to_csv(const Outcome& outcome);

/// Adds sweep.csv, summary.json, and plot.svg of the named figure or, if there is none, of a telling one.
void add_sweep_files(FileBatch& files, const Outcome& outcome, const std::string& plotted, int ranks);

/// Throws InputError if the folder holds a sweep of another scene, or of other keys.
void require_same_sweep(const OutputPlan& outputs, const Plan& plan);

/// Copies sweep.csv to sweep-earlier-N.csv if it lists a finished run that the outcome has no row for.
void keep_earlier_table(const std::filesystem::path& folder, const Outcome& outcome);

}  // namespace warpglass::sweep
