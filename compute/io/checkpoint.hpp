#pragma once

#include <filesystem>

#include "compute/core/run.hpp"

namespace warpglass {

std::vector<std::string> files_read_by(const Scene& scene);

/// These tell whether something has changed: the files that a scene reads, or a text.
std::uint64_t checksum_of_files(const Scene& scene);
std::uint64_t checksum_of_text(std::string_view text);

/// Atomically, and on all ranks or none. Throws RunError.
void save_checkpoint(Run& run, const std::filesystem::path& path);

/// Throws InputError if the file is missing or damaged, or is of another scene or back end. The run is then
/// unfit to go on.
void load_checkpoint(Run& run, const std::filesystem::path& path);

/// When a long run is saved in its results' folder. Each rank has a file of its own.
class Checkpoints {
 public:
  static constexpr double usual_interval = 300;

  /// The interval is in seconds, and 0 for no checkpoints.
  Checkpoints(Run& run, const std::filesystem::path& folder, double interval = usual_interval);

  const std::filesystem::path& file() const { return file_; }
  bool exists() const;

  /// A short run is quicker to repeat than to save.
  bool worth_saving() const;

  /// Returns why it could not, if so. That need not stop the run, which may still find room for its results.
  std::optional<std::string> save_if_due();
  void remove() const;

 private:
  Run& run_;
  std::filesystem::path file_;
  double interval_;
  Stopwatch since_start_;
  Stopwatch since_saved_;
};

}  // namespace warpglass
