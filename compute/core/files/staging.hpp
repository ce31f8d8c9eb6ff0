#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>

namespace warpglass {

/// A hidden subfolder for files that are still being written. It holds a lock while it lives, so the next
/// program to write there can recognize and remove one that a killed program left.
class StagingArea {
 public:
  /// This process's staging area in a folder. Throws std::system_error.
  static std::shared_ptr<StagingArea> in(const std::filesystem::path& folder);

  /// Removes all of this process's areas, and blocks any thread that goes on to use one. For a program that
  /// is about to exit without unwinding.
  static void abandon_all();

  /// Blocks `abandon_all`, so that files that belong together are renamed into place together.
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
