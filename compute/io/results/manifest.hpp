#pragma once

// The record of which files a job wrote, and which it read.

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "compute/core/errors.hpp"

namespace warpglass {

/// Enough to tell later whether a file still has the same contents.
struct Fingerprint {
  std::int64_t bytes = -1;  ///< Negative if there was no such file.
  std::int64_t modified = 0;
  std::uint64_t checksum = 0;

  static Fingerprint of(const std::filesystem::path& file);
  bool matches(const std::filesystem::path& file) const;
};

enum class JobKind : std::uint8_t { run, sweep, exported };

/// A job's outputs and inputs. Paths are relative to the job's folder.
struct Manifest {
  JobKind kind = JobKind::run;
  std::string source;  ///< The scene's file or example. Empty if that is not known.
  std::map<std::string, Fingerprint> inputs;
  std::map<std::string, Fingerprint> files;
};

/// Holds the manifest of a folder's run or sweep.
inline constexpr const char* summary_file = "summary.json";

/// The manifest in a folder's summary, or nothing if no run or sweep wrote one.
std::optional<Manifest> read_results_manifest(const std::filesystem::path& folder);

/// A summary's JSON, with the manifest added.
std::string with_manifest(const std::string& summary, const Manifest& manifest);

/// The manifests of this user's exports to a folder, by each export's name. A hidden file there holds them.
using ExportManifests = std::map<std::string, Manifest>;
ExportManifests read_export_manifests(const std::filesystem::path& folder);

/// Reads, changes and writes the export manifests under a lock. Throws WriteError.
void update_export_manifests(const std::filesystem::path& folder,
                             const std::function<void(ExportManifests&)>& change);

/// For a file that a job wrote, a warning about each of that job's inputs that is no longer the same.
std::vector<Diagnostic> changed_inputs_of(const std::filesystem::path& result);

}  // namespace warpglass
