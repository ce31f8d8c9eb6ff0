#include "compute/core/files/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <utility>

#include "compute/core/errors.hpp"

namespace warpglass {

namespace fs = std::filesystem;

AtomicFile::AtomicFile(fs::path target) : target_(std::move(target)) {
  // Writing through a link keeps the link.
  std::error_code error;
  if (fs::is_symlink(target_, error) && fs::exists(target_, error)) {
    target_ = fs::canonical(target_);
  }
  require_writable(target_);
  try {
    staging_ = StagingArea::in(target_.parent_path());
  } catch (const std::system_error& failure) {
    fail(failure.code().message());
  }
  temporary_ = staging_->new_file(target_.extension());
  errno = 0;
  if (!std::ofstream(temporary_)) {
    fail_with_errno();
  }
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void AtomicFile::write(std::string_view bytes) const {
  stream([&](std::ostream& file) { file << bytes; });
}

void AtomicFile::stream(const std::function<void(std::ostream&)>& fill) const {
  errno = 0;
  std::ofstream file(temporary_, std::ios::binary);
  fill(file);
  file.close();
  if (!file) {
    fail_with_errno();
  }
}

void AtomicFile::flush() {
  if (std::exchange(flushed_, true)) {
    return;
  }
  const int descriptor = open(temporary_.c_str(), O_RDONLY | O_CLOEXEC);
  const bool on_disk = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
  const int cause = errno;
  close(descriptor);
  if (!on_disk) {
    fail(std::generic_category().message(cause));
  }
}

void AtomicFile::commit() {
  flush();
  std::error_code error;
  if (const auto old = fs::status(target_, error); fs::exists(old)) {
    fs::permissions(temporary_, old.permissions(), error);
  }
  fs::rename(temporary_, target_, error);
  if (error) {
    fail(error.message());
  }
  committed_ = true;
}

void AtomicFile::fail(std::string_view cause) const {
  throw WriteError(target_, std::string(cause));
}

void AtomicFile::fail_with_errno() const {
  fail(errno != 0 ? std::generic_category().message(errno) : "the write failed");
}

void require_writable(const fs::path& target) {
  struct stat file{};
  struct stat folder{};
  if (stat(target.c_str(), &file) != 0) {
    return;
  }
  if (!S_ISREG(file.st_mode)) {
    throw WriteError(target, S_ISDIR(file.st_mode) ? "a folder has this name" : "it is not a plain file");
  }
  if ((file.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0) {
    throw WriteError(target, "it is read-only");
  }
  const bool is_sticky =
      stat((target.parent_path() / ".").c_str(), &folder) == 0 && (folder.st_mode & S_ISVTX) != 0;
  if (const uid_t user = geteuid(); is_sticky && user != 0 && user != file.st_uid && user != folder.st_uid) {
    throw WriteError(target, "it is another user's, and this folder lets only its owner replace it");
  }
  if (access(target.c_str(), W_OK) != 0) {
    throw WriteError(target, std::generic_category().message(errno));
  }
}

void write_atomically(const fs::path& target, std::string_view bytes) {
  AtomicFile file(target);
  file.write(bytes);
  file.commit();
}

void prepare_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) != 0) {
    error = {errno, std::generic_category()};
  }
  if (error) {
    throw RunError(fmt::format("{}: cannot write to this folder: {}", folder.string(), error.message()));
  }
}

}  // namespace warpglass
