#pragma once

#include <filesystem>

#include "compute/io/results/output_set.hpp"
#include "compute/sweep/outcome.hpp"

namespace warpglass::sweep {

/// The file of a run's metrics, whose presence marks the run as complete.
inline constexpr const char* metrics_file = "figures.json";
std::string figures_json(const std::vector<Metric>& metrics, const std::vector<std::string>& warnings);

/// Records a run's metrics from its folder, if they can be read.
void recall_metrics(const std::filesystem::path& folder, Outcome& outcome, std::size_t run);
void forget_metrics(const std::filesystem::path& folder);

/// A row for each run: its values, its metrics, its folder and its error.
std::string to_csv(const Outcome& outcome);

/// Adds sweep.csv, summary.json, and plot.svg of the named metric or, if none is named, of the most notable.
void add_sweep_files(FileBatch& files, const Outcome& outcome, const std::string& plotted, int ranks);

/// Throws InputError if the folder holds a sweep of another scene, or of other keys.
void require_same_sweep(const OutputPlan& outputs, const Plan& plan);

/// Whether a path is a sweep's folder, or its sweep.csv or summary.json.
bool is_stored_sweep(const std::filesystem::path& path);
std::filesystem::path folder_of_sweep(const std::filesystem::path& path);

/// Reads a sweep from its folder, and runs nothing. Throws InputError.
Outcome read_outcome(const std::filesystem::path& folder);

/// Copies sweep.csv to sweep-earlier-N.csv if it lists a finished run that the outcome has no row for.
void keep_earlier_table(const std::filesystem::path& folder, const Outcome& outcome);

}  // namespace warpglass::sweep
