#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>

#include "compute/core/errors.hpp"

namespace warpglass {

/// Throws InputError unless the path leads to a plain file.
inline std::uintmax_t size_of_input(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) {
    throw InputError({path}, "", "could not be read: " + error.message());
  }
  return size;
}

/// What was last read from files that have not changed since. A scene is checked at each edit of its form.
template <class T>
class FileCache {
 public:
  /// `options` tells apart different readings of one file.
  template <class Read>
  std::shared_ptr<const T> get(const std::string& path, const std::string& options, const Read& read) {
    constexpr std::uintmax_t most_bytes_kept = 1'000'000'000;
    std::error_code error;
    const Key key{path, options, size_of_input(path), std::filesystem::last_write_time(path, error)};
    const std::lock_guard lock(mutex_);
    std::erase_if(kept_, [&](const auto& each) {
      return each.first.path == path && (each.first.time != key.time || is_stale(*each.second));
    });
    std::uintmax_t bytes = 0;
    for (const auto& [known, contents] : kept_) {
      if (known == key) {
        return contents;
      }
      bytes += contents->bytes();
    }
    // Forgetting what is still in use would free nothing.
    std::erase_if(kept_, [&](const auto& each) {
      const bool goes = bytes > most_bytes_kept && each.second.use_count() == 1;
      bytes -= goes ? each.second->bytes() : 0;
      return goes;
    });
    return kept_.emplace_back(key, std::make_shared<const T>(read())).second;
  }

 private:
  struct Key {
    std::string path;
    std::string options;
    std::uintmax_t size;
    std::filesystem::file_time_type time;

    bool operator==(const Key&) const = default;
  };

  /// Contents that came from further files know whether those have changed.
  static bool is_stale(const T& contents) {
    if constexpr (requires { contents.is_stale(); }) {
      return contents.is_stale();
    } else {
      return false;
    }
  }

  std::mutex mutex_;
  std::deque<std::pair<Key, std::shared_ptr<const T>>> kept_;
};

}  // namespace warpglass
