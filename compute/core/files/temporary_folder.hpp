#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "compute/core/errors.hpp"

namespace warpglass {

/// A new private folder, which is removed with its contents.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path()) {
    std::string name = parent / "warpglass-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw WriteError(parent, "no temporary folder could be made there");
    }
    path_ = name;
  }

  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  ~TemporaryFolder() {
    std::error_code error;
    std::filesystem::remove_all(path_, error);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace warpglass
