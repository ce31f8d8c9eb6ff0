#include "compute/core/files/input_files.hpp"

#include <sys/stat.h>

#include <filesystem>
#include <utility>

namespace warpglass {
namespace {

thread_local InputLog* innermost_log = nullptr;

std::int64_t in_nanoseconds(timespec time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

FileStamp stamp_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    return {};
  }
  return {status.st_size, in_nanoseconds(status.st_mtim), in_nanoseconds(status.st_ctim), status.st_dev,
          status.st_ino};
}

InputLog::InputLog() : outer_(std::exchange(innermost_log, this)) {}

InputLog::~InputLog() {
  innermost_log = outer_;
}

void InputLog::note(const std::string& path) {
  if (innermost_log != nullptr && !path.empty()) {
    std::error_code error;
    note({std::filesystem::absolute(path, error).string(), stamp_of(path)});
  }
}

void InputLog::note(const InputFile& file) {
  for (InputLog* log = innermost_log; log != nullptr; log = log->outer_) {
    if (log->paths_.insert(file.path).second) {
      log->files_.push_back(file);
    }
  }
}

}  // namespace warpglass
