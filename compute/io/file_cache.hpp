#pragma once

#include <algorithm>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "compute/core/errors.hpp"
#include "compute/core/files/input_files.hpp"

namespace warpglass {

/// Records the file as an input, and returns its size. Throws InputError unless it is a regular file.
inline std::uintmax_t size_of_input(const std::string& path) {
  InputLog::note(path);
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) {
    throw InputError({path}, "", "could not be read: " + error.message());
  }
  return size;
}

/// Caches what was parsed from files that have not changed since, because each edit of a form validates the
/// scene again.
template <class T>
class FileCache {
 public:
  /// `options` tells apart different readings of one file. Throws InputError if memory runs out.
  template <class Read>
  std::shared_ptr<const T> get(const std::string& path, const std::string& options, const Read& read) {
    const std::string whole_path = (std::filesystem::current_path() / path).string();
    const std::lock_guard lock(mutex_);
    std::erase_if(kept_, [&](const Reading& each) {
      return each.path == whole_path &&
             std::any_of(each.inputs.begin(), each.inputs.end(), std::mem_fn(&InputFile::has_changed));
    });
    for (const Reading& each : kept_) {
      if (each.path == whole_path && each.options == options) {
        std::for_each(each.inputs.begin(), each.inputs.end(), [](const auto& file) { InputLog::note(file); });
        return each.contents;
      }
    }
    make_room();

    const InputLog log;
    size_of_input(path);
    try {
      auto contents = std::make_shared<const T>(read());
      kept_.push_back({whole_path, options, log.files(), contents});
      return contents;
    } catch (const std::bad_alloc&) {
      throw InputError({path}, "", "this file is too large to read into the memory that is free");
    }
  }

 private:
  struct Reading {
    std::string path;
    std::string options;
    InputFiles inputs;  ///< The file itself, and any that it names.
    std::shared_ptr<const T> contents;
  };

  void make_room() {
    constexpr std::uintmax_t max_bytes_kept = 1'000'000'000;
    std::uintmax_t bytes = 0;
    for (const Reading& each : kept_) {
      bytes += each.contents->bytes();
    }
    // Evicting an entry that is still in use would free nothing.
    std::erase_if(kept_, [&](const Reading& each) {
      const bool goes = bytes > max_bytes_kept && each.contents.use_count() == 1;
      bytes -= goes ? each.contents->bytes() : 0;
      return goes;
    });
  }

  std::mutex mutex_;
  std::deque<Reading> kept_;
};

}  // namespace warpglass
