#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "compute/io/model/model.hpp"

namespace warpglass {

/// The files that a model names: its buffers, materials and textures.
class SideFiles {
 public:
  SideFiles(const std::string& model_path, Model& model);

  /// Allows for backslashes, the wrong letter case, and folders that only the exporter's computer had.
  std::optional<std::string> find(std::string name);

  /// The index of a texture among the model's images, or -1 and a note if it cannot be used.
  int image_from_file(const std::string& name);
  int image_from_bytes(std::string_view bytes, const std::string& name);

 private:
  std::filesystem::path folder_;
  Model& model_;
  std::map<std::string, int> images_;
};

}  // namespace warpglass
