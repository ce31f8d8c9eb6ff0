#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string_view>

#include "compute/core/files/staging.hpp"

namespace warpglass {

/// A hidden file near `target` that takes its place on `commit`, and is removed otherwise.
/// Failures are WriteErrors that name the target.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path target);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// The path to write to. It has the target's extension, for programs that choose a format by it.
  const std::filesystem::path& temporary() const { return temporary_; }
  const std::filesystem::path& target() const { return target_; }

  /// The path that holds the new contents now.
  const std::filesystem::path& contents() const { return committed_ ? target_ : temporary_; }

  void write(std::string_view bytes) const;
  void stream(const std::function<void(std::ostream&)>& fill) const;

  /// Syncs the file to the disk. `commit` does so too.
  void flush();
  void commit();

  [[noreturn]] void fail(std::string_view cause) const;

  /// Fails with the cause in `errno`, if it has one.
  [[noreturn]] void fail_with_errno() const;

 private:
  std::filesystem::path target_;
  std::shared_ptr<StagingArea> staging_;
  std::filesystem::path temporary_;
  bool flushed_ = false;
  bool committed_ = false;
};

/// Throws WriteError if something is at this path that cannot be replaced, or is read-only.
void require_writable(const std::filesystem::path& target);

void write_atomically(const std::filesystem::path& target, std::string_view bytes);

/// Creates a folder and its parents, and makes sure that files can be written there.
void prepare_folder(const std::filesystem::path& folder);

}  // namespace warpglass
