#pragma once

// Tracks the input files that a job has read.

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace warpglass {

/// A file's `stat` metadata, which changes whenever its contents do.
struct FileStamp {
  std::int64_t bytes = -1;    ///< Negative if there is no such file.
  std::int64_t modified = 0;  ///< The modification time in nanoseconds, as is `changed`.
  std::int64_t changed = 0;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;

  bool exists() const { return bytes >= 0; }
  bool is_same_file(const FileStamp& other) const {
    return exists() && other.exists() && device == other.device && inode == other.inode;
  }
  bool operator==(const FileStamp&) const = default;
};

/// The stamp of a file, following symbolic links.
FileStamp stamp_of(const std::string& path);

/// A file that was read, or looked for and not found, with its stamp at the time.
struct InputFile {
  std::string path;  ///< An absolute path.
  FileStamp stamp;

  bool has_changed() const { return stamp_of(path) != stamp; }
};

using InputFiles = std::vector<InputFile>;

/// Collects the files that are read on this thread while it lives, once each. Logs may nest.
class InputLog {
 public:
  InputLog();
  InputLog(const InputLog&) = delete;
  InputLog& operator=(const InputLog&) = delete;
  ~InputLog();

  const InputFiles& files() const { return files_; }

  /// Records an input. Every reader calls this before it opens a file.
  static void note(const std::string& path);

  /// Records an input whose contents came from a cache.
  static void note(const InputFile& file);

 private:
  InputLog* outer_;
  InputFiles files_;
  std::set<std::string> paths_;
};

}  // namespace warpglass
