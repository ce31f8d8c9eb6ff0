#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>

namespace warpglass {

/// A hidden subfolder for files that are still being written. It holds a lock for as long as it lives, so the
/// next program to write there can tell one that a killed program left, and remove it.
class StagingArea {
 public:
  /// The one that this process has in a folder. Throws std::system_error.
  static std::shared_ptr<StagingArea> in(const std::filesystem::path& folder);

  /// Removes all of this process's areas, and blocks any thread that goes on to use one. For a program that
  /// is about to exit without unwinding.
  static void abandon_all();

  /// Keeps `abandon_all` waiting, so that files that belong together take their places together.
  [[nodiscard]] static std::unique_lock<std::recursive_mutex> hold();

  explicit StagingArea(const std::filesystem::path& folder);
  StagingArea(const StagingArea&) = delete;
  StagingArea& operator=(const StagingArea&) = delete;
  ~StagingArea();

  std::filesystem::path new_file(const std::filesystem::path& extension);

 private:
  std::filesystem::path path_;
  int lock_ = -1;
  std::atomic<int> files_ = 0;
};

}  // namespace warpglass
